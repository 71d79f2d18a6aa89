"""How well each line fits each language: py3langid's model, run on many lines at once, with siSwati added."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from py3langid.langid import MODEL_FILE, LanguageIdentifier

# py3langid adds up overlapping n-grams as if they were independent, so its scores are too sure.
TEMPERATURE = 3.0  # chosen on FLORES dev and on Bible verses
MOST_BYTES = 1000  # of a line; more would not change the verdict
_CODES = {"kik": "ki"}

# The model takes siSwati for isiZulu or isiXhosa, but spelling tells them apart: siSwati writes tf or ts
# for their th, dv or dz for their d, and t for their z, and has no q or x. Counted on FLORES dev.
_SISWATI = re.compile("tf|ts(?!h)|dv|dz")
_NOT_SISWATI = re.compile("(?<!d)z|th|q|x")
_FOR_SISWATI, _AGAINST_SISWATI = 3.0, 2.0


class _Model(NamedTuple):
    """An automaton that finds byte n-grams, and a naive Bayes classifier over them."""

    codes: list[str]  # of the classifier's columns; a language with two scripts has two
    row_of_state: np.ndarray
    moves: np.ndarray  # [rows, 256], the next state
    ngram_of_state: np.ndarray  # -1 for none
    weights: np.ndarray  # [n-grams, columns]
    priors: np.ndarray


@cache
def _model() -> _Model:
    model = LanguageIdentifier.from_model_file(MODEL_FILE)
    return _Model(
        [_CODES.get(label, label) for label in model.nb_classes],
        np.asarray(model.tk_row),
        np.asarray(model.tk_nextmove).reshape(-1, 256),
        np.asarray(model.tk_output),
        model.nb_ptc.astype(np.float32),
        model.nb_pc,
    )


def languages() -> list[str]:
    """The columns of `log_likelihoods`."""
    return [*_model().codes, "ss"]


def log_likelihoods(lines: Sequence[str]) -> np.ndarray:
    """[lines, languages]. Only the differences within a row have a meaning."""
    scores = classify(lines) / TEMPERATURE
    nguni = scores[:, [languages().index(code) for code in ("zu", "xh")]].max(axis=1)
    return np.column_stack([scores, nguni + np.array([_siswati_odds(line) for line in lines])])


def classify(lines: Sequence[str]) -> np.ndarray:
    """The scores of py3langid's `rank`, which walks one line at a time in Python."""
    model = _model()
    texts = [_encoded(line) for line in lines]
    lengths = np.array([len(text) for text in texts], dtype=int)
    starts, joined = lengths.cumsum() - lengths, np.frombuffer(b"".join(texts), np.uint8)

    ngrams = np.empty(len(joined), dtype=int)  # the one that ends at each byte
    unfinished, states = np.arange(len(texts)), np.zeros(len(texts), dtype=int)
    for position in range(lengths.max(initial=0)):
        goes_on = lengths[unfinished] > position
        unfinished, states = unfinished[goes_on], states[goes_on]
        places = starts[unfinished] + position
        states = model.moves[model.row_of_state[states], joined[places]]
        ngrams[places] = model.ngram_of_state[states]

    found, size = ngrams >= 0, len(model.weights)
    line_of_byte = np.repeat(np.arange(len(texts)), lengths)
    keys, times = np.unique(line_of_byte[found] * size + ngrams[found], return_counts=True)
    counts, rows = np.log1p(times, dtype=np.float32), keys % size
    scores = np.zeros((len(texts), len(model.priors)), np.float32)
    for line, (start, end) in enumerate(pairwise(np.searchsorted(keys, np.arange(len(texts) + 1) * size))):
        scores[line] = counts[start:end] @ model.weights[rows[start:end]]
    return scores + model.priors


def _encoded(line: str) -> bytes:
    text = unicodedata.normalize("NFC", line.lower() if line.isupper() else line)
    return text.encode(errors="surrogatepass")[:MOST_BYTES]


def _siswati_odds(line: str) -> float:
    text = line[:MOST_BYTES].lower()
    return _FOR_SISWATI * len(_SISWATI.findall(text)) - _AGAINST_SISWATI * len(_NOT_SISWATI.findall(text))
