"""One shape for the quotation marks of a source, in training as in translating."""

import re

_APOSTROPHE = re.compile(r"(?<=\w)['’‘ʼ´`](?=\w)")
_STRAIGHT = str.maketrans("‘’“”", "''\"\"")


def straightened(text: str, language: str) -> str:
    """As `translation.spelling.respelt` leaves them: straight apostrophes, and in English straight quotes."""
    return _APOSTROPHE.sub("'", text.translate(_STRAIGHT) if language == "en" else text)
