"""The words of a model's training text in one language."""

import re
from collections.abc import Iterable
from functools import cached_property

from pydantic import BaseModel

from hf_bantu.translation.checks.words import words_of

_ENDING = re.compile(r"(?:'s|ies|ied|ing|ed|es|ly|s|e|y)$")


class KnownWords(BaseModel):
    text: str  # each of them once, with a space after it

    @classmethod
    def of(cls, sentences: Iterable[str]) -> "KnownWords":
        tokens = {token for sentence in sentences for token in sentence.split()}  # far fewer to search
        return cls(text="".join(f"{word} " for word in sorted(set(words_of(" ".join(tokens))))))

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(self.text.split())

    @cached_property
    def _english_stems(self) -> frozenset[str]:
        return self.words | {_ENDING.sub("", word) for word in self.words}

    def unknown(self, words: Iterable[str]) -> list[str]:
        known = self.words
        return [word for word in words if word not in known]

    def has_english_form_of(self, word: str) -> bool:
        return word in self.words or _ENDING.sub("", word) in self._english_stems

    def has_with_any_prefix(self, word: str) -> bool:
        return word in self.words or f"{word} " in self.text
