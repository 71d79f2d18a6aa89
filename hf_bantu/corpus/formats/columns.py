"""Which columns of a table hold which language."""

import re
from collections.abc import Sequence

from hf_bantu.corpus.names import language_named
from hf_bantu.corpus.options import DataOptions
from hf_bantu.errors import DataError, SettingsError
from hf_bantu.languages import language_code
from hf_bantu.languages.table import AMBIGUOUS

_FILLER = re.compile(r"(?<![a-z])(?:text|sentences?|translations?|source|target|src|tgt|trg)(?![a-z])", re.I)
_ROLES = {"source": 0, "src": 0, "target": 1, "tgt": 1, "trg": 1}


class UnknownColumns(DataError):
    def __init__(self, place: str, header: Sequence[str]) -> None:
        found = ", ".join(repr(name[:40]) for name in header[:20]) or "none"
        super().__init__(
            f"{place}: cannot tell which columns hold which language. Columns found: {found}. Say so with "
            "--columns NAME=en,NAME=zu, or with --columns 1=en,2=zu if there is no header."
        )


def named_columns(header: Sequence[str], options: DataOptions) -> dict[int, str]:
    """The language of each column that has one, by position; nothing if fewer than two have."""
    names = [name.strip().casefold() for name in header]
    if chosen := _chosen(names, options):
        return chosen
    found = {i: language for i, name in enumerate(names) if (language := _language_in(name, options))}
    if len(found) < 2 and options.pair:
        found = {i: options.pair[_ROLES[name]] for i, name in enumerate(names) if name in _ROLES}
    return found if len(set(found.values())) > 1 else {}


def numbered_columns(options: DataOptions) -> dict[int, str]:
    """What `--columns 1=en,2=zu` says of a table without a header."""
    return {i - 1: language for i, language in _chosen([str(n) for n in range(100)], options).items() if i}


def check_columns(place: str, header: Sequence[str], columns: dict[int, str], options: DataOptions) -> None:
    """Refuse a header that leaves a choice."""
    if len(set(columns.values())) < len(columns):
        raise UnknownColumns(place, header)
    for i, name in enumerate(header):
        if i not in columns and name.strip().casefold() in AMBIGUOUS and not options.columns:
            meanings = " or ".join(AMBIGUOUS[name.strip().casefold()])
            raise DataError(
                f"{place}: the column {name!r} could be {meanings}. Rename it, or give --columns."
            )


def _language_in(name: str, options: DataOptions) -> str | None:
    """`zu`, and also `Zulu text`, `sentence_zul_Latn` and `isiZulu (zu)`."""
    if len(name) > 60:
        return None
    plain = _FILLER.sub("", name)
    for spelling in (name, *re.split(r"[()\[\]]", plain)[:2]):
        if spelling := spelling.strip(" _-.:*"):
            if options.pair and (meant := set(AMBIGUOUS.get(spelling, ())) & set(options.pair)):
                return meant.pop() if len(meant) == 1 else None
            if language := language_named(spelling, options.pair):
                return language
    return None


def _chosen(names: list[str], options: DataOptions) -> dict[int, str]:
    """What --columns says, if the table has all of its columns. Other tables go by their own names."""
    if not options.columns:
        return {}
    entries = [[part.strip() for part in entry.split("=")] for entry in options.columns.casefold().split(",")]
    if len(entries) < 2 or any(len(entry) > 2 or not all(entry) for entry in entries):
        raise SettingsError(
            f"--columns {options.columns} must name two columns or more, as in text=en,umbhalo=zu."
        )
    if all(len(entry) == 2 for entry in entries) and not all(name in names for name, _ in entries):
        entries = [entry[::-1] for entry in entries]  # en=text is as clear as text=en
    if not all(entry[0] in names for entry in entries):
        return {}
    chosen = {}
    for position, (name, *language) in enumerate(entries):
        if language:
            code: str | None = language_code(language[0])
        else:
            code = _language_in(name, options)
            if not code and options.pair and len(entries) == 2:
                code = options.pair[position]
        if not code:
            raise SettingsError(
                f"--columns does not say which language {name!r} holds. Write {name}=LANGUAGE."
            )
        chosen[names.index(name)] = code
    if len(set(chosen.values())) < len(entries):
        raise SettingsError(f"--columns {options.columns} names a column or a language twice.")
    return chosen
