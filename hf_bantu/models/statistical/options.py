"""The features of a translation, and the ways to translate each span of a sentence."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hf_bantu.models.statistical.compiling import compiled, inlined
from hf_bantu.models.statistical.language_model import LanguageModel, predict
from hf_bantu.models.statistical.ngrams import ROOT
from hf_bantu.models.statistical.phrases import MOST_TRANSLATIONS, SCORES, PhraseTable
from hf_bantu.models.statistical.subwords import ANY_NUMBER, BOUNDARY, PAD, UNKNOWN, Subword
from hf_bantu.models.statistical.words import ANY_WORD, COPIED, Words, role_of, write

DEFAULT_WEIGHTS = {
    **dict(zip(SCORES, (0.3, 0.4, 0.3, 0.15, -0.4, 0.2, 0.3, 0.3), strict=True)),
    "phrases": 0.0,
    "pieces": 0.7,
    "words": 0.45,
    "characters": 0.19,
    "joins": -0.1,  # phrases that go on with the word before them
    "omissions": -0.4,
    "splits": -0.1,  # phrases that start inside a source word
    # An option has those above. These depend on what comes before it.
    "language_model": 0.7,
    "own_language_model": 0.2,
    "distortion": -0.4,
    "jumps": 0.0,
    "orientation": 0.4,
    "unknown_words": -1.4,
    "scraps": -1.0,
    "compounds": -1.0,
    "unknown_pieces": -0.3,
    "word_frequency": 0.0,
}
FEATURES = tuple(DEFAULT_WEIGHTS)
PHRASES, PIECES, WORDS, CHARACTERS, JOINS, OMISSIONS, SPLITS, FLUENCY = range(len(SCORES), len(SCORES) + 8)
OWN_FLUENCY, DISTORTION, JUMPS, ORIENTATION, OF_WORDS = range(FLUENCY + 1, FLUENCY + 6)
COPY = -1  # in place of a row of the table

# A target subword, or a source subword as it would be copied.
PIECE = np.dtype(
    [
        (name, np.int32)
        for name in ("id", "words", "characters", "joins", "numbers", "role", "splits", "must_stay")
    ]
)
OPTION = np.dtype([("row", np.int64), ("score", np.float64), ("estimate", np.float64)])


class Model(NamedTuple):
    """All that the search needs but the weights."""

    table: PhraseTable
    language: LanguageModel
    own_language: LanguageModel  # of the user's own text. It has no weight where there is no other.
    words: Words
    pieces: np.ndarray


def target_pieces(texts: Sequence[str], *, fills_numbers: bool) -> np.ndarray:
    """Without `fills_numbers`, the table's numbers are ordinary words."""
    rows = [
        (
            token,
            text.count(" "),
            len(text),
            text[:1].isalnum(),
            fills_numbers * text.count(ANY_NUMBER),
            role_of(text),
            0,
            0,
        )
        for token, text in enumerate(texts)
    ]
    return np.array(rows, PIECE)


def source_pieces(subwords: Sequence[Subword]) -> np.ndarray:
    rows = [
        (
            token,
            text.count(" "),
            len(text),
            text[:1].isalnum(),
            is_number,
            0,
            text[:1].isalpha(),
            opens_new_word,
        )
        for token, text, opens_new_word, is_number in subwords
    ]
    return np.array(rows, PIECE)


@inlined
def add_features(model: Model, source: np.ndarray, start: int, row: int, features: np.ndarray) -> int:
    """Add those of an option, and give how many numbers it writes."""
    features[PHRASES] += 1
    features[SPLITS] += source[start].splits
    numbers = 0
    for column in range(0 if row == COPY else model.table.scores.shape[1]):
        features[column] += model.table.scores[row, column]
    for place in range(1 if row == COPY else model.table.targets.shape[1]):
        piece = source[start] if row == COPY else model.pieces[model.table.targets[row, place]]
        if piece.id == PAD:
            features[OMISSIONS] += place == 0
            break
        features[PIECES] += 1
        features[WORDS] += piece.words
        features[CHARACTERS] += piece.characters
        features[JOINS] += place == 0 and piece.joins
        numbers += piece.numbers
    return numbers


@inlined
def token_of(table: PhraseTable, row: int, place: int) -> int:
    return UNKNOWN if row == COPY else table.targets[row, place]


@inlined
def length_of(table: PhraseTable, row: int) -> int:
    """How many subwords an option writes."""
    if row == COPY:
        return 1
    length = 0
    for place in range(table.targets.shape[1]):
        length += table.targets[row, place] != PAD
    return length


@compiled
def find_options(model: Model, weights: np.ndarray, source: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """All options, and by start and length where a span's lie among them, best first.

    A subword with none of its own is copied. No new word is omitted, and no number is lost or invented.
    """
    table, features = model.table, np.zeros(len(weights))
    longest = table.sources.shape[1]
    options, count = np.empty(len(source) * longest * (MOST_TRANSLATIONS + 1), OPTION), 0
    spans = np.zeros((len(source), longest + 1, 2), np.int64)
    for start in range(len(source)):
        low, high, numbers = 0, len(table.sources), 0
        for length in range(1, min(longest, len(source) - start) + 1):
            token, first = source[start + length - 1].id, count
            numbers += source[start + length - 1].numbers
            high = _first_above(table.sources, low, high, length - 1, token)
            low = _first_above(table.sources, low, high, length - 1, token - 1)
            end = high if length == longest else _first_above(table.sources, low, high, length, PAD)
            for index in range(low, end + 1):
                row = index if index < end else COPY
                if row == COPY and (length > 1 or count > first):
                    break
                features[:] = 0
                written = add_features(model, source, start, row, features)
                if row != COPY and (written != numbers or (features[OMISSIONS] and source[start].must_stay)):
                    continue
                score = 0.0
                for column in range(FLUENCY):
                    score += weights[column] * features[column]
                estimate = score + _score_alone(model, weights, row, features[FLUENCY:])
                place, count = count, count + 1
                while place > first and options[place - 1].estimate < estimate:
                    options[place], place = options[place - 1], place - 1
                options[place].row, options[place].score, options[place].estimate = row, score, estimate
            spans[start, length, 0], spans[start, length, 1] = first, count
    return options, spans


@inlined
def _first_above(phrases: np.ndarray, low: int, high: int, column: int, token: int) -> int:
    while low < high:
        middle = (low + high) // 2
        if phrases[middle, column] <= token:
            low = middle + 1
        else:
            high = middle
    return low


@inlined
def _score_alone(model: Model, weights: np.ndarray, row: int, features: np.ndarray) -> float:
    """What the features that depend on context make of a phrase that has none."""
    state, own_state, word = np.int64(ROOT), np.int64(ROOT), np.int64(ANY_WORD)
    return follow(model, weights, row, state, own_state, word, False, features)[0]


@inlined
def follow(
    model: Model,
    weights: np.ndarray,
    row: int,
    state: int,
    own_state: int,
    word: int,
    is_last: bool,
    features: np.ndarray,
) -> tuple[float, int, int, int]:
    """Add an option's features from FLUENCY on, after these states. Gives their score and the new states."""
    length = length_of(model.table, row)
    for place in range(length + is_last):
        token = token_of(model.table, row, place) if place < length else BOUNDARY
        log_prob, state = predict(model.language, state, token)
        features[0] += log_prob
        if weights[OWN_FLUENCY]:
            log_prob, own_state = predict(model.own_language, own_state, token)
            features[OWN_FLUENCY - FLUENCY] += log_prob
        if len(model.words.counts):
            role = COPIED if token == UNKNOWN else model.pieces[token].role
            word = write(model.words, word, token, role, features[OF_WORDS - FLUENCY :])
    score = 0.0
    for column in range(len(features)):
        score += weights[FLUENCY + column] * features[column]
    return score, state, own_state, word
