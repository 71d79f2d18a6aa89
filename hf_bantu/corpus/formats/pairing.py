"""From rows, of whatever file, to pairs."""

import logging
from collections.abc import Iterable, Iterator
from itertools import chain, combinations, islice

from hf_bantu.corpus.bitext import Bitext, Pair, Source, precedence
from hf_bantu.corpus.formats.layout import Texts
from hf_bantu.languages import Direction, language_name
from hf_bantu.languages.table import LANGUAGES
from hf_bantu.system.lines import MAX_LINE, too_long

logger = logging.getLogger(__name__)


def bitexts_of(rows: Iterable[Texts], origin: Source, place: str, split: str | None) -> list[Bitext]:
    """Every pair of languages in every row."""
    found: dict[tuple[str, str, str | None], Bitext] = {}
    for line, texts, row_split in _without_false_languages(iter(rows), place):
        if any(len(text) > MAX_LINE for text in texts.values()):
            raise too_long(place, line)
        languages = sorted((language for language, text in texts.items() if text.strip()), key=precedence)
        if len(languages) < 2:  # still a pair, with an empty side, so that cleaning accounts for it
            empty = sorted(set(texts) - set(languages), key=precedence)
            languages = sorted([*languages, *empty][:2], key=precedence)
        for source, target in combinations(languages, 2):
            where = source, target, row_split or split
            if where not in found:
                found[where] = Bitext(origin, place, Direction(source, target), row_split or split)
            found[where].pairs.append(Pair(texts[source], texts[target], line, source in languages[:2]))
    return list(found.values())


def _without_false_languages(rows: Iterator[Texts], place: str) -> Iterator[Texts]:
    """ISO has a language for many a short word: a column `cat` of categories is not Catalan."""
    top = list(islice(rows, 200))
    languages = {language for row in top for language in row.texts}
    false = set()
    if len(languages & LANGUAGES.keys()) > 1:
        for language in sorted(languages - LANGUAGES.keys()):
            cells = [cell for row in top if (cell := row.texts.get(language, "").strip())]
            if len({cell for cell in cells if any(map(str.isalpha, cell))}) < len(cells) / 2:
                logger.warning(
                    f"{place}: skipping a column named like {language_name(language)}, as it is not text."
                )
                false.add(language)
    for row in chain(top, rows):
        yield row._replace(texts={k: v for k, v in row.texts.items() if k not in false}) if false else row
