"""Learn the checks' evidence from a run's own text. A new language needs no code."""

from random import Random

import numpy as np
from sacrebleu import CHRF

from hf_bantu.corpus import Corpus
from hf_bantu.corpus.bitext import BACKGROUND
from hf_bantu.languages import Direction
from hf_bantu.translation.checks.doubts import stretch
from hf_bantu.translation.checks.evidence import Evidence
from hf_bantu.translation.checks.known_words import KnownWords
from hf_bantu.translation.checks.negation import learn_negation
from hf_bantu.translation.checks.number_words import learn_number_words
from hf_bantu.translation.checks.omissions import learn_omissions
from hf_bantu.translation.checks.quality import Quality, learn_quality
from hf_bantu.translation.checks.words import Pairs, words_of
from hf_bantu.translation.translator import Translator

MOST_CHARACTERS = 1_000_000  # of the training pairs that are learnt from; some 4,000 to 6,000 pairs
MOST_DEV, FEWEST_DEV = 400, 30  # pairs
# A text is far if it has more new words than this share of dev's sentences, and some more than their mean.
NEARER, LEAST_DISTANCE = 0.85, 0.05


def learn_evidence(corpus: Corpus, translator: Translator, *, from_scratch: bool) -> Evidence:
    """For each direction of the translator, which translates some of dev for it.

    `from_scratch` says that the model has seen no text but the corpus's. Unseen names are then copied.
    """
    directions = [Direction.parse(name) for name in translator.directions]
    evidence = Evidence(from_scratch=from_scratch)
    for language in dict.fromkeys(language for direction in directions for language in direction):
        if sentences := corpus.sentences(language):
            evidence.known_words[language] = KnownWords.of(sentences)
        if language != "en" and (pairs := _training_pairs(corpus, Direction("en", language))):
            dev = _dev_pairs(corpus, Direction("en", language))
            if negation := learn_negation(pairs, dev):
                evidence.negations[language] = negation
            if (number_words := learn_number_words(pairs)).cues:
                evidence.number_words[language] = number_words
    for direction in directions:
        if dev := _dev_pairs(corpus, direction):
            pairs = _training_pairs(corpus, direction)
            if pairs and (omissions := learn_omissions(pairs, dev, direction.source)):
                evidence.omissions[str(direction)] = omissions
            if known := evidence.known_words.get(direction.source):
                evidence.unknown_shares[str(direction)] = _unknown_shares(known, dev)
            if quality := _quality(translator.checking(evidence), direction, dev):
                evidence.qualities[str(direction)] = quality
    return evidence


def _training_pairs(corpus: Corpus, direction: Direction) -> Pairs:
    """A sample, in which the user's own pairs come before the background."""
    columns = corpus.pairs("train", direction).to_dict()
    rows = list(zip(columns["source"], columns["target"], columns["role"], strict=True))
    Random(0).shuffle(rows)
    rows.sort(key=lambda row: row[2] == BACKGROUND)
    sizes = np.cumsum([len(source) + len(target) for source, target, _ in rows])
    return [(source, target) for source, target, _ in rows[: np.searchsorted(sizes, MOST_CHARACTERS)]]


def _dev_pairs(corpus: Corpus, direction: Direction) -> Pairs:
    """None, if they are too few to give a threshold."""
    columns = corpus.pairs("dev", direction).to_dict()
    pairs = [
        pair for pair in zip(columns["source"], columns["target"], strict=True) if all(map(words_of, pair))
    ]
    return Random(0).sample(pairs, min(MOST_DEV, len(pairs))) if len(pairs) >= FEWEST_DEV else []


def _unknown_shares(known: KnownWords, dev: Pairs) -> tuple[float, float]:
    unknown, words = np.array(
        [(len(known.unknown(own)), len(own)) for own in (words_of(s) for s, _ in dev)]
    ).T
    usual = float(unknown.sum() / words.sum())
    return usual, max(float(np.quantile(unknown / words, NEARER)), usual + LEAST_DISTANCE)


def _quality(translator: Translator, direction: Direction, dev: Pairs) -> Quality | None:
    drafts = translator.draft([source for source, _ in dev], to=direction.target, source=direction.source)
    lines = [(draft, reference) for draft, (_, reference) in zip(drafts, dev, strict=True) if draft.sentences]
    if len(lines) < FEWEST_DEV:
        return None
    checker, chrf = translator.checker(direction), CHRF()
    return learn_quality(
        signs=[np.array([checker.signs(sentence) for sentence in draft.sentences]) for draft, _ in lines],
        sizes=[[len(sentence.source) for sentence in draft.sentences] for draft, _ in lines],
        scores=[chrf.sentence_score(draft.text, [reference]).score for draft, reference in lines],
        stretches=[stretch(*pair) for pair in dev],
    )
