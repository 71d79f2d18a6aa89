"""One shape for the quotation marks of a source, in training as in translating."""

import re

_APOSTROPHE = re.compile(r"(?<=\w)[ʼ´`](?=\w)")
_STRAIGHT = str.maketrans("‘’“”", "''\"\"")


def straightened(text: str) -> str:
    """Straight ones, since text to translate is respelt so before the model sees it."""
    return _APOSTROPHE.sub("'", text).translate(_STRAIGHT)
