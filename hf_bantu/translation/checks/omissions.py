"""Find a content word that the translation has left out.

A word whose usual translations are absent may only have been put another way. So it also counts how often
that happens to this word, and whether the translation has spare words where it belongs.
"""

import math
from bisect import bisect
from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel

from hf_bantu.translation.checks.fitting import logistic_regression
from hf_bantu.translation.checks.lexicon import Entry, learn_lexicon
from hf_bantu.translation.checks.words import STEM, Pairs, is_content_word, stem_of, words_of
from hf_bantu.translation.drafts import Doubt

FALSE_ALARMS = 0.02  # the share of dev's references that pass the threshold
DELETIONS = 3  # from each of them, to learn what an omission looks like
UNKNOWN = Entry([], 0.7)


class Coverage(NamedTuple):
    """How a translation accounts for the content words of its source."""

    missing: dict[int, tuple[str, list[float]]]  # by its place, each word without a counterpart and its signs
    share: float  # of the words, those that have one
    reliability: float  # the mean over all the words, of how seldom a found one is missed


class Omissions(BaseModel):
    """Of one direction."""

    language: str  # of the source
    lexicon: dict[str, Entry]
    length_ratio: float  # the letters of a translation, for each of its source
    weights: list[float] = []
    threshold: float = 0.0

    def coverage(self, source: str, translation: str) -> Coverage:
        words, theirs = words_of(source), words_of(translation)
        entries = {
            place: self.lexicon.get(stem_of(word, self.language), UNKNOWN)
            for place, word in enumerate(words)
            if is_content_word(word)
        }
        links, shared = _links(words, theirs, entries)
        taken, lacking = set(links.values()), [place for place in entries if place not in links]
        spare = [len(word) * (place not in taken) for place, word in enumerate(theirs)]
        letters, share = sum(map(len, words)), len(links) / len(entries) if entries else 1.0
        shortfall = (letters * self.length_ratio - sum(map(len, theirs))) / math.sqrt(letters + 10)
        all_room = math.log((sum(spare) + 5) / (sum(len(words[place]) for place in lacking) + 5))

        missing, linked = {}, [-1, *links, len(words)]
        for place in lacking:
            following = bisect(linked, place)
            before, after = linked[following - 1], linked[following]
            start, end = sorted((links.get(before, -1), links.get(after, len(theirs))))
            needed = sum(len(words[other]) for other in lacking if before < other < after)
            room = math.log((sum(spare[max(0, start - 1) : end + 2]) + 3) / (needed + 3))
            surprise, is_shared = -math.log(entries[place].miss_rate), place in shared
            signs = [surprise, is_shared, is_shared * surprise, shortfall, room, all_room, share]
            missing[place] = words[place], [1.0, *signs, math.log(len(words))]
        reliability = sum(1 - entries[place].miss_rate for place in links) / max(1, len(entries))
        return Coverage(missing, share, reliability)

    def scores(self, coverage: Coverage) -> list[tuple[float, str]]:
        return [
            (sum(map(float.__mul__, self.weights, signs)), word) for word, signs in coverage.missing.values()
        ]

    def faults(self, coverage: Coverage) -> Iterator[Doubt]:
        words = dict.fromkeys(f'"{word}"' for score, word in self.scores(coverage) if score > self.threshold)
        if words:
            yield Doubt(
                "omission", f"{', '.join(words)} {'have' if len(words) > 1 else 'has'} no counterpart."
            )


def _links(
    words: Sequence[str], theirs: Sequence[str], entries: dict[int, Entry]
) -> tuple[dict[int, int], set[int]]:
    """Each word's counterpart, by their places, and the repeated words that have none of their own."""
    links: dict[int, int] = {}
    shared = set()
    padded = [f" {word} " for word in theirs]
    whole = "".join(padded)
    for place, entry in entries.items():
        cues = [cue for cue in (words[place][:STEM], *entry.cues) if cue in whole]  # it may be copied
        found = [at for cue in cues for at, word in enumerate(padded) if cue in word]
        if found and words[place] in words[:place]:
            found = [at for at in found if at not in links.values()]
            shared.add(place)
        if len(found) == 1:
            links[place] = found[0]
        elif found:
            links[place] = min(found, key=lambda at: abs(at / len(theirs) - place / len(words)))
    return links, shared


def learn_omissions(pairs: Pairs, dev: Pairs, language: str) -> Omissions | None:
    """It learns the signs by deleting words from dev's references. None if no deletion shows."""
    stems = (
        [stem_of(word, language) for word in words_of(source) if is_content_word(word)] for source, _ in pairs
    )
    source_letters, letters = (len("".join(words_of(" ".join(side)))) for side in zip(*dev, strict=True))
    omissions = Omissions(
        language=language,
        lexicon=learn_lexicon(stems, [translation for _, translation in pairs]),
        length_ratio=letters / max(1, source_letters),
    )
    sound = [omissions.coverage(*pair) for pair in dev]
    random, omitted = Random(0), []
    for (source, reference), whole in zip(dev, sound, strict=True):
        words = words_of(reference)
        places = [place for place, word in enumerate(words) if is_content_word(word)]
        for place in random.sample(places, min(DELETIONS, len(places))):
            missing = omissions.coverage(source, " ".join(words[:place] + words[place + 1 :])).missing
            omitted += [signs for at, (_, signs) in missing.items() if at not in whole.missing]
    if not omitted:
        return None
    reworded = [signs for coverage in sound for _, signs in coverage.missing.values()]
    labels = np.repeat([0, 1], [len(reworded), len(omitted)])
    omissions.weights = logistic_regression(np.array(reworded + omitted), labels).tolist()
    highest = [max(omissions.scores(coverage), default=(0.0, ""))[0] for coverage in sound]
    omissions.threshold = float(np.quantile(highest, 1 - FALSE_ALARMS))
    return omissions
