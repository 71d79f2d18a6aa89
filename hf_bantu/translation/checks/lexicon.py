"""For each word of one language, the runs of letters that show it in a translation: three, -thath-."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from hf_bantu.translation.checks.fitting import incidence
from hf_bantu.translation.checks.words import letter_runs, words_of

RUN_SIZES = range(4, 6)
CANDIDATES, MOST_CUES = 40, 4
# Log-likelihood ratios. The first cue is chosen among all runs, so chance alone would give it a high one.
FIRST_GAIN, FURTHER_GAIN = 8.0, 2.5


class Entry(NamedTuple):
    cues: list[str]  # a space is a word's edge
    miss_rate: float  # how often a sound translation has none of them


def learn_lexicon(keys: Iterable[Iterable[str]], translations: Sequence[str]) -> dict[str, Entry]:
    """`keys` has the words to look up in each translation's source."""
    by_sentence, names = incidence(keys)
    sentences, words = incidence(map(words_of, translations))
    runs_of_words, runs = incidence(letter_runs(word, RUN_SIZES) for word in words)
    has_run = (sentences @ runs_of_words).sign()  # (sentences, runs)
    shares, by_key = has_run.sum(0) / len(translations), by_sentence.T.tocsr()
    together, by_run = by_key @ has_run, has_run.T.tocsr()

    lexicon = {}
    for key, name in enumerate(names):
        own = by_key.indices[by_key.indptr[key] : by_key.indptr[key + 1]]
        if len(own) < 2:
            continue
        row = slice(together.indptr[key], together.indptr[key + 1])
        gains = _gains(together.data[row], len(own) * shares[together.indices[row]])
        best = np.argsort(-gains, kind="stable")[:CANDIDATES]
        candidates = together.indices[row][best[gains[best] > FIRST_GAIN]]
        if len(candidates):
            present = np.zeros((len(candidates), len(translations)), bool)
            for place, run in enumerate(candidates):
                present[place, by_run.indices[by_run.indptr[run] : by_run.indptr[run + 1]]] = True
            chosen, missed = _cover(present[:, own], shares[candidates])
            # Each cue was chosen to fit these very sentences, so new ones will miss more often.
            miss_rate = (missed + (len(chosen) + 1) / 2) / (len(own) + 1)
            lexicon[name] = Entry([runs[run] for run in candidates[chosen]], round(miss_rate, 4))
    return lexicon


def _gains(counts: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """How much likelier these counts are than by chance."""
    ratios = np.maximum(counts / expected, 1)
    return np.where((counts >= 2) & (ratios >= 2), counts * np.log(ratios) - counts + expected, 0)


def _cover(present: np.ndarray, shares: np.ndarray) -> tuple[list[int], int]:
    """A few of the (candidates, sentences) that between them are in most sentences, and how many are left."""
    chosen, left = [0], ~present[0]
    while len(chosen) < MOST_CUES and left.any():
        gains = _gains(present[:, left].sum(1), left.sum() * shares)
        if gains.max() < FURTHER_GAIN:
            break
        chosen.append(int(gains.argmax()))
        left &= ~present[chosen[-1]]
    return chosen, int(left.sum())
