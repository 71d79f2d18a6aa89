"""The target language's known words, as a tree of subwords that the search walks as it writes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hf_bantu.models.statistical.compiling import inlined
from hf_bantu.models.statistical.ngrams import ABSENT, ROOT, Sentences, Tree, child, ngram_rows

# What a piece does to the word that is being written.
ENDS, BEGINS, CONTINUES, COPIED = range(4)
# The states beside the tree's rows: inside a word that is not known, after a copied one, and out of context.
NEW_WORD, AFTER_COPY, ANY_WORD = ABSENT, -2, -3
UNKNOWN_WORDS, SCRAPS, COMPOUNDS, UNKNOWN_PIECES, FREQUENCY = range(5)
SHORTEST_COMPOUNDED = 6  # letters; a shorter word is also the start of many others


class Words(NamedTuple):
    tree: Tree
    counts: np.ndarray  # of the word that ends at each row
    letters: np.ndarray  # in that word


def role_of(piece: str) -> int:
    return CONTINUES if piece[:1].isalpha() else BEGINS if piece[1:2].isalpha() and piece[0] == " " else ENDS


def known_words(words: Sentences, counts: np.ndarray, pieces: Sequence[str]) -> Words:
    """From each distinct word's subwords, and how often it occurs."""
    keys, ending_at = [], np.zeros(len(words.ids), np.int32)
    for new, at, rows in ngram_rows(words, len(pieces), words.lengths.max(initial=1), from_starts=True):
        keys.append(new)
        ending_at[at] = rows
    tree = Tree.of(np.concatenate(keys), len(pieces))
    times, letters = np.zeros((2, len(tree.keys)), np.int32)
    running = np.append(0, np.array([len(piece.strip()) for piece in pieces])[words.ids].cumsum())
    last = ending_at[words.starts[1:] - 1]
    times[last], letters[last] = counts, np.diff(running[words.starts])
    return Words(tree, times, letters)


@inlined
def write(words: Words, state: int, token: int, role: int, features: np.ndarray) -> int:
    """The state after one more piece. A word counts as unknown as soon as no known one begins as it does."""
    if role == CONTINUES and state != ROOT and state != AFTER_COPY:
        if state < ROOT:
            features[UNKNOWN_PIECES] += state == NEW_WORD
            return state
        row = child(words.tree, state, token)
        if row == ABSENT:
            features[UNKNOWN_WORDS] += 1
            features[COMPOUNDS] += words.letters[state] >= SHORTEST_COMPOUNDED
        return row
    if state > ROOT and words.counts[state]:
        features[FREQUENCY] += np.log(words.counts[state])
    elif state > ROOT:  # only the start of a word
        features[UNKNOWN_WORDS] += 1
        features[SCRAPS] += 1
    features[SCRAPS] += role == CONTINUES and state == AFTER_COPY  # the end of a word, with no start
    return ROOT if role == ENDS else AFTER_COPY if role == COPIED else 1 + token
