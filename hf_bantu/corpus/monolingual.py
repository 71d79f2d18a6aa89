"""Text in one language: read it, clean it, and compare it with the parallel text."""

import logging
import re
from collections import Counter
from collections.abc import Callable
from pathlib import Path, PurePath

from hf_bantu.corpus.bitext import Text
from hf_bantu.corpus.cleaning.wrong_language import wrong_lines
from hf_bantu.corpus.corpus import Corpus
from hf_bantu.corpus.formats.file import File, is_hidden
from hf_bantu.corpus.formats.names import FLORES_FILE, possible_sides
from hf_bantu.corpus.options import DataOptions
from hf_bantu.corpus.text import key, normalise
from hf_bantu.errors import DataError
from hf_bantu.languages import Direction, language_name
from hf_bantu.languages.table import LANGUAGES
from hf_bantu.system.lines import read_lines

logger = logging.getLogger(__name__)

_HABITS: dict[str, Callable[[str], object]] = {
    "capital letters": lambda line: line != line.lower(),
    "punctuation": re.compile("[.,;:?!]").search,
}


def read_monolingual(options: DataOptions, corpus: Corpus) -> list[Text]:
    """Each file is in the language that its name gives, or else in the target language."""
    pair = options.pair or Direction("en", "zu")
    known = {*LANGUAGES, *pair, *(language for bitext in corpus.bitexts for language in bitext.languages)}
    texts: list[Text] = []
    seen: set[tuple[str, int]] = set()
    for path in (file for given in options.mono for file in files_in(Path(given).expanduser())):
        if FLORES_FILE.fullmatch(path.name):
            raise DataError(f"{path} is FLORES, a benchmark that must never be trained on. Give other text.")
        named = (side.language for side in possible_sides(path.name, pair) if side.language in known)
        language = next(named, pair.target)
        lines, removed = _clean(read_lines(path), language, pair, options.filters(), corpus, seen)
        counts = ", ".join(f"{count:,} {reason}" for reason, count in sorted(removed.items()))
        logger.info(f"{path}: {len(lines):,} lines of {language_name(language)}; removed: {counts or 'none'}")
        if removed["language"] > len(lines):
            raise DataError(
                f"Most of {path} is not in {language_name(language)}. "
                "End its name in its language, as in news.en."
            )
        text = Text(File(path, path, PurePath(path.name)).origin(language), language, lines, (path.name,))
        _warn_of_style(path, text, corpus)
        texts.append(text)
    return texts


def files_in(given: Path) -> list[Path]:
    if not given.is_dir():
        return [given]
    files = [
        path for path in sorted(given.iterdir()) if path.is_file() and not is_hidden(PurePath(path.name))
    ]
    if not (files := [path for path in files if path.suffix.casefold() not in (".toml", ".md")]):
        raise DataError(f"{given} holds no text. Give --mono a file with one sentence a line.")
    return files


def _clean(
    lines: list[str],
    language: str,
    pair: Direction,
    filters: set[str],
    corpus: Corpus,
    seen: set[tuple[str, int]],
) -> tuple[list[str], Counter[str]]:
    kept: list[str] = []
    removed: Counter[str] = Counter()
    if "normalise" in filters:
        lines = list(map(normalise, lines))
    wrong = wrong_lines(lines, language, pair.source, filters)
    for line in lines:
        if not (fingerprint := key(line)):
            removed["empty"] += 1
        elif fingerprint in corpus.held_out_keys:
            removed["leak"] += 1
        elif "duplicate" in filters and (language, fingerprint) in seen:
            removed["duplicate"] += 1
        elif line in wrong:
            removed["language"] += 1
        else:
            seen.add((language, fingerprint))
            kept.append(line)
    return kept, removed


def _warn_of_style(path: Path, text: Text, corpus: Corpus) -> None:
    parallel = corpus.sentences(text.language)
    if not (parallel and text.lines):
        return
    for habit, has in _HABITS.items():
        own, theirs = (sum(map(bool, map(has, lines))) / len(lines) for lines in (text.lines, parallel))
        if abs(own - theirs) > 0.5:
            logger.warning(
                f"{path} is unlike the parallel text: {own:.0%} of its lines have {habit}, against "
                f"{theirs:.0%}. A model learns to write as its text does, so prefer text of the same kind."
            )
