"""Which language a text is in: the off-target rate, and doubts about single lines."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from hf_bantu.languages.codes import Direction, are_close, language_code, language_name

if TYPE_CHECKING:
    import numpy as np

LINES_AT_ONCE = 4096
# For a single line to be called wrong. Shorter text is mostly names and loan words to an identifier.
LEAST_LETTERS, LEAST_LEAD = 20, 3.0


class OffTarget(NamedTuple):
    rate: float | None  # from 0 to 1
    reason: str | None = None  # why there is no rate


class Guess(NamedTuple):
    language: str  # the line's likeliest
    lead: float  # in log likelihood, over the best of those that were expected


def off_target(lines: Iterable[str], direction: Direction, others: Iterable[str] = ()) -> OffTarget:
    """The share of lines not in the target language; `others` are the model's other languages."""
    lines = list(lines)
    if not lines:
        return OffTarget(None, "there is no text to judge")
    if reason := _why_blind(direction, others):
        return OffTarget(None, reason)
    target = language_code(direction.target)
    worded = [line for line in lines if any(map(str.isalpha, line))]
    return OffTarget(1 - count_languages(worded, expected=target)[target] / len(lines))


def in_wrong_language(lines: Sequence[str], direction: Direction, others: Iterable[str] = ()) -> list[bool]:
    """For each line by itself: whether it is clearly not in the target language. False if none can tell."""
    if _why_blind(direction, others):
        return [False] * len(lines)
    return [
        guess.lead > LEAST_LEAD and sum(map(str.isalpha, line)) >= LEAST_LETTERS
        for line, guess in zip(lines, best_guesses(lines, [language_code(direction.target)]), strict=True)
    ]


def known_languages() -> list[str]:
    from hf_bantu.languages import likelihoods  # numpy, scipy and the model take most of a second

    return likelihoods.languages()


def best_guesses(lines: Sequence[str], expected: Sequence[str]) -> Iterator[Guess]:
    """Each line's likeliest language. The identifier must know one of the expected languages."""
    languages = known_languages()
    is_expected = [code in expected for code in languages]
    for scores in _scores(lines):
        leads = scores.max(axis=1) - scores[:, is_expected].max(axis=1)
        for best, lead in zip(scores.argmax(axis=1).tolist(), leads.tolist(), strict=True):
            yield Guess(languages[best], lead)


def count_languages(lines: Sequence[str], *, expected: str) -> Counter[str]:
    """How many lines of one text are in each language. A tie goes to the expected one.

    Many a sentence is as good isiZulu as isiXhosa. The rest of the text decides those: the share of
    each language is fitted to all the lines by expectation-maximisation, and serves as the prior.
    """
    import numpy as np

    if not lines:
        return Counter()
    languages = known_languages()
    scores = np.concatenate(list(_scores(lines))).astype(float)  # [lines, languages]
    likelihood = np.exp(scores - scores.max(axis=1, keepdims=True))
    shares = np.array([1.01 if code == expected else 1.0 for code in languages])
    for _ in range(30):
        posterior = likelihood * shares
        posterior /= posterior.sum(axis=1, keepdims=True)
        shares = posterior.mean(axis=0)
    return Counter(languages[best] for best in posterior.argmax(axis=1))


def _scores(lines: Sequence[str]) -> Iterator["np.ndarray"]:
    from hf_bantu.languages.likelihoods import log_likelihoods

    for start in range(0, len(lines), LINES_AT_ONCE):
        yield log_likelihoods(lines[start : start + LINES_AT_ONCE])


def _why_blind(direction: Direction, others: Iterable[str]) -> str | None:
    target, known = language_code(direction.target), known_languages()
    if target not in known:
        return f"the language identifier does not know {language_name(target)}"
    for other in map(language_code, (direction.source, *others)):
        if other not in known and are_close(other, target):
            return f"the language identifier cannot tell {language_name(other)} from {language_name(target)}"
    return None
