"""Write a sentence as a model's training text would have it: in ordinary case, with its quotation marks."""

import re
from collections.abc import Sequence

import regex

from hf_bantu.languages import Direction
from hf_bantu.translation.engines.engine import Engine

_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]*")
_OPENS = regex.compile(r"""(?:^[^\p{L}\d]*|[.?!]["'”’]* \W*|[,:] ["'“‘]+)$""")
_APOSTROPHE = re.compile(r"(?<=\w)['’‘ʼ´`](?=\w)")
_STRAIGHT = str.maketrans("‘’“”", "''\"\"")
TITLE_SHARE = 0.6  # of a title's words have capitals, as the short ones may not
LONGEST_MINOR_WORD = 4  # "with"
LONGEST_ACRONYM = 4  # WHO and AIDS are not "who" and "aids"


def is_in_capitals(text: str) -> bool:
    return text.isupper() and len("".join(_WORD.findall(text))) > 1


def straightened(text: str, language: str) -> str:
    """With straight apostrophes, and in English straight quotation marks."""
    return _APOSTROPHE.sub("'", text.translate(_STRAIGHT) if language == "en" else text)


def respelt(text: str, engine: Engine, direction: Direction) -> str:
    apostrophe = "’" if engine.prefers_curly_quotes else "'"
    text = _APOSTROPHE.sub("’", text) if engine.prefers_curly_quotes else straightened(text, direction.source)

    words = list(_WORD.finditer(text))
    in_capitals, is_title = is_in_capitals(text), _is_title([word[0] for word in words])
    # A model that ignores case takes a capital only as a sign of a name, which is worth keeping.
    is_title = is_title and any(engine.encode_sources(["a"], direction))
    result, done = "", 0
    for index, word in enumerate(words):
        result += text[done : word.start()]
        done, spelling = word.end(), word[0]
        is_opening = bool(_OPENS.search(result[-12:] if index == 0 else "a" + result[-12:]))
        if in_capitals and result[-2:-1].isalpha() and result[-1] == apostrophe:
            spelling = spelling.lower()
        elif in_capitals:
            spelling = _best_known(_casings(spelling, direction.source), engine, direction)
        elif is_title and not is_opening and spelling.istitle() and spelling != "I":
            spelling = _best_known([spelling.lower(), spelling], engine, direction)
        elif _is_emphasised(words, index):
            spelling = _best_known([spelling, spelling.lower()], engine, direction, whole_only=True)
        has_lost_capital = is_opening and word[0][0].isupper() and spelling[0].islower()
        if has_lost_capital and _knows_capitals(engine, direction):
            spelling = spelling[0].upper() + spelling[1:]
        result += spelling
    return result + text[done:]


def _is_title(words: Sequence[str]) -> bool:
    capitalised = sum(word[0].isupper() for word in words)
    has_long_small_word = any(word[0].islower() and len(word) > LONGEST_MINOR_WORD for word in words)
    return capitalised >= max(2, TITLE_SHARE * len(words)) and not has_long_small_word


def _is_emphasised(words: Sequence[regex.Match], index: int) -> bool:
    """In capitals inside an ordinary sentence, and not an acronym."""
    word = words[index][0]
    if not is_in_capitals(word):
        return False
    neighbours = [other[0] for other in (*words[max(0, index - 1) : index], *words[index + 1 : index + 2])]
    return len(word) > LONGEST_ACRONYM or word == "NOT" or any(map(is_in_capitals, neighbours))


def _knows_capitals(engine: Engine, direction: Direction) -> bool:
    """A vocabulary learnt from lower-case text joins no capital to the space before it."""
    one, five = engine.encode_sources(["A", "A I N T U"], direction)
    return len(five) - len(one) < 2 * 4


def _casings(word: str, language: str) -> list[str]:
    small = word.lower()
    if language == "en":
        return [word] if word == "I" else [small, small.capitalize(), word]
    # A name's capital follows its prefix: uJesu, kwaZulu.
    stems = [at for at in range(1, min(5, len(small) - 2)) if small[at - 1] in "aeiou"]
    return [small, small.capitalize(), *(small[:at] + small[at:].capitalize() for at in stems), word]


def _best_known(
    spellings: list[str], engine: Engine, direction: Direction, *, whole_only: bool = False
) -> str:
    """The one of fewest subwords, and else the first. Among whole words, a lower id is a commoner word."""
    whole, *rows = engine.encode_sources(["a", *spellings], direction)
    ranks = [(len(row), sum(row) if len(row) == len(whole) else 0) for row in rows]
    best = ranks.index(min(ranks))
    return spellings[0] if whole_only and len(rows[best]) > len(whole) else spellings[best]
