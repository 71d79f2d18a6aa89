"""The kinds of stage that a plan is made of."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from hf_bantu.errors import SettingsError
from hf_bantu.languages import Direction, language_code

TEACHER = "teacher"


@dataclass(frozen=True, eq=False, init=False)
class Train:
    """Train on some directions, from random weights or from those of the stage `start_from`.

    `share` weighs this stage's part of the budget. `rate` gives the learning rate after warm-up and at
    the end of the budget, as shares of the `learning_rate` setting. `synthetic` stages add their pairs
    to the directions of the same two languages. With `embeddings_from`, new embeddings are first learnt from
    the text of those languages. `family` is that of this stage's model, where it is not the plan's.
    `related` directions lend what they hold of the others, and yield when time is short. With `only_into`,
    the model offers that target language alone, and a Transformer is biased against the others' subwords.
    `background` is the most --background pairs to take for each of the user's own: those most like them.
    With `unpaired`, a statistical model's language model also learns from the target's --mono text. Such a
    model takes only its tuned weights from `start_from`, and is not tuned again.
    """

    directions: tuple[Direction, ...]
    start_from: "Train | None"
    share: float
    rate: tuple[float, float]
    synthetic: tuple["Generate", ...]
    embeddings_from: tuple[str, ...]
    family: str | None
    related: tuple[Direction, ...]
    only_into: str | None
    background: float | None
    unpaired: bool

    def __init__(
        self,
        *directions: tuple[str, str],
        start_from: "Train | None" = None,
        share: float = 1.0,
        rate: tuple[float, float] = (1.0, 0.0),
        synthetic: Sequence["Generate"] = (),
        embeddings_from: Sequence[str] = (),
        family: str | None = None,
        related: Sequence[tuple[str, str]] = (),
        only_into: str | None = None,
        background: float | None = None,
        unpaired: bool = False,
    ) -> None:
        if not directions or any(
            isinstance(direction, str) or len(direction) != 2 for direction in directions
        ):
            raise SettingsError("Train takes one or more directions, each as (source, target).")
        if share <= 0:
            raise SettingsError(f"A stage's share must be above 0, not {share}.")
        if background is not None and background < 0:
            raise SettingsError(f"A stage's `background` must be 0 or more, not {background}.")
        distinct = tuple(dict.fromkeys(Direction(*map(language_code, direction)) for direction in directions))
        for stage in synthetic:
            if not isinstance(stage, Generate) or not {stage.direction, stage.direction.reversed()} & set(
                distinct
            ):
                raise SettingsError(
                    "`synthetic` takes Generate stages, each in the languages of a direction that is trained."
                )
        if embeddings_from and start_from:
            raise SettingsError(
                "A stage with `start_from` has its embeddings already. Leave out `embeddings_from`."
            )
        if start_from and start_from.family != family:
            raise SettingsError("A stage must have the `family` of the stage that it starts from.")
        only_into = only_into and language_code(only_into)
        if only_into and only_into not in {direction.target for direction in distinct}:
            raise SettingsError(f"`only_into` is {only_into}, which none of the stage's directions leads to.")
        vars(self).update(
            directions=distinct,
            only_into=only_into,
            background=background,
            unpaired=unpaired,
            family=family,
            related=tuple(dict.fromkeys(Direction(*map(language_code, direction)) for direction in related)),
            start_from=start_from,
            share=share,
            rate=rate,
            synthetic=tuple(synthetic),
            embeddings_from=tuple(dict.fromkeys(map(language_code, embeddings_from))),
        )

    @property
    def needs(self) -> Sequence["Stage"]:
        return [*filter(None, [self.start_from]), *self.synthetic]

    @property
    def offered(self) -> list[Direction]:
        """The directions that its model is fit to translate."""
        return [direction for direction in self.directions if self.only_into in (None, direction.target)]

    @property
    def root(self) -> "Train":
        """The stage that started these weights."""
        return self.start_from.root if self.start_from else self


@dataclass(frozen=True, eq=False, init=False)
class Generate:
    """Translate the monolingual text of a direction's source language with the model of the stage `using`.

    `using` may instead name a family that builds a model from the direction's pairs with no budget, or be
    "teacher", the model that `--teacher` names. With `distil`, that language's side of all the training
    pairs is translated too, and the new pairs carry no tag: the next model learns to write as this one does.
    """

    direction: Direction
    using: Train | str
    distil: bool

    def __init__(self, direction: tuple[str, str], *, using: Train | str, distil: bool = False) -> None:
        if isinstance(direction, str) or len(direction) != 2 or not isinstance(using, Train | str):
            raise SettingsError(
                "Generate takes a direction as (source, target), and `using`, a Train stage or a family."
            )
        vars(self).update(direction=Direction(*map(language_code, direction)), using=using, distil=distil)
        if isinstance(using, Train) and self.direction.target not in {
            direction.target for direction in using.offered
        }:
            raise SettingsError(
                f"The stage that is to generate {self.direction} never learns its target language, "
                "or is `only_into` another."
            )

    @property
    def needs(self) -> Sequence["Stage"]:
        return [self.using] if isinstance(self.using, Train) else []


@dataclass(frozen=True, eq=False)
class Chain:
    """Translate with the model of each stage in turn. Each stage trains one direction."""

    stages: Sequence[Train]

    def __post_init__(self) -> None:
        hops = [direction for stage in self.stages for direction in stage.directions]
        meet = all(left.target == right.source for left, right in pairwise(hops))
        if len(hops) < 2 or len(hops) != len(self.stages) or not meet:
            raise SettingsError(
                "A Chain needs two or more stages of one direction each, where each ends in the language "
                f"that the next starts from. It has {', '.join(map(str, hops)) or 'none'}."
            )

    @property
    def needs(self) -> Sequence["Stage"]:
        return self.stages


@dataclass(frozen=True, eq=False)
class Best:
    """Translate each direction with whichever of these stages' models does best on dev.

    The first is the model that lies in the run's folder itself. The others name their `family`, and
    each trains one of its directions. A Transformer that is first also competes together with one.
    """

    stages: Sequence[Train]

    def __post_init__(self) -> None:
        if len(self.stages) < 2 or not all(isinstance(stage, Train) for stage in self.stages):
            raise SettingsError("Best takes a list of two or more Train stages.")
        first, *others = self.stages
        distinct = {(stage.family, stage.directions) for stage in others if stage.family}
        are_candidates = all(
            len(stage.directions) == 1 and stage.directions[0] in first.offered for stage in others
        )
        if len(distinct) < len(others) or not are_candidates:
            raise SettingsError(
                "Each stage of Best after the first names its `family` and trains one of the directions "
                "that the first offers, and no two have both the same."
            )

    @property
    def needs(self) -> Sequence["Stage"]:
        return self.stages


Stage = Train | Generate | Chain | Best
