"""How much of a model's output is in another language than the one asked for."""

from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from hf_bantu.languages.codes import Direction, are_close, language_code, language_name

if TYPE_CHECKING:
    import numpy as np
    from py3langid.langid import LanguageIdentifier

# py3langid adds up overlapping n-grams as if they were independent, so its scores are too sure.
TEMPERATURE = 3.0  # chosen on FLORES dev and on Bible verses
_LABELS = {"ki": "kik"}


class OffTarget(NamedTuple):
    rate: float | None  # from 0 to 1
    reason: str | None = None  # why there is no rate


@cache
def _identifier() -> "LanguageIdentifier":
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE)


def _label(code: str) -> str:
    return _LABELS.get(code, code)


def off_target(lines: Iterable[str], direction: Direction, others: Iterable[str] = ()) -> OffTarget:
    """The share of lines not in the target language; `others` are the model's other languages."""
    lines = list(lines)
    if not lines:
        return OffTarget(None, "there is no text to judge")
    target = language_code(direction.target)
    labels = _identifier().labels
    if _label(target) not in labels:
        return OffTarget(None, f"the language identifier does not know {language_name(target)}")
    for other in map(language_code, (direction.source, *others)):
        if _label(other) not in labels and are_close(other, target):
            names = f"{language_name(other)} from {language_name(target)}"
            return OffTarget(None, f"the language identifier cannot tell {names}")

    worded = [line for line in lines if any(map(str.isalpha, line))]
    on_target = int((_languages_of(worded) == labels.index(_label(target))).sum()) if worded else 0
    return OffTarget(1 - on_target / len(lines))


def _languages_of(lines: list[str]) -> "np.ndarray":
    """Each line's likeliest language, as an index into the identifier's labels.

    Many a sentence is as good isiZulu as isiXhosa. The rest of the text decides those: the share of
    each language is fitted to all the lines by expectation-maximisation, and serves as the prior.
    """
    import numpy as np

    identifier = _identifier()
    labels = identifier.labels
    ranks = (dict(identifier.rank(line)) for line in lines)
    scores = np.array([[rank[label] for label in labels] for rank in ranks])  # (lines, languages)
    likelihood = np.exp((scores - scores.max(axis=1, keepdims=True)) / TEMPERATURE)
    posterior = likelihood / likelihood.sum(axis=1, keepdims=True)
    for _ in range(30):
        posterior = likelihood * posterior.mean(axis=0)
        posterior /= posterior.sum(axis=1, keepdims=True)
    return posterior.argmax(axis=1)
