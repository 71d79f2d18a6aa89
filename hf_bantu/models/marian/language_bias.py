"""Keep a model to one language, by a bias on its output that any library which opens the model applies.

In a direction that it never trained on, a model slips into the words that it learnt for the source language.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from hf_bantu.tokenization import Vocabulary

MOST_PENALTY = 3.0  # so that a name or a loan word can still be written


def language_bias(vocabulary: Vocabulary, texts: Mapping[str, Sequence[str]], language: str) -> np.ndarray:
    """For each token, minus the log of how much commoner it is in some other language's text."""
    counts = {
        code: np.bincount(np.concatenate(vocabulary.encode(lines)), minlength=len(vocabulary))
        for code, lines in texts.items()
    }
    once = 1 / counts[language].sum()  # a token that is rare everywhere says little
    log_probs = {code: np.log(counts / counts.sum() + once) for code, counts in counts.items()}
    penalties = np.minimum(np.max(list(log_probs.values()), axis=0) - log_probs[language], MOST_PENALTY)
    # Numbers and punctuation come from the source, however seldom the language's own text has them.
    subwords = vocabulary.decode([[token] for token in range(len(vocabulary))])
    return np.where([any(map(str.isalpha, subword)) for subword in subwords], -penalties, 0.0)
