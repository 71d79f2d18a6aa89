"""The package's messages, for people who have no command line."""

import logging
import re

logger = logging.getLogger(__name__)

_REWORDINGS = {
    r"Give --column the name of the column to translate or": "Choose the column to translate by its name or",
    r"Name one with --column": "Choose one",
    r"Leave out --column": "Send it without one",
    r"Give --(?:from|to) [\w-]+(?=, or change)": "Choose that language",
    r", with --from(?=\.)": "",
}
# From the sentence that names a command or an option, to the end. The cause comes before it, and stays.
_FOR_THE_OWNER = re.compile(
    r"(?<=\.)\s+(?:(?!\.\s).)*?(?: --[a-z]|\bhf-bantu |\bpip install ).*", flags=re.DOTALL
)


def for_visitors(message: str) -> str:
    """Say what a visitor can do. A cure that only the server's owner can apply goes to the log."""
    for option, wording in _REWORDINGS.items():
        message = re.sub(option, wording, message)
    if cure := _FOR_THE_OWNER.search(message):
        logger.warning("A request was refused: %r", message)
        return f"{message[: cure.start()]} Ask the server's owner for help."
    return message
