import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sacrebleu import BLEU, CHRF
from sacrebleu.significance import PairedTest
from scipy.stats import ttest_ind

from hf_bantu.evaluation.fingerprints import Fingerprints
from hf_bantu.evaluation.measuring import score_translations
from hf_bantu.evaluation.testset import TestSet
from hf_bantu.languages import Direction
from hf_bantu.scoring.counts import corpus_score, count
from hf_bantu.scoring.significance import Resampled, estimate, holm, independent_groups, resample

METRICS = {"bleu": BLEU(), "bleu_lower": BLEU(lowercase=True), "chrf": CHRF(), "chrf++": CHRF(word_order=2)}
LINES = st.lists(st.sampled_from(["a", "A", "ba", "ngi", "Ngiya", ",", "é."]), max_size=7).map(" ".join)


@settings(max_examples=60)
@given(st.lists(st.tuples(LINES, LINES, LINES, LINES), min_size=1, max_size=4), st.integers(1, 3))
def test_scores_from_counts_are_sacrebleus(rows, sets):
    translations, *references = list(map(list, zip(*rows, strict=True)))[: 1 + sets]
    counts = count(translations, references, lower_cased=True)
    for name, metric in METRICS.items():
        expected = metric.corpus_score(translations, references).score
        assert corpus_score(counts, name) == pytest.approx(expected, abs=1e-9)


def test_rows_that_share_a_source_or_a_reference_are_one_group():
    sources, references = ["a", "b", "a", "c", "", ""], ["1", "2", "3", "3", "4", "5"]
    assert independent_groups(sources, references).tolist() == [0, 1, 0, 0, 2, 3]


def test_repeating_a_test_set_does_not_narrow_its_interval():
    references = [f"inja {number} ilala phansi manje" for number in range(40)]
    translations = [" ".join(line.split()[: 2 + row % 4]) for row, line in enumerate(references)]

    def interval(times):
        test = TestSet(Direction("en", "zu"), references * times, [references * times])
        return score_translations(test, translations * times, Fingerprints.of([])).intervals["chrf"]

    low, high = interval(1)
    assert high - low > 5 and interval(9) == pytest.approx([low, high])


def test_a_missing_translation_is_refused():
    with pytest.raises(ValueError, match="1 translations for 2"):
        count(["a"], [["a", "b"]])


def test_one_seed_agrees_with_sacrebleus_paired_bootstrap():
    chance = random.Random(0)
    words = ["".join(chance.choices("abdeghiklmnosuwz", k=4)) for _ in range(300)]
    references = [" ".join(chance.choices(words, k=chance.randint(5, 12))) for _ in range(200)]
    systems = {
        str(kept): [
            " ".join(word if chance.random() < kept else chance.choice(words) for word in line.split())
            for line in references
        ]
        for kept in (0.6, 0.61, 0.63, 0.65, 0.75)
    }
    metrics = {"bleu": BLEU(references=[references]), "chrf": CHRF(references=[references])}
    _, theirs = PairedTest(list(systems.items()), metrics, None, test_type="bs", n_samples=1000)()
    counts = [count(lines, [references])[None] for lines in systems.values()]
    close_calls = 0
    for metric, results in (("bleu", theirs["BLEU"]), ("chrf", theirs["chrF2"])):
        baseline, *others = (resample(each, metric, range(len(references))) for each in counts)
        for system, result in zip(others, results[1:], strict=True):
            alone = estimate(system)
            assert (alone.high - alone.low) / 2 == pytest.approx(result.ci, rel=0.12)
            # sacrebleu counts one tail, and bends it where resamples change the difference's sign.
            if (p := estimate(system, baseline).p) < 0.2:
                assert p / 2 == pytest.approx(result.p_value, abs=0.02)
                close_calls += p > 0.005
            else:
                assert result.p_value > 0.05
    assert close_calls


def simulated(chance, seeds, *, seed_noise, taste, difficulty, lead=0.0):
    """BLEU's counts for a system whose seeds differ in skill, and which has sentences that suit it."""
    sentences = len(difficulty)
    skill = lead + difficulty + chance.normal(0, taste, sentences) + chance.normal(0, seed_noise, (seeds, 1))
    given = np.broadcast_to([12, 11, 10, 9], (seeds, sentences, 4))
    right = chance.binomial(given, (1 / (1 + np.exp(-skill)))[..., None] ** np.arange(1, 5))
    return resample(
        np.concatenate([given[..., :1], given[..., :1], right, given], axis=-1), "bleu", range(sentences)
    )


def share_that_differ(seeds, trials, lead=0.0, **noise):
    chance, found = np.random.default_rng(seeds), 0
    for _ in range(trials):
        difficulty = chance.normal(0, 0.5, 100)
        first, second = (simulated(chance, seeds, difficulty=difficulty, lead=x, **noise) for x in (lead, 0))
        found += estimate(first, second).p < 0.05
    return found / trials


NOISES = [
    {"seed_noise": 0.2, "taste": 0},
    {"seed_noise": 0, "taste": 0.5},
    {"seed_noise": 0.08, "taste": 0.4},
]


@pytest.mark.parametrize("seeds", [2, 3, 10])
def test_equal_systems_differ_about_one_time_in_twenty(seeds):
    shares = [share_that_differ(seeds, 200, **noise) for noise in NOISES]
    assert max(shares) <= 0.09 and 0.025 <= np.mean(shares) <= 0.07, shares


def test_a_real_lead_is_found():
    assert share_that_differ(3, 30, lead=0.5, seed_noise=0.08, taste=0.4) > 0.9


def test_without_sentence_noise_it_is_welchs_test():
    scores = np.array([4.0, 4.6, 5.5]), np.array([3.0, 3.1, 3.5, 2.9])
    ours = estimate(*(Resampled(each, np.tile(each[:, None], 10), 500) for each in scores))
    welch = ttest_ind(*scores, equal_var=False)
    assert (ours.p, ours.low, ours.high) == pytest.approx((welch.pvalue, *welch.confidence_interval()))


def test_a_seeds_luck_with_sentences_counts_once():
    """Seeds that share nothing: the seeds' spread is the whole uncertainty."""
    chance = np.random.default_rng(0)
    scores = chance.normal(0, 1, 10)
    found = estimate(Resampled(scores, scores[:, None] + chance.normal(0, 1, (10, 5000)), 500))
    assert found.high - found.value == pytest.approx(2.262 * scores.std(ddof=1) / 10**0.5, rel=0.05)


def test_a_system_never_differs_from_itself_and_one_sentence_shows_nothing():
    system = resample(count(["za zi zu zo", "ze ze"], [["za zi zu zo", "ze zi zo za"]])[None], "chrf", [0, 1])
    assert estimate(system, system).p == 1
    good, bad = (resample(count([line], [["za"]])[None], "chrf", [0]) for line in ("za", "b"))
    assert (estimate(good, bad).p, estimate(good, bad).low) == (1, None)


def test_holm_on_a_worked_example():
    assert holm([0.01, 0.04, 0.03, 0.005, 0.9]) == pytest.approx([0.04, 0.09, 0.09, 0.025, 0.9])
    assert holm([0.6, 0.7]) == [1, 1]
    assert holm([]) == []
