"""Which files are the sides of one text: their paths differ in the language alone."""

import logging
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import PurePath
from typing import TypeVar

from hf_bantu.corpus.formats.names import LanguageInName, pair_in_path, possible_sides
from hf_bantu.errors import DataError
from hf_bantu.languages import Direction, is_bantu
from hf_bantu.languages.table import LANGUAGES
from hf_bantu.languages.words import language_named

logger = logging.getLogger(__name__)
AnyPath = TypeVar("AnyPath", bound=PurePath)

_ORIGINAL = re.compile(r"(?<=[-_.])src(?=[-_.])")  # test sets have a-src.eng.txt beside a-ref.zul.txt


def groups(paths: Sequence[AnyPath], hint: Direction | None) -> list[dict[str, list[AnyPath]]]:
    """For each text, the files that claim each language: by their names, or else by their folders."""
    by_name = _grouped(paths, lambda path: _sides_by_name(path, hint), hint)
    taken = {path for group in by_name for claims in group.values() for path in claims}
    rest = [path for path in paths if path not in taken]
    return by_name + _grouped(rest, lambda path: _sides_by_folder(path, hint), hint)


def partners(path: AnyPath, beside: Sequence[AnyPath], hint: Direction | None) -> list[AnyPath]:
    """The file and its other sides."""
    for group in groups(beside, hint):
        if any(path in claims for claims in group.values()):
            return [claim for claims in group.values() for claim in ([path] if path in claims else claims)]
    return [path]


def choose(group: dict[str, list[AnyPath]], hint: Direction | None) -> dict[str, AnyPath]:
    """One file for each language. A language that two files claim equally is refused, or else passed over."""
    chosen = {}
    for language, claims in group.items():
        best, *others = sorted(claims, key=lambda path: _rank(path, language))
        if not others or _rank(best, language) < _rank(others[0], language):
            chosen[language] = best
            if others:
                logger.info(f"Reading {best} for {language}, not {' or '.join(p.name for p in others)}.")
            continue
        clash = f"{best} and {others[0]} are both the {language} side."
        if len(group) == 2 or language in (hint or ("en", "zu")):
            raise DataError(f"{clash} Give the one to read, or move the other away.")
        logger.warning(f"Skipping a language. {clash}")
    return chosen


def language_of(path: PurePath, hint: Direction | None) -> str | None:
    """The language that a lone file's ending plainly names."""
    name = path.name.casefold().removesuffix(".txt")
    return language_named(name.rpartition(".")[2], hint, listed_only=True)


def _rank(path: PurePath, language: str) -> tuple[bool, bool]:
    """The original comes first, then a plain code, or a Bantu language in its own Latin script."""
    variety = re.search(
        r"(?<![A-Za-z])[a-z]{2,3}[-_]([A-Z]{2}|[A-Z][a-z]{3}(?:_\w+)?)(?![A-Za-z])", path.name
    )
    is_usual = not variety or (variety[1] == "Latn" and (language == "en" or is_bantu(language)))
    return not _ORIGINAL.search(path.name.casefold()), not is_usual


def _grouped(
    paths: Sequence[AnyPath], sides_of: Callable[[AnyPath], list[LanguageInName]], hint: Direction | None
) -> list[dict[str, list[AnyPath]]]:
    sides = {path: sides_of(path) for path in paths}
    languages = defaultdict(set)
    for language, pattern in (side for path in paths for side in sides[path]):
        languages[pattern].add(language)
    # A lone original joins its references. Two originals are two texts, or the sides of one.
    joined = {
        pattern: reference
        for pattern, found in languages.items()
        if len(found) == 1 and (reference := _ORIGINAL.sub("ref", pattern)) != pattern
        if reference in languages
    }
    for pattern, reference in joined.items():
        languages[reference] |= languages[pattern]
    found: dict[str, dict[str, list[AnyPath]]] = defaultdict(lambda: defaultdict(list))
    for path in paths:
        for language, pattern in sides[path]:
            if len(languages[pattern := joined.get(pattern, pattern)]) > 1:
                found[pattern][language].append(path)
                break
    # my_notes.txt and to_notes.txt are not Burmese and Tongan.
    return [
        dict(group)
        for pattern, group in found.items()
        if len(group) > 1 and (pattern.endswith(".*") or group.keys() & {*LANGUAGES, *(hint or ())})
    ]


def _sides_by_name(path: PurePath, hint: Direction | None) -> list[LanguageInName]:
    """In a.en-zu.en only the ending counts, or it would pair with a.en-xh.en when its partner is missing."""
    roles = (
        path.suffix in (".src", ".source", ".tgt", ".trg", ".target") and pair_in_path(path, hint)
    ) or hint
    sides = list(possible_sides(path.name.removesuffix(".gz"), roles))
    at_end = [side for side in sides if side.pattern.removesuffix(".txt").endswith(".*")]
    return [LanguageInName(language, f"{path.parent}/{pattern}") for language, pattern in at_end or sides]


def _sides_by_folder(path: PurePath, hint: Direction | None) -> list[LanguageInName]:
    """en/news.txt beside zu/news.txt, and en/news.en beside zu/news.zu."""
    folders, sides = path.parent.parts, []
    for depth in reversed(range(len(folders))):
        if language := language_named(folders[depth], hint):
            named = {side.language: side.pattern for side in possible_sides(path.name, hint)}
            if language_of(path, hint) in (None, language):
                name = named.get(language, path.name.casefold())
                sides.append(
                    LanguageInName(language, "/".join([*folders[:depth], "*", *folders[depth + 1 :], name]))
                )
    return sides
