"""What a statistical model thinks of any text in its target language, whichever system wrote it."""

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from hf_bantu.models.statistical.compiling import compiled
from hf_bantu.models.statistical.language_model import START, predict
from hf_bantu.models.statistical.ngrams import ROOT, Sentences
from hf_bantu.models.statistical.options import Model
from hf_bantu.models.statistical.overlap import comparable
from hf_bantu.models.statistical.subwords import _OPENING, _WORD, BOUNDARY, UNKNOWN, with_one_number
from hf_bantu.models.statistical.words import ENDS, FREQUENCY, UNKNOWN_WORDS, write

FLUENCY = ("language_model", "own_language_model", "unknown_words")


class Fluency:
    def __init__(self, model: Model, target_texts: Sequence[str]) -> None:
        self.model = model
        self.ids = {text: token for token, text in enumerate(target_texts)}
        self._spell = lru_cache(2**15)(self._subwords)

    def of(self, texts: Sequence[str]) -> np.ndarray:
        """(texts, FLUENCY)"""
        plain = (_OPENING.sub(_with_small_first_letter, with_one_number(text)) for text in texts)
        spelt = [[token for word in text.split() for token in self._spell(word)] for text in plain]
        return _judge(self.model, *Sentences.of(spelt))

    def _subwords(self, spaced: str) -> list[int]:
        """The model keeps no merges, but its subwords are numbered in the order in which they were merged."""
        tokens = []
        for word in _WORD.findall(f" {spaced}"):
            pieces = list(word)
            while merges := [
                (self.ids[merged], at)
                for at in range(len(pieces) - 1)
                if (merged := pieces[at] + pieces[at + 1]) in self.ids
            ]:
                _, at = min(merges)
                pieces[at : at + 2] = [pieces[at] + pieces[at + 1]]
            tokens += [self.ids.get(piece, UNKNOWN) for piece in pieces]
        return tokens


def _with_small_first_letter(opening: re.Match[str]) -> str:
    """The model learnt its text without the capitals that only open a sentence."""
    return opening[0].removesuffix(opening[1]) + comparable(opening[1])


@compiled
def _judge(model: Model, ids: np.ndarray, starts: np.ndarray) -> np.ndarray:
    found = np.zeros((len(starts) - 1, len(FLUENCY)))
    for text in range(len(found)):
        state, own_state, word, of_words = START, START, ROOT, np.zeros(FREQUENCY + 1)
        for at in range(starts[text], starts[text + 1] + 1):
            is_end = at == starts[text + 1]
            token = BOUNDARY if is_end else ids[at]
            log_prob, state = predict(model.language, state, token)
            own_log_prob, own_state = predict(model.own_language, own_state, token)
            word = write(model.words, word, token, ENDS if is_end else model.pieces[token].role, of_words)
            found[text, 0] += log_prob
            found[text, 1] += own_log_prob
        found[text, 2] = of_words[UNKNOWN_WORDS]
    return found
