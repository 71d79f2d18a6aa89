"""Find what must come through a translation unchanged."""

from functools import lru_cache
from typing import Literal, NamedTuple

import regex

from hf_bantu.translation.drafts import Protected

# "ordered" spans keep their order among themselves: `%s` and `{}` are filled by position.
Kind = Literal["number", "address", "name", "variable", "ordered", "symbol", "word", "mark", "open", "close"]
MARKUP = ("mark", "open", "close")  # these take no room in a sentence, so no model sees them

# No word is this long, and a model answers such a run slowly and with nonsense. Some scripts need no spaces.
LONGEST_RUN = 500  # characters
_IN_RUN = r"[^\s\p{Co}\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]"
UNBROKEN = regex.compile(rf"(?<!{_IN_RUN}){_IN_RUN}{{{LONGEST_RUN + 1},}}")

# What follows a printf directive's % and its argument: flags, width, precision, size and conversion.
PRINTF_END = r"""[-+\#0'_^]*(?:\d+|\*(?:\d+\$)?)?(?:\.(?:\d+|\*(?:\d+\$)?))?
    (?:(?:hh|ll|[hlLqjzt])[diouxXncsfFeEgGaA]|<PRI\w+>|[a-zA-Z@])"""
# strftime's directives move as one date, which is known by a letter that printf does not have.
_DATE_PART, _DATE_GAP = r"%[-_0^]?[EO]?", r"[\ ,:/.T-]{0,2}"
_DATE = rf"""(?:{_DATE_PART}[a-zA-Z]{_DATE_GAP}){{0,6}}{_DATE_PART}[AbBHIkmMTyYZ]
    (?:{_DATE_GAP}{_DATE_PART}[a-zA-Z]){{1,8}}(?![a-z])
    |(?:{_DATE_PART}[a-zA-Z]{_DATE_GAP}){{1,6}}{_DATE_PART}[AbBHIkmMTyYZ]"""
_TAG_END = r"""(?:\s+[\w:.-]+=(?:\\?"[^"]*"|\\?'[^']*'|[^\s<>"']+)|(?<=["'])\s+[\w-]+)*\s*"""
_INLINE = r"(?i:a|b|i|u|s|g|em|strong|span|small|sub|sup|mark|font|abbr|g?\d+)"
_URL_PART = r"""[^\s<>"“”()\p{Co}]"""
_DOMAIN = r"[a-z\d-]+(?:\.[a-z\d-]+)*\.(?:com|org|net|gov|edu|int|info|io|africa|za|zw|ke|tz|ug|zm|mw|uk)\b"
_FILE = r"[\w./-]+\.(?:pdf|docx?|xlsx?|pptx?|csv|txt|md|html?|json|png|jpe?g|zip)\b"
_UNIT = r"""(?:
    (?i:(?:mcg|[mkµμ]g|[mdc]l|[mck]m|mmol|mmhg|kcal|kj|[kmg]wh?|[kmg]hz|[kmgt]b|iu|ppm|bpm|cc|lbs?|oz|ft|mph|kph
    |[km]bps|meq|[nµμ]m|ng|[µμu]l|[µμ]mol|ug|tb?sp|mins?|hrs?|secs?|wks?|yrs?)[²³23]?
    |[ap]\.m\.(?=\ (?-i:\p{Ll})|,)|[ap]\.?m)
    |[gLlVW]|mM|ms|(?<=\d)[hkKM]|(?<=\d)[cC]|m[²³23]?|ha(?!\ \p{L})|[°º]\ ?[CF]|ZAR|USD|EUR|GBP
)(?![\p{L}'’])"""
# 5 g/day and 5 mg per kg. "Per day" is for the model to translate.
_PER = rf"/(?:\d+\ ?)?(?:{_UNIT}|(?:[dhs]|second|minute|hour|day|week|month|year|dose)(?!\p{{L}}))"
_RATE = rf"(?:{_PER}|\ per\ (?:\d+\ ?)?{_UNIT})*"
_SCALE = r"(?:[^\S\t]|-)?(?i:thousand|[mb]illion|trillion|bn)(?!\p{L})"
# 12(1)(a) and 28C (2)(b)(iii)
_CLAUSE = r"\((?:\d{1,3}[A-Z]?|[a-zA-Z]{1,2}|[ivxl]{3,6})\)"
_REFERENCE = rf"(?<![\d.])\d+(?:\.\d+)*[A-Z]{{0,2}}(?:\ (?=(?:{_CLAUSE}){{2}}|\([a-z]\)))?(?:{_CLAUSE})+"
# HIV+, CD4+, Rh- and O+, but neither a prefix (I- HIV) nor half of a compound (TV- and radio-based).
_SIGNED = r"""(?<![\p{L}\d])(?:(?:\p{Lu}{1,8}\d{0,3}|Rh|Na|Ca|Mg|Fe)\+{1,2}
    |(?:\p{Lu}{2,8}\d{0,3}|[ABO]|Rh|Cl)[-−–])(?:ve\b)?(?![\w+\p{Co}(-])"""
_AMOUNT = rf"""
    (?:\p{{Sc}}\ ?|(?<!\p{{L}})(?:R\ ?|(?:US|Z|N)\$|(?:ZAR|USD|EUR|GBP|KSh|TSh)\ ?))?
    (?:(?<![\w.)])\.)?\p{{N}}+(?:(?:[.,:/'’*h]|[^\S\t](?=\d{{3}}\b))\p{{N}}+)*
    (?:{_SCALE})?(?:[^\S\t]?(?:{_UNIT}{_RATE}|[%‰°])|\#|\+(?![\w+]|\ \d)|{_PER})?"""
# H5N1, B12, mp3. A prefix, as in ngo-2027 or ngo2027, is a part of the sentence.
_CODE = r"""(?<!\p{L})(?!R\d)
    (?:(?i:covid|sars-cov)[-‑\ ]?\d+|(?:\p{Lu}+[-‑]?|[b-df-hj-np-tv-z]+)\d+(?:\p{Lu}\w*|(?:[.,]\d+)*))"""
# No pattern may start inside a run that it has already failed on, or a long word would take quadratic time.
_PATTERNS: list[tuple[Kind, str]] = [
    ("symbol", UNBROKEN.pattern),
    ("open", rf"<{_INLINE}{_TAG_END}>"),
    ("close", rf"</{_INLINE}>"),
    ("ordered", rf"</?\w[\w:.-]*{_TAG_END}/?>|\{{(?:[:!][^{{}}\s]*)?\}}"),
    ("ordered", r"\{%[^{}]{0,200}%\}"),
    ("variable", r"%[A-Z][A-Z\d_]+%(?!\w)"),
    ("ordered", rf"(?<!\d)(?:{_DATE}|%{PRINTF_END})"),
    ("variable", rf"%(?:\(\w+\)|\d+\$){PRINTF_END}|%\d+|%%|&\#?\w+;|\$[A-Za-z_]\w+"),
    ("variable", r"(?<![^\s(\['\"“‘|])(?:--[a-z][a-z\d]*(?:-[a-z\d]+)*(?:=[\w/-]+)?|-[a-zA-Z])(?![\w-])"),
    ("variable", r"\{\{[^{}]{0,80}\}\}|[$%]?\{[\w.\[\]]+(?:[:!][^{}\s]*)?\}"),
    ("variable", r"`(?![^`']{1,200}'[\s.,;:)])[^`\p{Co}]{1,200}`"),  # code, but no `quotation' of GNU's
    (
        "address",
        rf"""(?i:https?://|ftp://|mailto:|www\.)(?:{_URL_PART}|\({_URL_PART}*\))+(?<![.,;:!?'’\]])""",
    ),
    ("address", r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)*|(?<![\w*])[@\#]\p{L}\w+"),
    ("address", rf"(?<![\w./-])(?:{_DOMAIN}(?:/{_URL_PART}*(?<![.,;:!?]))?|{_FILE})"),
    ("symbol", r"[\d\#*]\ufe0f?\u20e3"),
    ("number", _SIGNED),
    ("number", _CODE),
    ("number", rf"{_REFERENCE}|(?<![\w)])(?:{_CLAUSE}){{2,}}|(?<![\w)])\((?:[a-z]|[ivx]{{2,4}})\)"),
    # A hyphen after a letter joins a prefix, and is no minus sign.
    (
        "number",
        rf"(?:[−±]|(?<![\w)\p{{Co}}])[-–+*\#]+|(?<=\p{{L}}-)[-+*])?{_AMOUNT}(?:\ ?[-‐‑–—×x]\ ?{_AMOUNT})*",
    ),
    ("symbol", r"(?=[\p{So}\p{Sm}\p{Sc}\p{Extended_Pictographic}•‣§¶†‡])\X"),
    ("symbol", r"(?:[-–—=_*\#]{3,}|[.!?]{4,}|\*+)"),
]
_ANY = "|".join(f"(?P<{kind}_{index}>{pattern})" for index, (kind, pattern) in enumerate(_PATTERNS))
# Only a URL starts inside a word. Passing over the other letters there makes the search much faster.
_SPAN = regex.compile(rf"(?!\ |(?<=[A-Za-z])[a-z](?!(?i:ttps?:|tp:|ailto:|ww\.)))(?:{_ANY})", regex.VERBOSE)


class Span(NamedTuple):
    text: str
    kind: Kind
    given: Protected | None = None  # if a format handed it over


@lru_cache(2**12)  # masking, the model's input and the last check each ask of the same line
def find_spans(text: str) -> tuple[tuple[int, Span], ...]:
    """Each span with its start, in order."""
    return tuple(
        (found.start(), Span(found[0], found.lastgroup.partition("_")[0])) for found in _SPAN.finditer(text)
    )
