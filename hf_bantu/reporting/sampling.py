"""Which test sentences are worth showing to a reader."""

from hf_bantu.evaluation.comparison.ranking import Comparison


def rows_to_show(comparison: Comparison) -> list[int]:
    """A reference that repeats its source, as a name or an untranslated line does, shows no translating."""
    sources, references = comparison.test.sources, comparison.test.references[0]
    return [int(row) for row in comparison.rows if not is_copy(sources[row], references[row])]


def is_copy(source: str, reference: str) -> bool:
    """Whatever their case, spacing and punctuation."""
    return list(filter(str.isalnum, source.casefold())) == list(filter(str.isalnum, reference.casefold()))
