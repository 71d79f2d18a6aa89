"""Records with named fields, from JSON, Parquet or a `Dataset`, as rows."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from hf_bantu.corpus.formats.columns import NoPairs, unknown_columns
from hf_bantu.corpus.formats.hints import Hints
from hf_bantu.corpus.formats.layout import Layout, Texts, is_header
from hf_bantu.errors import DataError


def rows_of_records(records: Iterable[tuple[int, Any]], place: str, hints: Hints) -> Iterator[Texts]:
    """Numbered records, flat or with their languages under one key. Each may have its own languages."""
    layouts: dict[tuple[str, ...], Layout | None] = {}

    def layout_of(record: Mapping[str, Any]) -> Layout | None:
        if (keys := tuple(record)) not in layouts:
            layouts[keys] = Layout(keys, place, hints) if is_header(keys, hints) else None
        return layouts[keys]

    partial: list[tuple[int, Mapping[str, Any]]] = []
    for line, record in records:
        if not isinstance(record, Mapping):
            fault = DataError if any(layouts.values()) else NoPairs
            raise fault(f'{place}, line {line}: expected a record such as {{"en": "...", "zu": "..."}}.')
        split = {"split": record.get("split")}
        nested = {key: {**split, **value} for key, value in record.items() if isinstance(value, Mapping)}
        if "translation" in nested:
            record = nested["translation"]
        elif not layout_of(record):
            record = _the_nested_text(
                record, nested, [key for key in nested if layout_of(nested[key])], place
            )
        if not (layout := layout_of(record)):
            partial += [(line, record)] if record else []
        else:
            yield from filter(
                None, (layout.row(line, cells) for cells in _rows_in(record, layout, f"{place}, line {line}"))
            )
    yield from _with_a_side_missing(partial, [known for known in layouts.values() if known], place, hints)


def _rows_in(record: Mapping[str, Any], layout: Layout, where: str) -> list[list[Any]]:
    """Under a plural such as `srcs`, a list of sentences. One source may have a list of translations."""
    cells = list(record.values())
    lists = {
        i: cells[i]
        for i in (*layout.languages, *layout.naming)
        if layout.names[i].endswith("s") and isinstance(cells[i], list)
    }
    if len(lengths := {len(texts) for texts in lists.values()}) > 1:
        names = " and ".join(repr(layout.header[i]) for i in lists)
        raise DataError(
            f"{where}: {names} have different numbers of sentences. Give one translation for each."
        )
    return [
        [lists[i][number] if i in lists else cell for i, cell in enumerate(cells)]
        for number in range(max(lengths, default=1))
    ]


def _the_nested_text(
    record: Mapping[str, Any], nested: Mapping[str, Any], with_languages: list[str], place: str
) -> Mapping[str, Any]:
    if "text" in with_languages:  # beside it may be recordings, by language too
        return nested["text"]
    if len(with_languages) > 1:
        raise DataError(
            f"{place}: {' and '.join(map(repr, with_languages))} each hold several languages. "
            "Rename the one with the sentences to 'translation'."
        )
    if with_languages:
        return nested[with_languages[0]]
    return {**record, **{key: value for fields in nested.values() for key, value in fields.items()}}


def _with_a_side_missing(
    records: list[tuple[int, Mapping[str, Any]]], layouts: list[Layout], place: str, hints: Hints
) -> Iterator[Texts]:
    """Such a record is known by the keys of the others."""
    for line, record in records:
        fitting = (
            known
            for known in layouts
            if any(known.header[i] in record for i in (*known.languages, *known.naming))
        )
        if not (layout := next(fitting, None)):
            error = unknown_columns(f"{place}, line {line}", [key for key in record if key != "split"], hints)
            raise DataError(str(error)) if layouts else error
        if row := layout.row(line, [record.get(key) for key in layout.header]):
            yield row
