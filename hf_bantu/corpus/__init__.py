"""From files and hubs to clean, split, leak-free datasets."""

from hf_bantu.corpus.corpus import Corpus
from hf_bantu.corpus.options import DataOptions
from hf_bantu.corpus.preparation import prepare, read_test_set
from hf_bantu.corpus.sources.reading import read_pairs
from hf_bantu.system.lines import read_lines

__all__ = ["Corpus", "DataOptions", "prepare", "read_lines", "read_pairs", "read_test_set"]
