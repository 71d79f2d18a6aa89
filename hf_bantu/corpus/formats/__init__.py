"""One reader for each kind of file. Files of any other ending are aligned text."""

from collections.abc import Callable

from hf_bantu.corpus.bitext import Bitext
from hf_bantu.corpus.formats import catalogues, delimited, excel, records, tmx
from hf_bantu.corpus.formats.file import File
from hf_bantu.corpus.formats.hints import Hints

READERS: dict[str, Callable[[File, Hints], list[Bitext]]] = {
    **dict.fromkeys((".csv", ".tsv", ".tab"), delimited.read),
    **dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), excel.read),
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), records.read_json),
    ".parquet": records.read_parquet,
    ".tmx": tmx.read,
    ".po": catalogues.read_po,
    **dict.fromkeys((".xlf", ".xliff"), catalogues.read_xliff),
}
