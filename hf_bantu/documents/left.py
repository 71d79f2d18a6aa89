"""The text that stays in the source language, for the closing message."""

import logging
from collections import Counter, defaultdict

logger = logging.getLogger(__name__)

DAMAGED = "passages whose links, tags or placeholders the translation would have damaged"
NOT_ICU = "messages that start an ICU plural or select, and are not well formed"
UNBROKEN_RUNS = "very long runs of characters with no space"
MOST_NAMED = 50  # for each reason, so that a stream of any length takes little memory
EXCERPT = 70  # characters


class Left:
    """A reason is a plural noun, such as "labels in charts"."""

    def __init__(self) -> None:
        self.counts = Counter[str]()
        self.excerpts: dict[str, list[str]] = defaultdict(list)

    def add(self, reason: str, text: str) -> None:
        if not any(map(str.isalpha, text)):
            return
        self.counts[reason] += 1
        if len(self.excerpts[reason]) < MOST_NAMED:
            line = " ".join(text.split())
            self.excerpts[reason].append(line if len(line) <= EXCERPT else f"{line[:EXCERPT]}...")

    def warn(self, name: str, language: str) -> None:
        for reason, count in self.counts.items():
            lines = [f'  "{excerpt}"' for excerpt in self.excerpts[reason]]
            if count > len(lines):
                lines.append(f"  and {count - len(lines):,} more")
            logger.warning("\n".join([f"{name}: left in {language}, {reason}: {count:,}.", *lines]))
