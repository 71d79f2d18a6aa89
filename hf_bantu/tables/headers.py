"""What the name of a column says of it."""

import re
from collections.abc import Sequence
from string import digits

from hf_bantu.languages import Direction
from hf_bantu.languages.table import AMBIGUOUS
from hf_bantu.languages.words import language_named

LONGEST = 60  # characters

_TEXT = "text|sentence|segment|string|phrase|word|term"
_FILLER = re.compile(
    rf"(?<![a-z])(?:(?:{_TEXT}|translation|correction)s?"
    r"|source|target|src|tgt|trg|original|corrected|version|in(?= )|into)(?![a-z])"
)
_DATA = re.compile(r"[-+]?[\d.,]*\d|(?:\S+\s+){2,}\S*[.!?][\"'”’]?")
_SIDE = r"(?:(?P<source>source|src)|target|tgt|trg)[ _-]?"
_SIDE_TEXT = re.compile(rf"{_SIDE}(?:{_TEXT}|sent)?s?")
_SIDE_LANGUAGE = re.compile(rf"{_SIDE}(?:lang|language|locale)(?:[ _-]?code)?|(?P<sl>sl)|tl")
_ANOTHER_WORDING = re.compile(
    r"translat(?:ions?|ed)|target|correct(?:ions?|ed)|revis(?:ions?|ed)|edit(?:s|ed)|postedit\w*|final|fixed"
)
_ABOUT_THE_TEXT = re.compile(
    r"(?:id|note|comment|remark|audio|url|link|file|path|length|count|score|date|code|language|lang|tag|class"
    r"|type|token|translator|reviewer|speaker|definition|example|plural|error)s?"
    r"|by|back|pos|status|quality|rating|pronunciation"
)


def language_of(name: str, hint: Direction | None, *, listed_only: bool = False) -> str | None:
    """`zu`, and also `Zulu text`, `sentence_zul_Latn` and `isiZulu (zu)`, but never a column of drafts."""
    name = name.strip(" \t\ufeff").casefold()
    if len(name) > LONGEST or is_draft(name):
        return None
    plain = _FILLER.sub("", name)
    for spelling in (name, *re.split(r"[()\[\]]", plain)[:2]):
        if spelling := spelling.strip(" _-.:*"):
            if hint and (meant := set(AMBIGUOUS.get(spelling, ())) & set(hint)):
                return meant.pop() if len(meant) == 1 else None
            if language := language_named(spelling, hint, listed_only=listed_only):
                return language
    return None


def languages_of(header: Sequence[str], hint: Direction | None, *, needed: int) -> dict[int, str]:
    """The language of each column that has one, by position.

    A name such as `Zulu as the nurse wrote it` counts unless a plainer one has that language. One such as
    `Zulu notes` counts only where there would otherwise be fewer than `needed` languages.
    """
    found = {i: code for i, name in enumerate(header) if (code := language_of(name, hint))}
    for about_the_text in (False, True):
        if about_the_text and len(set(found.values())) >= needed:
            break
        taken = set(found.values())
        for i, name in enumerate(header):
            is_of_this_kind = i not in found and _is_about_the_text(name) == about_the_text
            if is_of_this_kind and (code := _language_among_words(name, hint)) and code not in taken:
                found[i] = code
    return found


def _language_among_words(name: str, hint: Direction | None) -> str | None:
    if len(name) > 2 * LONGEST or is_draft(name) or is_data(name):
        return None
    words, named = _words(name), set()
    while words:
        for length in (3, 2, 1):  # Northern Sotho, before Sotho
            phrase = " ".join(words[:length])
            code = language_named(phrase, hint, listed_only=True)
            # A short code is more often a word, as in "St Mary" or "run 2".
            if is_name := code and (len(phrase) > 3 or code in (hint or ("en", "zu"))):
                named.add(code)
                break
        del words[: length if is_name else 1]
    return named.pop() if len(named) == 1 else None


def is_data(cell: str) -> bool:
    """A number or a sentence, which no header is."""
    return bool(_DATA.fullmatch(cell.strip()[-200:]))


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name[: 2 * LONGEST]).casefold())


def _is_about_the_text(name: str) -> bool:
    return any(_ABOUT_THE_TEXT.fullmatch(word.strip(digits)) for word in _words(name))


def side_of_text(name: str) -> int | None:
    """0 for `source` or `src_text`, and 1 for `target` or `targetString`."""
    match = _SIDE_TEXT.fullmatch(name.strip().casefold())
    return int(not match["source"]) if match else None


def side_of_language(name: str) -> int | None:
    """The same for a column such as `sourceLang`, whose cells name each row's language."""
    match = _SIDE_LANGUAGE.fullmatch(name.strip().casefold())
    return int(not (match["source"] or match["sl"])) if match else None


def is_draft(name: str) -> bool:
    """The machine's column in a review sheet."""
    return bool(re.fullmatch(r"draft \(.+\)", name.strip().casefold()))


def could_be_one_of(name: str, languages: set[str], hint: Direction | None) -> bool:
    """Whether a column may be meant too, as `Zulu (checked)` or `Translation` may beside `Zulu`."""
    words = [word.strip(digits) for word in _words(name)]
    if is_draft(name) or _is_about_the_text(name):
        return False
    if named := {language_named(word, hint, listed_only=True) for word in words} - {None}:
        return bool(named & languages)
    return any(map(_ANOTHER_WORDING.fullmatch, words))
