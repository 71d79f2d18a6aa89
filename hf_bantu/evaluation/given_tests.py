"""The test sets that `evaluate` and `compare` are given."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

from hf_bantu.corpus import DataOptions, read_lines, read_test_set
from hf_bantu.corpus.options import Given
from hf_bantu.corpus.text import key
from hf_bantu.errors import DataError, SettingsError
from hf_bantu.evaluation.fingerprints import Fingerprints
from hf_bantu.evaluation.testset import TestSet, on_one_line
from hf_bantu.languages import Direction

logger = logging.getLogger(__name__)

Files: TypeAlias = str | Path | Sequence[str | Path]


def read_test_sets(
    *,
    data: Given | Sequence[Given],
    src: str | Path | None,
    ref: Files,
    pair: Direction | None,
    columns: str | None,
    languages: Sequence[str] = (),
) -> dict[Direction, TestSet]:
    """That of `pair`, or else every direction of `data`. With `data`, `ref` are further references."""
    references = [Path(path).expanduser() for path in ([ref] if isinstance(ref, str | Path) else ref)]
    options = DataOptions(data=data, pair=pair, columns=columns, languages=languages)  # type: ignore[arg-type]
    if bool(options.data) == bool(src) or (src and not references):
        raise SettingsError("Give the test set either with --data, or with --src and --ref.")
    if references and not pair:
        raise SettingsError("Say which languages the references are for, such as --pair en-zu.")
    if src and pair:
        return {pair: TestSet.of_files(pair, Path(src).expanduser(), references)}

    corpus = read_test_set(options)
    directions = list(corpus.sizes("test"))
    if not pair:
        return {direction: TestSet.of_corpus(corpus, direction) for direction in directions}
    if pair not in directions:
        raise no_test_pairs([pair], directions)
    test = TestSet.of_corpus(corpus, pair)
    for file in references:
        if len(lines := on_one_line(read_lines(file))) != len(test):
            raise DataError(
                f"{file} has {len(lines):,} lines for {len(test):,} test pairs. Give one for each."
            )
        test = replace(test, references=[*test.references, lines])
    return {pair: test}


def no_test_pairs(wanted: Sequence[Direction], found: Sequence[Direction]) -> DataError:
    there = ", ".join(sorted(map(str, found))) or "none"
    return DataError(f"The data has no test pairs for {', '.join(map(str, wanted))}. It has {there}.")


def held_out_part(test: TestSet, run: Path, trained_on: Fingerprints) -> TestSet | None:
    """If this is the data that the run was split from, the rows that it held out for testing.

    Leaving out what was trained on is not enough there: the dev rows chose its checkpoint.
    """
    if not (own := TestSet.saved_in(run, test.direction)):
        return None
    places = {pair: row for row, pair in reversed(list(enumerate(_keys(test))))}
    rows = [places[pair] for pair in _keys(own) if pair in places]
    holds_most_of_them = len(rows) > len(own) / 2  # a few rows may have been corrected since
    others = test.select(set(range(len(test))) - set(rows))
    if not holds_most_of_them or not trained_on.seen(others.sources, *others.references).any():
        return None
    logger.info(
        f"This is the data that {run} was trained on, so only the {len(rows):,} {test.direction} pairs that "
        f"it held out for testing are scored, of {len(test):,}."
    )
    return test.select(rows)


def _keys(test: TestSet) -> list[tuple[int, int]]:
    return list(zip(map(key, test.sources), map(key, test.references[0]), strict=True))
