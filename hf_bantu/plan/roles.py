"""The languages that fill a recipe's roles."""

import logging
from collections.abc import Mapping
from typing import TypeAlias

from hf_bantu.errors import LanguageError, MissingDataError
from hf_bantu.languages import Direction, are_close, kinship, language_code, language_name

logger = logging.getLogger(__name__)

Sizes: TypeAlias = Mapping[tuple[str, str], int]
"""The number of training pairs by (source, target). A pair that the data lacks is absent."""


class MissingRoleError(MissingDataError):
    """The message goes on from "the recipe needs"."""


class Roles:
    """`source`, `target`, `related` and `distant`. The last two, if not given, are chosen when first read."""

    def __init__(
        self,
        pair: Direction,
        sizes: Sizes,
        *,
        related: str | None = None,
        distant: str | None = None,
        both_ways: bool = False,
        rounds: int = 1,
        monolingual: Mapping[str, int] | None = None,
        has_background: bool = False,
    ) -> None:
        self.source, self.target = pair
        self.both_ways, self.rounds, self.has_background = both_ways, rounds, has_background
        self.monolingual = dict(monolingual or {})  # lines, by language
        self._sizes = sizes
        given = {"related": related, "distant": distant}
        self._given = {role: language_code(name) for role, name in given.items() if name}
        self._used: dict[str, str] = {}
        if len({*pair, *self._given.values()}) < 2 + len(self._given):
            raise LanguageError(
                f"--related and --distant must differ from each other and from both of {pair}."
            )

    @property
    def related(self) -> str:
        return self._fill("related", self.relatives)

    @property
    def distant(self) -> str:
        strangers = [language for language in self._others() if language not in self.relatives]
        return self._fill(
            "distant", [language for language in strangers if (self.source, language) in self._sizes]
        )

    @property
    def relatives(self) -> list[str]:
        """Every close relative that the data pairs with the source or the target, the best first."""
        given = [self._given["related"]] if "related" in self._given else []
        others = [language for language in self._others() if language not in self._given.values()]
        return given + [
            language
            for language in others
            if are_close(language, self.target) or are_close(language, self.source)
        ]

    @property
    def related_pairs(self) -> list[tuple[str, str]]:
        """The directions in the data that lead from the source to a relative, or from one to the target."""
        steps = [pair for other in self.relatives for pair in ((self.source, other), (other, self.target))]
        return [pair for pair in steps if pair in self._sizes]

    def _others(self) -> list[str]:
        def suitability(language: str) -> tuple[int, int, int]:
            counts = [self._sizes.get((side, language), 0) for side in (self.source, self.target)]
            closeness = max(kinship(language, self.source), kinship(language, self.target))
            return closeness, sum(map(bool, counts)), sum(counts)

        paired = {other for side, other in self._sizes if side in (self.source, self.target)}
        return sorted(sorted(paired - {self.source, self.target}), key=suitability, reverse=True)

    def _fill(self, role: str, candidates: list[str]) -> str:
        if role in self._given:
            return self._used.setdefault(role, self._given[role])
        if not candidates:
            example = f"{self.source}-X" + (f" or X-{self.target}" if role == "related" else "")
            raise MissingRoleError(
                f"a {role} language X for {self.source}-{self.target}, and pairs such as {example}. "
                f"{describe_found(self._sizes)} Add such data, or name X with --{role}."
            )
        if role not in self._used:
            choice = self._used[role] = candidates[0]
            logger.info(
                "The %s language is %s (%s); --%s changes it.", role, language_name(choice), choice, role
            )
        return self._used[role]


def filled_roles(roles: Roles) -> dict[str, str]:
    """The roles that a recipe has read."""
    return {"source": roles.source, "target": roles.target, **roles._used}


def describe_found(sizes: Sizes) -> str:
    pairs = sorted({tuple(sorted(pair, key=lambda code: (code != "en", code))) for pair in sizes})
    found = ", ".join(f"{left}-{right} ({sizes[left, right]:,} pairs)" for left, right in pairs)
    return f"The training data has {found or 'no pairs'}."
