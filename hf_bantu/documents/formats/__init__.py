"""One module a format, each with `rewrite(content: bytes, job: Job) -> bytes`, and the choice among them."""

from codecs import BOM_UTF8
from importlib import import_module
from pathlib import PurePath

from hf_bantu.documents.job import Job
from hf_bantu.errors import DataError, SettingsError
from hf_bantu.system.extras import require

TEXT = "text"
FORMATS = {
    ".txt": TEXT,
    ".docx": "word",
    ".html": "html",
    ".md": "markdown",
    ".srt": "subtitles",
    ".vtt": "subtitles",
    ".po": "gettext",
    ".xlf": "xliff",
    ".csv": "delimited",
    ".tsv": "delimited",
    ".xlsx": "excel",
}
SYNONYMS = {".htm": ".html", ".xhtml": ".html", ".markdown": ".md", ".pot": ".po", ".xliff": ".xlf"}
FORMATS.update({synonym: FORMATS[suffix] for synonym, suffix in SYNONYMS.items()})
START = 100  # bytes
BINARY = ("word", "excel")
TABLES = ("delimited", "excel")

# Text goes by any suffix, such as a language's code, so it is the others that must be listed.
_OTHER_SUFFIXES = """
    adoc arb ass bib css dfxp dita doc docm dotx eml epub ftl gz idml ini ipynb js json json5 jsonl mdx
    mo mqxliff ndjson numbers odp ods odt pages parquet pdf php plist ppt pptx properties py resx rst rtf
    sbv sdlxliff sql ssa strings sub svg tbx tex tmx toml ttml xls xlsm xml yaml yml zip
""".split()  # noqa: SIM905
_OTHER_STARTS = (b"<?xml", b"<!doctype", b"<html", b"%pdf", b"{\\rtf", b"pk\3\4", b"webvtt", b'{"', b'[{"')


def format_of(name: str | PurePath, start: bytes = b"") -> str:
    """By a file's suffix. Under one that is not known it is text, unless its first bytes show otherwise."""
    suffix = PurePath(name).suffix.lower()
    if suffix in FORMATS:
        return FORMATS[suffix]
    start = b"".join(start.removeprefix(BOM_UTF8).lower().split())
    if is_structured(suffix) or start.startswith(_OTHER_STARTS):
        raise DataError(
            f"{name} is of a kind that translating would destroy. "
            f"Save it as one of these: {' '.join(FORMATS)}."
        )
    return TEXT


def is_structured(suffix: str) -> bool:
    return FORMATS.get(suffix, TEXT) != TEXT or suffix[1:] in _OTHER_SUFFIXES


def check_options(kind: str, name: str, column: str | None) -> None:
    if column and kind not in TABLES:
        raise SettingsError(f"{name} is no table, so it has no column. Leave out --column.")
    if kind == "word":
        require("docx")


def rewrite(content: bytes, job: Job) -> bytes:
    kind = format_of(job.name, content[:START])
    check_options(kind, job.name, job.column)
    return import_module(f"{__name__}.{kind}").rewrite(content, job)
