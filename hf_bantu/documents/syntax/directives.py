"""gettext's format strings: the directives that a program fills in, by the flag that names their language."""

import re
from collections.abc import Collection

from hf_bantu.documents.markup import Markup, Parts
from hf_bantu.translation.drafts import joined
from hf_bantu.translation.placeholders.spans import find_spans

# Each pattern ends with its language's bare sign, so that a sign which a model adds is seen too.
_PRINTF = r"""%(?:\([^()]*\)|<(?!PRI)\w+>|\d+\$)?(?:'.(?=\d)|[-+\ \#0'I_^,(])*(?:\d+|\*(?:\d+\$)?)?
    (?:\.(?:\d+|\*(?:\d+\$)?)?)?(?:<PRI\w+>|(?:hh|ll|[hlLqjzt])[diouxXncsfFeEgGaA]|[a-zA-Z@%])|%\{\w+\}|%"""
_BRACES = r"\{\{|\}\}|\{[^{}]*(?:\{[^{}]*\}[^{}]*)*\}|[{}]"
_PATTERNS = {
    "c objc python javascript ruby awk lua tcl perl php d modula2 ocaml gfc-internal": _PRINTF,
    "go": rf"%[-+\ \#0]*\[\d+\][a-zA-Z]|{_PRINTF}",
    "java-printf": rf"%(?:\d+\$|<)?[-\#]*\d*[tT][a-zA-Z]|%<[a-zA-Z]|{_PRINTF}",
    "gcc-internal": r"%(?:\d+\$)?[q+\#lwzt]*(?:\.\*|\.\d+)?[a-zA-Z<>'%{}]|%",
    "boost": rf"%\d+%|%\|[^|]*\||{_PRINTF}",
    "object-pascal": r"%(?:[\d*]*:)?-?[\d*]*(?:\.[\d*]+)?[a-zA-Z%]|%",
    "python-brace perl-brace csharp c++ rust": _BRACES,
    "java": r"\{\d+\}",  # its typed arguments are ICU's
    "qt qt-plural kde kde-kuit smalltalk ycp": r"%L?(?:\d+|n)",
    "sh": r"\$(?:\{\w+\}|[A-Za-z_]\w*)",
    "sh-printf elisp librep": _PRINTF,
    "lisp scheme": r"~(?:[-+\d,vV\#]|'.)*[:@]*.|~",
}
_BY_FLAG = {
    f"{language}-format": pattern
    for languages, pattern in _PATTERNS.items()
    for language in languages.split()
}
_NAMES_ITS_ARGUMENT = re.compile(r"%(?:\d+[$%]|\d+$|L\d|<(?!PRI)|[({\[%])|\{[\w{]|\}|\$")


class Directives:
    """Those of one message."""

    def __init__(self, flags: Collection[str]) -> None:
        self._doubles_apostrophes = "java-format" in flags
        patterns = [_BY_FLAG[flag] for flag in flags if flag in _BY_FLAG]
        self._pattern = re.compile("|".join(patterns) or "(?!)", re.VERBOSE | re.DOTALL)

    def read(self, message: str) -> Parts:
        """The translator knows the common directives, and flags those that it moves. It is left to do so."""
        found = list(self._pattern.finditer(message))
        known = {(start, span.text) for start, span in find_spans(message)}
        if known.issuperset((directive.start(), directive[0]) for directive in found):
            return [message]
        parts: Parts = []
        done = 0
        for directive in found:
            is_ordered = not _NAMES_ITS_ARGUMENT.match(directive[0])
            parts += [message[done : directive.start()], Markup(directive[0], "word", ordered=is_ordered)]
            done = directive.end()
        return joined([*parts, message[done:]])

    def escaped(self, translation: str) -> str:
        """To Java, a single apostrophe starts a quotation, which is only meant beside a brace."""
        if not self._doubles_apostrophes:
            return translation
        return re.sub(r"('[{}]+')|'+", lambda found: found[1] or "''", translation)

    def outline(self, message: str) -> tuple[list[str], list[str]]:
        """What a translation must share with its source: every directive, and the order of the unnamed."""
        found = self._pattern.findall(message)
        return sorted(found), [directive for directive in found if not _NAMES_ITS_ARGUMENT.match(directive)]
