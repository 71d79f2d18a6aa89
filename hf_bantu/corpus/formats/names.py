"""What the name of a file says: its language, its split and its source."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from pathlib import PurePath
from typing import NamedTuple

from hf_bantu.languages import Direction
from hf_bantu.languages.codes import find_language
from hf_bantu.languages.table import LANGUAGES
from hf_bantu.languages.words import ALSO_WORDS, NOT_LANGUAGES, language_named

SPLIT_NAMES = {
    **dict.fromkeys(("train", "training", "train-whole"), "train"),
    **dict.fromkeys(("dev", "valid", "validation", "val"), "dev"),
    **dict.fromkeys(("test", "devtest"), "test"),
}
OPUS_CODES = {"ns": "nso"}  # of CCAligned and its kin, and of no standard
WHOLE_FOLDER = "train-whole"  # where `data prepare` puts what --train gave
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
    for word in (*reversed(path.parent.parts), *reversed(re.split(r"[\W_\d]+", path.name))):
        if word.casefold() in SPLIT_NAMES:
            return SPLIT_NAMES[word.casefold()]
    return None


def split_named(cell: object) -> str | None:
    return SPLIT_NAMES.get(cell.strip().casefold()) if isinstance(cell, str) else None


def source_name(file_name: str, language: str | None = None) -> str:
    """`bible` for bible.en-zu.zu, and nothing for train.zu."""
    if FLORES_FILE.fullmatch(file_name):
        return "flores"
    stem = file_name.split(".")[0]
    says_nothing = re.sub(r"-\d+(-of-\d+)?$", "", stem).casefold() in SPLIT_NAMES
    if language and file_name.count(".") < 2 and find_language(stem) == language:
        says_nothing = True
    return "" if says_nothing else stem
