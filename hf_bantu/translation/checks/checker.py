"""All the checks of one direction, and how soon to look at a sentence."""

import math
from collections.abc import Iterator
from dataclasses import replace

from hf_bantu.languages import Direction
from hf_bantu.translation.checks.doubts import stretch
from hf_bantu.translation.checks.evidence import Evidence
from hf_bantu.translation.checks.negation import negation_faults
from hf_bantu.translation.checks.omissions import Coverage
from hf_bantu.translation.checks.quality import signs_of
from hf_bantu.translation.checks.words import is_content_word, words_of
from hf_bantu.translation.drafts import Doubt, Sentence

# For a model with no dev set to give them:
STRETCHES = -math.log(1.5), math.log(1.5)
UNCERTAINTY_WEIGHT = 4.0  # beside that of the length
LONGEST = 3_000  # characters of a sentence whose words are matched, which takes quadratic time
MOST_NAMED = 5  # of a sentence's unknown words


class Checker:
    def __init__(self, evidence: Evidence, direction: Direction) -> None:
        self.direction = direction
        others = [language for language in direction if language != "en"]
        self.known, self._known_in_target = map(evidence.known_words.get, direction)
        self.copies_unseen = evidence.from_scratch
        self.unknown_shares = evidence.unknown_shares.get(str(direction))
        self._negations = evidence.negations if set(others) <= evidence.negations.keys() else None
        self._number_words = evidence.number_words.get(others[0]) if len(others) == 1 else None
        self._omissions = evidence.omissions.get(str(direction))
        self._quality = evidence.qualities.get(str(direction))

    @property
    def checks(self) -> dict[str, bool]:
        """Each in a reviewer's words, and whether it runs."""
        return {
            "Digits, units, references and markup": True,
            "Glossary terms, loops, language and length": True,
            "Negations": self._negations is not None,
            "Number words and fractions": self._number_words is not None,
            "Words left out": self._omissions is not None,
            "Order by estimated quality": self._quality is not None,
        }

    def checked(self, sentence: Sentence, uncertainty: float = 0.0) -> Sentence:
        """With the doubts about its meaning and its quality, the faults first, and with its risk."""
        if sentence.approved:
            return _ranked(sentence, [], 0.0)
        sentence, coverage = self._counted(sentence), self._coverage(sentence)
        doubts = list(self._of_meaning(sentence.source, sentence.text, coverage))
        longer = stretch(sentence.source, sentence.text)
        least, most = self._quality.stretches if self._quality else STRETCHES
        if not least <= longer <= most:
            doubts.append(
                Doubt("length", f"It is much {'longer' if longer > most else 'shorter'} than usual.")
            )
        if self._quality:
            estimate = self._quality.estimate(self._signs(sentence, coverage))
            is_doubted, roughness = estimate < self._quality.threshold, math.exp(-estimate / 100)
        else:
            is_doubted, roughness = uncertainty > 1, abs(longer) + UNCERTAINTY_WEIGHT * max(0, uncertainty)
        if is_doubted:
            unseen = list(dict.fromkeys(filter(is_content_word, sentence.unknown_words)))[:MOST_NAMED]
            hint = f" Its training text lacks: {', '.join(unseen)}" if unseen else ""
            doubts.append(Doubt("confidence", f"The model is unsure of it.{hint}"))
        return _ranked(sentence, doubts, roughness)

    def signs(self, sentence: Sentence) -> list[float]:
        """What its quality is estimated from."""
        return self._signs(self._counted(sentence), self._coverage(sentence))

    def _signs(self, sentence: Sentence, coverage: Coverage | None) -> list[float]:
        words = words_of(sentence.text)
        unknown = self._known_in_target.unknown(words) if self._known_in_target else []
        return signs_of(sentence, coverage, len(unknown) / max(1, len(words)))

    def _counted(self, sentence: Sentence) -> Sentence:
        words = words_of(sentence.source)
        unknown = self.known.unknown(words) if self.known else []
        return replace(sentence, words=len(words), unknown_words=tuple(unknown))

    def _coverage(self, sentence: Sentence) -> Coverage | None:
        if not self._omissions or max(len(sentence.source), len(sentence.text)) > LONGEST:
            return None
        return self._omissions.coverage(sentence.source, sentence.text)

    def _of_meaning(self, source: str, translation: str, coverage: Coverage | None) -> Iterator[Doubt]:
        if source == translation:  # which has a fault of its own
            return
        if self._negations is not None:
            yield from negation_faults(source, translation, self.direction, self._negations)
        if self._number_words:
            from_english = self.direction.source == "en"
            english, other = (source, translation) if from_english else (translation, source)
            yield from self._number_words.doubts(english, other, from_english=from_english)
        if self._omissions and coverage:
            yield from self._omissions.faults(coverage)


def _ranked(sentence: Sentence, further: list[Doubt], roughness: float) -> Sentence:
    """The risk is 2 for a fault or 1 for another doubt, and less than 1 more for its roughness."""
    doubts = sorted((*sentence.doubts, *further), key=lambda doubt: not doubt.is_fault)
    rank = 1 + doubts[0].is_fault if doubts else 0
    return replace(sentence, doubts=tuple(doubts), risk=rank + roughness / (1 + roughness))
