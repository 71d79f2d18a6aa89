"""Which columns of a table hold which language."""

from collections.abc import Sequence

from hf_bantu.corpus.formats.hints import Hints
from hf_bantu.errors import DataError, SettingsError
from hf_bantu.languages import language_code
from hf_bantu.tables import headers


class NoPairs(DataError):
    """A file or a sheet with nothing to read. Beside others, it is skipped and named."""


def unknown_columns(place: str, header: Sequence[str], hints: Hints) -> DataError:
    if any(map(headers.is_draft, header)):
        return NoPairs(
            f"{place} has a machine's drafts, which are never read as translations. Put the approved ones "
            "in a column such as 'Correction (zu)', beside one such as 'Source (en)'."
        )
    message = (
        f"{place}: cannot tell which columns hold which language. Columns found: {listed(header)}. Say so "
        "with --columns NAME=en,NAME=zu, or with --columns 1=en,2=zu if there is no header."
    )
    if len(side_columns(header)) == 2:
        return DataError(f"{message} --pair en-zu would name the source and the target.")
    telling = [
        name
        for name in header
        if headers.language_of(name, hints.pair) or headers.could_be_one_of(name, set(), hints.pair)
    ]
    return DataError(message) if len(telling) > 1 else NoPairs(message)


def listed(names: Sequence[str]) -> str:
    return ", ".join(repr(name[:40]) for name in names[:20]) or "none"


def named_columns(header: Sequence[str], hints: Hints) -> dict[int, str]:
    """The language of each column that has one, by position; nothing if fewer than two have."""
    if chosen := chosen_columns(header, hints):
        return chosen
    found = headers.languages_of(header, hints.pair, needed=0 if len(side_columns(header)) > 1 else 2)
    if len(found) < 2 and hints.roles:
        found = {i: hints.roles[side] for i, side in side_columns(header).items()}
    return found if len(set(found.values())) > 1 else {}


def side_columns(header: Sequence[str]) -> dict[int, int]:
    """The columns of the source (0) and the target (1), by position."""
    sides = {i: side for i, name in enumerate(header) if (side := headers.side_of_text(name)) is not None}
    if len(sides) > 2:  # beside `src_text`, `source` says where a row came from
        sides = {i: side for i, side in sides.items() if header[i].strip().casefold() != "source"}
    return sides


def language_columns(header: Sequence[str]) -> dict[int, int]:
    """For each column of text, the column that names its language, where the table has such columns."""
    sides = side_columns(header)
    naming = {headers.side_of_language(name): i for i, name in enumerate(header)}
    if sorted(sides.values()) != [0, 1]:
        return {}
    return {i: naming[side] for i, side in sides.items() if side in naming}


def numbered_columns(hints: Hints) -> dict[int, str]:
    """What `--columns 1=en,2=zu` says of a table without a header."""
    chosen = chosen_columns([str(number) for number in range(100)], hints)
    return {number - 1: language for number, language in chosen.items() if number}


def chosen_columns(header: Sequence[str], hints: Hints) -> dict[int, str]:
    """What --columns says, if the table has all of its columns. Other tables go by their own names."""
    if not hints.columns:
        return {}
    names = [name.strip().casefold() for name in header]
    entries = [[part.strip() for part in entry.split("=")] for entry in hints.columns.casefold().split(",")]
    if len(entries) < 2 or any(len(entry) > 2 or not all(entry) for entry in entries):
        raise SettingsError(
            f"--columns {hints.columns} must name two columns or more, as in text=en,umbhalo=zu."
        )
    if all(len(entry) == 2 for entry in entries) and not all(name in names for name, _ in entries):
        entries = [entry[::-1] for entry in entries]  # en=text is as clear as text=en
    if not all(entry[0] in names for entry in entries):
        return {}
    chosen = {}
    for position, (name, *language) in enumerate(entries):
        code = language_code(language[0]) if language else headers.language_of(name, hints.pair)
        if not code and hints.pair and len(entries) == 2:
            code = hints.pair[position]
        if not code:
            raise SettingsError(
                f"--columns does not say which language {name!r} holds. Write {name}=LANGUAGE."
            )
        if names.count(name) > 1:
            raise SettingsError(f"Several columns are named {name!r}. Give their numbers, as in 1=en,3=zu.")
        chosen[names.index(name)] = code
    if len(set(chosen.values())) < len(entries):
        raise SettingsError(f"--columns {hints.columns} names a column or a language twice.")
    return chosen
