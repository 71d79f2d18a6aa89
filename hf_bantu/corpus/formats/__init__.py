"""One reader for each kind of file. Files of any other ending are aligned text."""

from collections.abc import Callable

from hf_bantu.corpus.bitext import Bitext
from hf_bantu.corpus.formats import catalogues, records, tables, tmx
from hf_bantu.corpus.formats.file import File
from hf_bantu.corpus.formats.hints import Hints

READERS: dict[str, Callable[[File, Hints], list[Bitext]]] = {
    **dict.fromkeys((".csv", ".tsv", ".tab"), tables.read_delimited),
    **dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), tables.read_workbook),
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), records.read_json),
    ".parquet": records.read_parquet,
    ".tmx": tmx.read,
    ".po": catalogues.read_po,
    **dict.fromkeys((".xlf", ".xliff"), catalogues.read_xliff),
}
