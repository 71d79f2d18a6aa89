"""Measure the reviewer's checks on a run's held-out text, which a script damages.

python benchmarks/checks.py RUN [--split dev]

The evidence is learnt again from the text that the run kept. One of its first two languages must be English.
"""

import argparse
import re
import time
from collections import Counter
from pathlib import Path
from random import Random

import numpy as np
from sacrebleu import CHRF

import hf_bantu
from hf_bantu.languages import Direction
from hf_bantu.loading import open_model
from hf_bantu.runner.kept import kept_corpus
from hf_bantu.translation.checks.english import FUNCTION_WORDS, NEGATION, NUMBER_WORD
from hf_bantu.translation.checks.evidence import Evidence
from hf_bantu.translation.drafts import Sentence
from hf_bantu.translation.learning import learn_evidence

AUXILIARY = re.compile(r"\b(?:is|are|was|were|has|have|had|can|could|may|might|must|should|will|would)\b")
POSITIVE = {"cannot": "can", "can't": "can", "won't": "will", "without": "with", "none": "some"}
POSITIVE |= {"nothing": "something", "nobody": "somebody", "neither": "either", "nor": "or"}
REPEATS = 3  # of a timing, whose least counts


def without_negations(english):
    def positive(found):
        word = found[0].lower().replace("’", "'")
        return POSITIVE.get(word, word[:-3] if word.endswith("n't") else "")

    return " ".join(NEGATION.sub(positive, english).split())


def with_negation(english):
    return english if NEGATION.search(english) else AUXILIARY.sub(r"\g<0> not", english, count=1)


def with_another_number(english):
    return NUMBER_WORD.sub(lambda found: "three" if found[1].lower() == "two" else "two", english, count=1)


def without_a_word(text, random):
    words = text.split()
    places = [
        place
        for place, word in enumerate(words)
        if len(word) >= 5 and word.isalpha() and word.lower() not in FUNCTION_WORDS
    ]
    if places:
        del words[random.choice(places)]
    return " ".join(words)


def show(name, found):
    print(f"{name}: {np.mean(found):.1%} ({sum(found)} of {len(found)})")


def damage(checker, pairs, drafts):
    def faults(source, translation):
        return {
            doubt.kind for doubt in checker.checked(Sentence(source, translation)).doubts if doubt.is_fault
        }

    def caught(kind, pairs, side, change):
        changed = [(change(source), text) if side == 0 else (source, change(text)) for source, text in pairs]
        return [kind in faults(*new) for old, new in zip(pairs, changed, strict=True) if new != old]

    english, random = checker.direction.index("en"), Random(0)
    negative = [pair for pair in pairs if NEGATION.search(pair[english])]
    removed = caught("negation", negative, english, without_negations)
    added = caught("negation", pairs, english, with_negation)
    show("Negations removed from the English, caught", removed)
    show("Negations added to the English, caught", added)
    show("Number words changed in the English, caught", caught("number", pairs, english, with_another_number))
    drafted = [(source, draft.text) for (source, _), draft in zip(pairs, drafts, strict=True)]
    for name, texts in ("references", pairs), ("drafts", drafted):
        found = caught("omission", texts, 1, lambda text: without_a_word(text, random))
        show(f"Content words removed from the {name}, caught", found)
    found = [faults(*pair) for pair in pairs]
    show("Untouched references flagged as faulty", [bool(kinds) for kinds in found])
    print(" ", dict(Counter(kind for kinds in found for kind in kinds)))


def review(name, drafts, references):
    scores = hf_bantu.score([draft.text for draft in drafts], references)
    print(f"{name}: BLEU {scores['bleu']:.2f}, chrF {scores['chrf']:.2f}")
    show("  Drafts with a fault", [any(doubt.is_fault for doubt in draft.doubts) for draft in drafts])
    show("  Drafts with any flag", [bool(draft.doubts) for draft in drafts])
    print("   ", dict(Counter(kind for draft in drafts for kind in dict(draft.doubts))))
    chrf, quarter = CHRF(), len(drafts) // 4
    pairs = zip(drafts, references, strict=True)
    worst = np.argsort([chrf.sentence_score(draft.text, [text]).score for draft, text in pairs])[:quarter]
    for order, key in (
        ("the sheet's first quarter", float),
        ("that of the estimate alone", lambda risk: risk % 1),
    ):
        risks = [max((key(sentence.risk) for sentence in draft.sentences), default=0) for draft in drafts]
        show(f"  The worst quarter found in {order}", np.isin(worst, np.argsort(risks)[-quarter:]).tolist())


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("run", type=Path)
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    arguments = parser.parse_args()

    model, corpus = open_model(arguments.run), kept_corpus(arguments.run)
    direction = Direction.parse(model.directions[0])
    rows = corpus.pairs(arguments.split, direction).to_dict()
    sources, references = rows["source"], rows["target"]

    def draft(evidence):
        # As if just read, so that nothing is cached.
        translator = model.checking(Evidence.model_validate(evidence.model_dump()))
        started = time.process_time()
        return translator.draft(
            sources, to=direction.target, source=direction.source
        ), time.process_time() - started

    plain, _ = draft(Evidence())
    started = time.process_time()
    evidence = learn_evidence(corpus, model, from_scratch=True)
    print(
        f"{direction}: learnt from {corpus.sizes('train')[direction]:,} pairs, with dev's drafts, in ", end=""
    )
    print(f"{time.process_time() - started:.1f} CPU seconds")
    drafts, _ = draft(evidence)
    damage(model.checking(evidence).checker(direction), list(zip(sources, references, strict=True)), drafts)
    review("Without evidence", plain, references)
    review("With it", drafts, references)
    without, with_it = np.min([[draft(Evidence())[1], draft(evidence)[1]] for _ in range(REPEATS)], axis=0)
    print(
        f"CPU time that the evidence adds to drafting: {with_it / without - 1:.0%} of {without:.1f} seconds"
    )


if __name__ == "__main__":
    main()
