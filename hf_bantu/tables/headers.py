"""What the name of a column says of it."""

import re

from hf_bantu.corpus.formats.names import language_named
from hf_bantu.languages import Direction
from hf_bantu.languages.table import AMBIGUOUS

LONGEST = 60  # characters

_TEXT = "text|sentence|segment|string|phrase|word|term"
_FILLER = re.compile(
    rf"(?<![a-z])(?:(?:{_TEXT}|translation|correction)s?"
    r"|source|target|src|tgt|trg|original|corrected|version|in(?= )|into)(?![a-z])"
)
_SIDE = r"(?:(?P<source>source|src)|target|tgt|trg)[ _-]?"
_SIDE_TEXT = re.compile(rf"{_SIDE}(?:(?:{_TEXT}|sent)s?)?")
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
    words = re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name[: 2 * LONGEST]).casefold())
    if is_draft(name) or any(map(_ABOUT_THE_TEXT.fullmatch, words)):
        return False
    if named := {language_named(word, hint, listed_only=True) for word in words} - {None}:
        return bool(named & languages)
    return any(map(_ANOTHER_WORDING.fullmatch, words))
