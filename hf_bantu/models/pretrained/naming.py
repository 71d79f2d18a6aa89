"""Each kind of model's own way of being told which languages to translate between."""

import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cache
from typing import Any

import iso639

from hf_bantu.languages import Direction
from hf_bantu.languages.codes import find_language

_OTHER_CODES = {"ns": "nso", "arb": "ar"}  # M2M-100's Sepedi, and NLLB's Arabic


@dataclass(frozen=True)
class Marks:
    """What one direction adds to a sentence. A stage's record stores these fields."""

    prompt: str = ""  # text before the source
    source_tag: str | None = None  # the source's first token
    forced_tag: str | None = None  # the translation's first token


class Naming(ABC):
    tag_pattern: str | None = None  # its group is the language

    def __init__(self, tokenizer: Any, config: Any) -> None:
        self.tokenizer, self.config = tokenizer, config
        self.vocabulary: dict[str, int] = tokenizer.get_vocab()
        # M2M-100's languages have ids even where its files do not list them.
        self.vocabulary.update(getattr(tokenizer, "lang_token_to_id", {}))
        matches = map(re.compile(self.tag_pattern).fullmatch, self.vocabulary) if self.tag_pattern else ()
        self.all_tags = {match[0]: _code(match[1]) for match in matches if match}
        # Of a language's several scripts, the plain tag or else the Latin one comes last, and wins.
        ranked = sorted(self.all_tags, key=lambda tag: (-len(tag), "Latn" in tag, tag))
        self.tags = {code: tag for tag in ranked if (code := self.all_tags[tag])}

    @abstractmethod
    def marks(self, direction: Direction) -> Marks: ...

    def tag_ids(self, tag: str) -> list[int]:
        return [self.vocabulary[tag]]

    def lacking(self, direction: Direction) -> list[str]:
        """The direction's languages that the model was not trained to take on their side."""
        return []

    def new_tags(self, directions: Collection[Direction]) -> dict[str, str]:
        """By language: the tags that training on these directions has to add."""
        return {}

    def note(self, directions: Collection[Direction]) -> None:  # noqa: B027
        """Record, where such models do, that it is trained on these directions."""


class OpusMt(Naming):
    """`>>zul<< text` in a model of several target languages, and the bare text in a model of one."""

    tag_pattern = r">>([a-z]{2,3})(?:_\w+)?<<"

    def marks(self, direction: Direction) -> Marks:
        return Marks(source_tag=self.tags.get(direction.target))

    def lacking(self, direction: Direction) -> list[str]:
        sides = _stated(self.tokenizer.source_lang), set(self.tags) or _stated(self.tokenizer.target_lang)
        return [code for code, known in zip(direction, sides, strict=True) if known and code not in known]

    def new_tags(self, directions: Collection[Direction]) -> dict[str, str]:
        targets = {direction.target for direction in directions}
        if not self.tags and len(targets) == 1:
            return {}
        return {code: f">>{_iso(code).part3}<<" for code in sorted(targets - self.tags.keys())}

    def note(self, directions: Collection[Direction]) -> None:
        for name, codes in zip(("source_lang", "target_lang"), zip(*directions, strict=True), strict=True):
            setattr(self.tokenizer, name, "+".join(sorted(set(codes))))


class Madlad(Naming):
    """`<2zu> text`, from any language."""

    tag_pattern = r"<2([a-z]{2,3})(?:[_-]\w+)?>"

    def marks(self, direction: Direction) -> Marks:
        return Marks(source_tag=self.tags[direction.target])

    def tag_ids(self, tag: str) -> list[int]:
        """Its tags are ordinary subwords, so it was trained with a word boundary before each."""
        return self.tokenizer(tag, add_special_tokens=False)["input_ids"]

    def lacking(self, direction: Direction) -> list[str]:
        return [] if direction.target in self.tags else [direction.target]

    def new_tags(self, directions: Collection[Direction]) -> dict[str, str]:
        return {code: f"<2{code}>" for direction in directions for code in self.lacking(direction)}


class Forced(Naming):
    """The source begins with its language's tag, and the translation is forced to begin with its own."""

    @abstractmethod
    def spell(self, code: str) -> str: ...

    def marks(self, direction: Direction) -> Marks:
        return Marks(source_tag=self.tags[direction.source], forced_tag=self.tags[direction.target])

    def lacking(self, direction: Direction) -> list[str]:
        return [code for code in direction if code not in self.tags]

    def new_tags(self, directions: Collection[Direction]) -> dict[str, str]:
        return {code: self.spell(code) for direction in directions for code in self.lacking(direction)}


class Nllb(Forced):
    tag_pattern = r"([a-z]{3})_[A-Z][a-z]{3}"

    def spell(self, code: str) -> str:
        return f"{_iso(code).part3}_Latn"


class M2m100(Forced):
    tag_pattern = r"__([a-z]{2,3})__"

    def spell(self, code: str) -> str:
        return f"__{code}__"


class Prompted(Naming):
    """`translate English to Zulu: text`. Any language can be asked for, whether or not the model knows it."""

    def marks(self, direction: Direction) -> Marks:
        source, target = (_iso(code).name.partition(" (")[0] for code in direction)
        stored = self._tasks().get(_task(direction), {}).get("prefix")
        return Marks(prompt=stored or f"translate {source} to {target}: ")

    def note(self, directions: Collection[Direction]) -> None:
        # Stored, so that a language renamed by ISO keeps the prompt that the model learnt.
        prompts = {_task(direction): {"prefix": self.marks(direction).prompt} for direction in directions}
        self.config.task_specific_params = {**self._tasks(), **prompts}

    def _tasks(self) -> dict[str, Any]:
        return getattr(self.config, "task_specific_params", None) or {}


def find_naming(tokenizer: Any, config: Any) -> Naming:
    kinds: dict[str, type[Naming]] = {
        "MarianTokenizer": OpusMt,
        "NllbTokenizer": Nllb,
        "M2M100Tokenizer": M2m100,
    }
    if kind := kinds.get(type(tokenizer).__name__):
        return kind(tokenizer, config)
    # MADLAD-400 has T5's classes, so only its tags tell. One that was tuned on prompts keeps them.
    tasks = getattr(config, "task_specific_params", None) or {}
    is_tagged = "<2en>" in tokenizer.get_vocab() and not any(
        name.startswith("translation_") for name in tasks
    )
    return (Madlad if is_tagged else Prompted)(tokenizer, config)


def crossed(directions: Iterable[Direction]) -> list[Direction]:
    """From each of their sources into each of their targets, as a zero-shot run translates."""
    sources, targets = (dict.fromkeys(side) for side in zip(*directions, strict=True))
    return [Direction(source, target) for source in sources for target in targets if source != target]


def _task(direction: Direction) -> str:
    return f"translation_{direction.source}_to_{direction.target}"


def _code(name: str) -> str | None:
    return _OTHER_CODES.get(name) or find_language(name)


def _stated(languages: str | None) -> set[str]:
    """Those of `deu+eng`. Empty for a group of languages, such as `bnt`, whose members are not listed."""
    codes = [_code(name) for name in (languages or "").split("+")]
    return set(filter(None, codes)) if all(codes) else set()


@cache
def _iso(code: str) -> iso639.Language:
    return iso639.Language.match(code)
