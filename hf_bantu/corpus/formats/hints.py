"""What readers go by where a file leaves a choice."""

import logging
from collections.abc import Collection
from dataclasses import dataclass

from hf_bantu.corpus.options import DataOptions
from hf_bantu.languages import Direction, kinship

logger = logging.getLogger(__name__)

MANY_LANGUAGES = 20  # all the pairs of FLORES's 200 would take gigabytes


@dataclass(frozen=True)
class Hints:
    pair: Direction | None = None
    columns: str | None = None
    languages: Collection[str] = ()  # those that the caller has a use for
    pair_in_name: Direction | None = None  # of the file at hand

    @classmethod
    def of(cls, options: DataOptions) -> "Hints":
        return cls(options.pair, options.columns, options.languages)

    @property
    def roles(self) -> Direction | None:
        """The languages of columns such as `source` and `target`. A file knows them better than --pair."""
        return self.pair_in_name or self.pair

    def wanted(self, languages: Collection[str], place: str) -> set[str]:
        """All of a few languages. Of many, those asked for, or else the pair and its relatives."""
        if len(languages) <= MANY_LANGUAGES:
            return set(languages)
        pair = self.pair or Direction("en", "zu")
        asked = self.languages or [
            language for language in languages for own in pair if kinship(language, own) >= 2
        ]
        wanted = {*asked, *(self.pair or (() if self.languages else pair))} & set(languages)
        logger.info(
            f"{place} has {len(languages)} languages. Reading {', '.join(sorted(wanted)) or 'none'}; "
            "--pair chooses others."
        )
        return wanted
