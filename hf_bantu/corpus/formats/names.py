"""What the name of a file says: its language, its split and its source."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import chain, pairwise
from pathlib import PurePath
from typing import NamedTuple

from hf_bantu.languages import Direction
from hf_bantu.languages.codes import find_language
from hf_bantu.languages.table import LANGUAGES
from hf_bantu.languages.words import ALSO_WORDS, NOT_LANGUAGES, language_named

SPLIT_NAMES = {
    **dict.fromkeys(("train", "training", "train-whole", "train-background"), "train"),
    **dict.fromkeys(("dev", "valid", "validation", "val", "eval", "devset", "newsdev"), "dev"),
    **dict.fromkeys(("test", "devtest", "tst", "testset", "newstest", "heldout", "holdout"), "test"),
}
# These are topics too, as in "HIV testing.xlsx", so they count only as a whole name.
_WHOLE_SPLIT_NAMES = {
    **SPLIT_NAMES,
    **dict.fromkeys(("evaluation", "development", "validate", "tune", "tuning"), "dev"),
    **dict.fromkeys(("testing", "held-out", "held_out", "hold-out", "hold_out"), "test"),
}
_ENDINGS = {
    *("txt", "csv", "tsv", "tab", "xlsx", "xlsm", "json", "jsonl", "ndjson", "parquet", "tmx", "po", "xlf"),
    *("xliff", "zip", "tar", "tgz", "gz", "bz2", "xz", "src", "source", "tgt", "trg", "target"),
}
OPUS_CODES = {"ns": "nso"}  # of CCAligned and its kin, and of no standard
WHOLE_FOLDER = "train-whole"  # where `data prepare` puts what --train gave
BACKGROUND_FOLDER = "train-background"  # and what --background gave
FLORES_FILE = re.compile(r"(?:[a-z]{3}_[A-Z][a-z]{3}\.dev(?:test)?|dev(?:test)?\.[a-z]{3}_[A-Z][a-z]{3})")
_FLORES_CODE = re.compile(r"(?<![^.])(?P<language>[a-z]{3})_[A-Z][a-z]{3}(?:_[a-z0-9]{4,8})?(?![^.])")


class LanguageInName(NamedTuple):
    language: str
    pattern: str  # the name with * for the language: what the files of one text have in common


@cache
def language_of_locale(locale: str) -> str | None:
    """Where a name can only be a language's, whatever follows its code is a variety: zu_ZA, sr@latin."""
    return find_language(locale) or find_language(re.split(r"[-_@.]", locale)[0])


def codes_of(language: str) -> list[str]:
    """Those under which others may file it: zu and zul; sw, swa and swh."""
    if language in LANGUAGES:
        return [language, *(alias for alias in LANGUAGES[language].aliases if alias.islower())]
    import iso639

    return list(dict.fromkeys([language, iso639.Language.match(language).part3]))


def words_of(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", name)


def pair_named(stem: str, hint: Direction | None) -> Direction | None:
    """The pair in a name such as aligned_eng_zul, news.en-zu or English to Zulu."""
    words = [word for word in words_of(stem) if word.casefold() not in ALSO_WORDS]
    languages = [language_named(word, hint, listed_only=True) for word in words]
    pairs = [Direction(a, b) for a, b in pairwise(languages) if a and b and a != b]
    return pairs[0] if len(pairs) == 1 else None


def pair_in_path(path: PurePath, hint: Direction | None) -> Direction | None:
    """The pair in a file's name, or else that of a folder just above it, as in zu-en/train/0.parquet."""
    folders = [name for name in reversed(path.parent.parts[-2:]) if len(words_of(name)) == 2]
    return next(filter(None, (pair_named(name, hint) for name in (path.stem, *folders))), None)


def is_flores_plus(path: PurePath) -> bool:
    """FLORES+ has a file of records for each language, such as dev/zul_Latn.jsonl."""
    return path.suffix in (".jsonl", ".parquet") and bool(_FLORES_CODE.fullmatch(path.stem))


def possible_sides(name: str, hint: Direction | None) -> Iterator[LanguageInName]:
    """Each language that a file's name could mean, from its end: a.zu, zu.txt, a_zulu.txt, zul_Latn.dev."""
    if (code := _FLORES_CODE.search(name)) and code["language"] not in NOT_LANGUAGES:
        language = find_language(code["language"]) or code["language"]
        yield LanguageInName(language, f"{name[: code.start()]}*{name[code.end() :]}".casefold())
        return
    words = list(re.finditer(r"[^-_.\s]+", name))
    for last in reversed(range(len(words))):
        for first in range(max(0, last - 2), last + 1):
            start, end = words[first].start(), words[last].end()
            word = name[start:end]
            if "." in word or _in_pair(name, start, end):
                continue
            language = language_named(word, hint) or OPUS_CODES.get(word)
            if hint and word.casefold() in ("src", "source", "tgt", "trg", "target"):
                language = hint.source if word[0] in "sS" else hint.target
            if language:
                yield LanguageInName(language, f"{name[:start]}*{name[end:]}".casefold())


def _in_pair(name: str, start: int, end: int) -> bool:
    """Whether a word is half of en-zu, which names a file's pair and not its side."""
    neighbours = re.findall(r"([a-z]+)-$", name[:start]) + re.findall(r"^-([a-z]+)", name[end:])
    return any(find_language(word, listed_only=True) for word in neighbours)


def split_of(path: PurePath) -> str | None:
    """The split named by a folder on the path, else by a word of the file's name."""
    folders = (split_named(folder) for folder in reversed(path.parent.parts))
    parts = (split_named(part) or _split_among_words(part) for part in reversed(path.name.split(".")))
    return next(filter(None, chain(folders, parts)), None)


def _split_among_words(name: str) -> str | None:
    words = reversed(re.split(r"[\W_\d]+", name.casefold()))
    return next(filter(None, map(SPLIT_NAMES.get, words)), None)


def split_named(name: object) -> str | None:
    return _WHOLE_SPLIT_NAMES.get(name.strip().casefold()) if isinstance(name, str) else None


def split_in_cell(cell: object) -> str | None:
    """Where a name can only be a split's, it may have more to it: validation_matched, test2."""
    return split_named(cell) or _split_among_words(cell) if isinstance(cell, str) else None


def source_name(name: str, language: str | None = None) -> str:
    """`bible` for bible.en-zu.zu, and nothing for train.zu. With another word it is another source."""
    if FLORES_FILE.fullmatch(name):
        return "flores"
    stem, *rest = name.split(".")
    is_side = language and len(rest) < 2 and find_language(stem) == language
    is_split = re.sub(r"-\d+(-of-\d+)?$", "", stem).casefold() in _WHOLE_SPLIT_NAMES
    if words := [word for word in rest if not (says_nothing(word, language) or word.casefold() in _ENDINGS)]:
        return ".".join([stem, *words])
    return "" if is_side or is_split else stem


def says_nothing(name: str, language: str | None = None) -> bool:
    """Whether a folder's name, or a part of a file's, only gives a split or languages."""
    if name.casefold() in (*_WHOLE_SPLIT_NAMES, "mono") or (language and find_language(name) == language):
        return True
    sides = [name] if find_language(name, listed_only=True) else name.split("-")
    return (
        all(map(find_language, sides))
        if len(sides) == 2
        else bool(find_language(name, listed_only=True) or _FLORES_CODE.fullmatch(name))
    )
