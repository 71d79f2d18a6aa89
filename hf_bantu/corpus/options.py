"""What to read and how to treat it."""

import math
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from hf_bantu.errors import SettingsError
from hf_bantu.languages import Direction

if TYPE_CHECKING:
    from datasets import Dataset, DatasetDict

Given: TypeAlias = "str | Path | Dataset | DatasetDict"

SPLITS = ("train", "dev", "test")
FILTERS = ("normalise", "empty", "copy", "ratio", "language", "misaligned", "duplicate", "dev")
DEFAULT_SPLIT = "70/15/15"


class HeldOut(NamedTuple):
    """How much to split off: two shares of 1, or two numbers of pairs."""

    dev: float
    test: float
    counted: bool
    at_most: int | None = None  # pairs in each set


@dataclass(frozen=True, kw_only=True)
class DataOptions:
    data: Sequence[Given] = ()  # with no `train` either: the bundled phrasebook
    train: Sequence[Given] = ()  # terms and corrections: trained on whole, and never held out
    background: Sequence[Given] = ()  # to learn from, but not the kind of text that is to be translated
    dev: Sequence[Given] = ()
    test: Sequence[Given] = ()
    pair: Direction | None = None  # a hint for files that do not name their languages, never a filter
    languages: Sequence[str] = ()  # which to read of a text in very many; by default, the pair's relatives
    columns: str | None = None  # "source=en,target=zu", or "source,target" in the order of `pair`
    split: str | Sequence[float] | None = None  # shares train/dev/test, or numbers of pairs dev/test
    no_filter: Sequence[str] = ()
    mono: Sequence[str | Path] = ()
    limit: Mapping[str, int] = field(default_factory=dict)  # training pairs, by pair of languages
    # The defaults that a stored run keeps, whatever they become later.
    max_held_out: int | None = 2000  # dev pairs, and test pairs, unless `split` is given
    default_filters: Sequence[str] = FILTERS

    def __post_init__(self) -> None:
        for name in ("data", "train", "background", "dev", "test", "no_filter", "mono"):
            value = getattr(self, name)
            alone = isinstance(value, str | os.PathLike) or hasattr(value, "column_names")
            object.__setattr__(self, name, (value,) if alone else tuple(value or ()))
        if self.background and not (self.data or self.train):
            raise SettingsError(
                "--background helps your own text, which --data gives. With none, give this text as --data."
            )
        if isinstance(self.pair, str):
            object.__setattr__(self, "pair", Direction.parse(self.pair))
        if unknown := sorted(set(self.no_filter) - {*FILTERS, "all"}):
            raise SettingsError(
                f"There is no filter {unknown[0]!r}. Choose from {', '.join(FILTERS)} or all."
            )
        for pair, count in self.limit.items():
            if not str(count).isdecimal() or not int(count):
                raise SettingsError(f"{pair} cannot be cut to {count} pairs. Give a whole number above 0.")
        limits = {str(Direction.parse(pair)): int(count) for pair, count in self.limit.items()}
        object.__setattr__(self, "limit", limits)
        self.held_out()

    def filters(self) -> set[str]:
        return set() if "all" in self.no_filter else set(self.default_filters) - set(self.no_filter)

    def stored(self) -> dict[str, Any]:
        """What a run or a study records of these options: no path and no sentence."""
        return {
            "columns": self.columns,
            "split": self.split or DEFAULT_SPLIT,
            "max_held_out": self.held_out().at_most,
            "no_filter": list(self.no_filter),
            "default_filters": list(self.default_filters),
            "limit": dict(self.limit),
        }

    def continuing(self, stored: Mapping[str, Any]) -> "DataOptions":
        """With the defaults that a stored run or study began with, so that it gets the same text again."""
        return replace(
            self, max_held_out=stored.get("max_held_out"), default_filters=stored["default_filters"]
        )

    def held_out(self) -> HeldOut:
        split = DEFAULT_SPLIT if self.split is None else self.split
        at_most = self.max_held_out if self.split is None else None
        parts = re.split("[/,:]", split) if isinstance(split, str) else split
        try:
            numbers = [float(part) for part in parts]
        except ValueError:
            numbers = []
        if all(number >= 0 for number in numbers):
            if len(numbers) == 2 and all(number.is_integer() for number in numbers):
                return HeldOut(numbers[0], numbers[1], counted=True)
            for whole in (1, 100):
                if len(numbers) == 3 and numbers[0] and math.isclose(sum(numbers), whole):
                    return HeldOut(numbers[1] / whole, numbers[2] / whole, counted=False, at_most=at_most)
        raise SettingsError(
            f"--split {self.split} is not a split. Give train, dev and test shares that add up to 100 "
            "(80/10/10), or the numbers of dev and test pairs (500/1000)."
        )
