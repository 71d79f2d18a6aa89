"""From any way of naming a language to one code, and what follows from the code."""

import re
from functools import cache
from typing import NamedTuple

from hf_bantu.errors import LanguageError
from hf_bantu.languages.table import AMBIGUOUS, LANGUAGES

# A code with a script, a region or both: zul_Latn, zu-ZA, sw-Latn-KE.
_LOCALE = re.compile(r"([a-z]{2,3}) (?:(?:latn|arab|cyrl|ethi|deva|han[st])(?: \w{2})?|([a-z]{2})|\d{3})")


def _spelling(name: str) -> str:
    return " ".join(re.split(r"[-_\s]+", name.strip().casefold()))


_LISTED = {
    _spelling(name): language.code
    for language in LANGUAGES.values()
    for name in (language.code, language.name, *language.aliases)
}


@cache
def _iso_codes() -> dict[str, str]:
    import iso639  # half a second, so only for languages outside the table

    languages = sorted(
        (entry for entry in iso639.ALL_LANGUAGES if entry.status == "A"), key=lambda x: x.part3
    )
    return {
        _spelling(name): language.part1 or language.part3
        for field in ("name", "part2b", "part3", "part1")  # later ones win: a code beats a name
        for language in languages
        if language.type != "S" and (name := getattr(language, field))
    }


def find_language(name: str, *, listed_only: bool = False) -> str | None:
    """The code of a language, or None. ISO has a code for most short words, hence `listed_only`."""
    spelling = re.sub(r"^(isi|chi|tshi) ", r"\1", _spelling(name))  # isi-Zulu, Isi Zulu
    if spelling in _LISTED:
        return _LISTED[spelling]
    if locale := _LOCALE.fullmatch(spelling):
        spelling, region = locale.groups()
        # en-zu and en-sn are pairs, and en_id is a column of numbers; en-SN is the English of Senegal.
        is_word = region in (*LANGUAGES, "id") and region != spelling
        if is_word and not (name.strip()[-2:].isupper() and region not in ("en", "zu", "xh", "id")):
            return None
    if spelling in _LISTED or listed_only or spelling in AMBIGUOUS:
        return _LISTED.get(spelling)
    return _iso_codes().get(spelling)


def language_code(name: str) -> str:
    """ISO 639-1 where there is one, else 639-3, for `zu`, `zul`, `zul_Latn`, `zu-ZA`, `isiZulu` or `Zulu`."""
    if code := find_language(name):
        return code
    if meanings := AMBIGUOUS.get(_spelling(name)):
        choices = " or ".join(f"{code} for {language_name(code)}" for code in meanings)
        raise LanguageError(f"{name!r} names several languages. Write {choices}.")
    raise LanguageError(f"{name!r} is not a known language. Give its ISO 639 code or name: zu, zul, isiZulu.")


def language_name(code: str) -> str:
    code = language_code(code)
    if code in LANGUAGES:
        return LANGUAGES[code].name
    import iso639

    return iso639.Language.match(code).name


def tag(code: str) -> str:
    """What a tagged model reads before a sentence that it is to translate into this language."""
    return f"<2{language_code(code)}>"


def kinship(a: str, b: str) -> int:
    """3 for one Guthrie group, 2 for one zone, 1 for two Bantu languages, 0 for unrelated or unknown."""
    first, second = (LANGUAGES[code].group if code in LANGUAGES else None for code in (a, b))
    if first is None or second is None:
        return 0
    return 1 + (first[:-2] == second[:-2]) + (first == second)


def is_bantu(code: str) -> bool:
    return code in LANGUAGES and LANGUAGES[code].group is not None


def are_close(a: str, b: str) -> bool:
    """Whether both are of one group, such as Nguni or Sotho-Tswana."""
    return kinship(a, b) == 3


class Direction(NamedTuple):
    source: str
    target: str

    def __str__(self) -> str:
        return f"{self.source}-{self.target}"

    def reversed(self) -> "Direction":
        return Direction(self.target, self.source)

    @classmethod
    def parse(cls, text: str) -> "Direction":
        """Read `en-zu`, `eng_Latn-zul_Latn`, `en-ZA-zu-ZA` or `English-isiZulu`."""
        cuts = [(text[: mark.start()], text[mark.end() :]) for mark in re.finditer("-", text)]
        if len(cuts) > 1:  # a hyphen inside a name: cut where both halves are languages
            cuts = [cut for cut in cuts if all(map(find_language, cut))]
        if len(cuts) != 1:
            raise LanguageError(f"{text!r} is not a pair of languages. Write it as in en-zu.")
        direction = cls(*map(language_code, cuts[0]))
        if direction.source == direction.target:
            raise LanguageError(f"{text!r} names one language twice. Give two, as in en-zu.")
        return direction
