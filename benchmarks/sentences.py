"""Measure what is done around a model: spans, capitals, a glossary, and the order of review.

python benchmarks/sentences.py MODEL SOURCES REFERENCES [--only spans capitals glossary review]
"""

import argparse
import re
from collections import Counter
from pathlib import Path

import numpy as np
from datasets import Dataset
from sacrebleu import CHRF

import hf_bantu
from hf_bantu.translation.drafts import count_edits
from hf_bantu.translation.terminology.glossary import pattern

NUMBER = re.compile(r"\d+(?:[.,:]\d+)*")
FEWEST_USES, LEAST_DICE = 3, 0.6  # for a pair of words to enter the glossary
SHUFFLES = 10_000


def chrf(outputs, references, **options):
    return CHRF(**options).corpus_score(outputs, [references]).score


def spans(translator, sources, references, drafts):
    outputs = [draft.text for draft in drafts]
    wanted = [Counter(NUMBER.findall(source)) for source in sources]
    lost = [
        numbers - Counter(NUMBER.findall(output)) for numbers, output in zip(wanted, outputs, strict=True)
    ]
    scores = hf_bantu.score(outputs, references)
    print(f"BLEU {scores['bleu']:.2f}, chrF {scores['chrf']:.2f}, {count_edits(drafts)}")
    print(f"Numbers lost: {sum(map(Counter.total, lost))} of {sum(map(Counter.total, wanted))}")


def capitals(translator, sources, references, drafts):
    titles = [re.sub(r"(?<![\w'])[a-z]", lambda letter: letter[0].upper(), source) for source in sources]
    outputs = {
        "ordinary": [draft.text for draft in drafts],
        "CAPITALS": translator.translate([source.upper() for source in sources], to="zu"),
        "Title Case": translator.translate(titles, to="zu"),
    }
    for name, lines in outputs.items():
        print(f"{name}: chrF {chrf(lines, references, lowercase=True):.2f}, ignoring case")


def draw_glossary(sources, references):
    """Each English word with the isiZulu word that most shares its sentences, by Dice's coefficient."""
    ours, theirs = (
        [set(re.findall(r"[a-z]{5,}", line.lower())) for line in side] for side in (sources, references)
    )
    our_uses, their_uses = (Counter(word for words in side for word in words) for side in (ours, theirs))
    together = Counter(
        (one, other) for left, right in zip(ours, theirs, strict=True) for one in left for other in right
    )
    ranked = sorted(
        (2 * uses / (our_uses[one] + their_uses[other]), one, other)
        for (one, other), uses in together.items()
        if uses >= FEWEST_USES
    )
    return {one: other for dice, one, other in ranked if dice >= LEAST_DICE}


def glossary(translator, sources, references, drafts):
    terms = draw_glossary(sources, references)
    table = Dataset.from_dict({"en": list(terms), "zu": list(terms.values())})
    uses = [
        (line, pattern(target, "zu"))
        for term, target in terms.items()
        for line, source in enumerate(sources)
        if pattern(term, "en").search(source)
    ]
    print(f"{len(terms)} terms, used {len(uses)} times")
    for name, version in {
        "without": drafts,
        "with": translator.using(glossary=table).draft(sources, to="zu"),
    }.items():
        outputs = [draft.text for draft in version]
        share = np.mean([bool(target.search(outputs[line])) for line, target in uses])
        flagged = sum("term" in dict(draft.doubts) for draft in version)
        print(f"{name}: {share:.1%} appear, {flagged} lines flagged, chrF {chrf(outputs, references):.2f}")


def review(translator, sources, references, drafts):
    """How many of the worst quarter of the lines, by chrF, the first quarter of the review holds."""
    quality = np.array([chrf([draft.text], [line]) for draft, line in zip(drafts, references, strict=True)])
    risks = np.array([max((sentence.risk for sentence in draft.sentences), default=0) for draft in drafts])
    quarter = len(drafts) // 4
    is_worst = quality.argsort().argsort() < quarter
    found = is_worst[(-risks).argsort()[:quarter]].mean()
    random = np.random.default_rng(0)
    by_chance = np.array([random.permutation(is_worst)[:quarter].mean() for _ in range(SHUFFLES)])
    p = (1 + (by_chance >= found).sum()) / (1 + SHUFFLES)
    flagged = np.mean([bool(draft.doubts) for draft in drafts])
    print(f"The first quarter holds {found:.0%} of the worst (p {p:.4f}); {flagged:.0%} have a doubt")


def main():
    questions = {measure.__name__: measure for measure in (spans, capitals, glossary, review)}
    parser = argparse.ArgumentParser(description="English to isiZulu, from two aligned files.")
    parser.add_argument("model")
    parser.add_argument("sources", type=Path)
    parser.add_argument("references", type=Path)
    parser.add_argument("--only", nargs="+", choices=questions, default=list(questions))
    options = parser.parse_args()
    sources, references = (
        path.read_text("utf-8").splitlines() for path in (options.sources, options.references)
    )
    translator = hf_bantu.load(options.model)
    drafts = translator.draft(sources, to="zu")
    for name in options.only:
        questions[name](translator, sources, references, drafts)


if __name__ == "__main__":
    main()
