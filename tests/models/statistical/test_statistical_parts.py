"""Each part of the statistical system, on an example small enough to work out."""

import math
from itertools import permutations, product
from random import Random

import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sacrebleu.metrics import BLEU, CHRF

from hf_bantu.models.statistical import decoder
from hf_bantu.models.statistical.alignment import align, symmetrise
from hf_bantu.models.statistical.language_model import START, estimate, predict
from hf_bantu.models.statistical.ngrams import ROOT, Sentences
from hf_bantu.models.statistical.options import (
    COPY,
    DEFAULT_WEIGHTS,
    FEATURES,
    OF_WORDS,
    Model,
    find_options,
    source_pieces,
    target_pieces,
)
from hf_bantu.models.statistical.overlap import shared_ngrams
from hf_bantu.models.statistical.phrases import build_table
from hf_bantu.models.statistical.subwords import (
    BOUNDARY,
    PAD,
    RESERVED,
    UNKNOWN,
    SourceSubwords,
    Subword,
    join,
    without_opening_capitals,
)
from hf_bantu.models.statistical.words import known_words

THE, MY, DOG, CAT = range(3, 7)
INJA, YAMI, IKATI, UMGODOYI, NA = range(3, 8)
TEXTS = [*RESERVED, " inja", " yami", " ikati", " umgodoyi", "na"]
sentences = st.lists(st.integers(3, 6), min_size=1, max_size=5)


@numba.njit
def follow(model, state, ids):
    total = 0.0
    for token in ids:
        log_prob, state = predict(model, state, token)
        total += log_prob
    return total, state


def log_prob(model, state, *ids):
    return follow(model, state, np.array(ids))[0]


def table_of(*pairs, longest=3, own=None):
    sources, targets, links = zip(*pairs, strict=True)
    sides = Sentences.of(sources), Sentences.of(targets)
    positions = [
        np.array(
            [side.starts[row] + link[end] for row, found in enumerate(links) for link in found], np.int32
        )
        for end, side in enumerate(sides)
    ]
    return build_table(*sides, tuple(positions), longest, own)


def translations(table, *phrase):
    def ids(row):
        return tuple(row[row != PAD].tolist())

    return {
        ids(target): scores for source, target, scores, _ in zip(*table, strict=True) if ids(source) == phrase
    }


def model_of(table, text, words=((INJA,), (YAMI,), (IKATI,), (UMGODOYI,))):
    language = estimate(Sentences.of(text), len(TEXTS), 2)
    known = known_words(Sentences.of(words), np.ones(len(words), int), TEXTS)
    return Model(table, language, language, known, target_pieces(TEXTS, fills_numbers=True))


def vector(weights):
    return np.array([weights.get(name, 0.0) for name in FEATURES])


def searched(model, weights, ids, beams, limit, draws=0):
    """The best score, and the features and the pieces of each translation."""
    source = source_pieces([Subword(token, " word") for token in ids])
    lattice = decoder.search(model, vector(weights), source, beams, limit)
    features, starts, pieces = decoder.paths(model, source, lattice, draws, 0)
    return lattice.hypotheses[lattice.best]["score"], features, np.split(pieces, starts[1:-1])


def test_symmetrising_grows_the_shared_links_by_neighbours_then_by_links_with_two_free_ends():
    # (1, 1) and (2, 1) touch the shared (0, 0) in turn. (4, 4) is alone, with both ends free.
    # (0, 3) is alone too, but source 0 has a link already.
    forward, backward = np.array([0, 1, -1, 0, 4, -1], np.int32), np.array([0, -1, 1, -1, -1], np.int32)
    links = symmetrise(np.array([0, 5]), np.array([0, 6]), forward, backward)
    assert sorted(zip(*links, strict=True)) == [(0, 0), (1, 1), (2, 1), (4, 4)]


def test_the_aligner_finds_a_reversal_and_follows_its_seed():
    def links(targets, seed):
        return set(zip(*align(Sentences.of(sources), Sentences.of(targets), seed), strict=True))

    random = Random(0)
    sources = [random.sample(range(3, 13), 3) for _ in range(200)]
    reversal = {(start + at, start + 2 - at) for start in range(0, 600, 3) for at in range(3)}
    assert len(links([source[::-1] for source in sources], 2**32 - 1) ^ reversal) < 30

    noise = [random.sample(range(3, 13), 5) for _ in sources]
    assert links(noise, 1) == links(noise, 1) != links(noise, 2)


def test_phrase_scores():
    table = table_of(
        ([MY, DOG], [INJA, YAMI], [(0, 1), (1, 0)]),
        ([THE, DOG], [INJA], [(1, 0)]),
        ([DOG], [UMGODOYI], [(0, 0)]),
    )

    def scores(*phrase):
        return {ids: [*np.exp(row[:4]), row[4]] for ids, row in translations(table, *phrase).items()}

    # "dog" is extracted three times, twice as "inja". So is "inja": twice for "dog", once for "the dog".
    # Counts lose 0.7. Of the links, w(inja|dog) = 2/3, w(umgodoyi|dog) = 1/3, and all others are 1.
    assert scores(DOG) == {
        (INJA,): pytest.approx([1.3 / 3, 1.3 / 3, 1, 2 / 3, 1 / 2]),
        (UMGODOYI,): pytest.approx([0.3, 0.3 / 3, 1, 1 / 3, 1]),
    }
    assert scores(THE, DOG) == {(INJA,): pytest.approx([0.3 / 3, 0.3, 1, 2 / 3, 1])}
    assert scores(MY, DOG) == {(INJA, YAMI): pytest.approx([0.3, 0.3, 1, 2 / 3, 1])}
    assert scores(THE) == {(): pytest.approx([0.3, 0.3, 1, 1, 1])}
    assert len(table.sources) == 6  # with my: yami
    assert scores(DOG, THE) == {}  # no phrase runs from one sentence into the next


@given(st.sets(st.tuples(st.integers(0, 3), st.integers(0, 3))))
def test_the_phrases_are_those_that_no_link_leaves(links):
    ids = [3, 4, 5, 6]
    table = table_of((ids, ids, sorted(links)))
    spans = [range(start, end) for start in range(4) for end in range(start + 1, min(4, start + 3) + 1)]
    for source in spans:
        is_linked = any(i in source for i, _ in links)
        expected = [
            tuple(ids[j] for j in target)
            for target in spans
            if is_linked and all((i in source) == (j in target) for i, j in links)
        ]
        if len(source) == 1 and not is_linked:
            expected = [()]
        assert sorted(translations(table, *(ids[i] for i in source))) == expected


def test_kneser_ney_probabilities():
    a, b = 3, 4
    model = estimate(Sentences.of([[a, b], [a, b], [b]]), vocabulary=5, order=2)

    def probability(state, *ids):
        return math.exp(log_prob(model, state, *ids))

    # The discounts are 0.5, 1 and 1.5. One subword precedes a, two precede b and one the end: 4 in all.
    # Discounting frees 2 of the 4, for the five ids to share.
    alone = {a: 0.5 / 4 + 0.1, b: 1 / 4 + 0.1, BOUNDARY: 0.5 / 4 + 0.1, UNKNOWN: 0.1}
    assert {each: probability(ROOT, each) for each in alone} == pytest.approx(alone)
    # After the start come a twice and b once; after a, b twice; after b, the end thrice. Each frees half.
    expected = (1 / 3 + alone[a] / 2) * (1 / 2 + alone[b] / 2) * (1.5 / 3 + alone[BOUNDARY] / 2)
    assert probability(START, a, b, BOUNDARY) == pytest.approx(expected)
    assert probability(START, UNKNOWN) == pytest.approx(alone[UNKNOWN] / 2)


@given(st.lists(sentences, min_size=1, max_size=30), sentences, st.integers(2, 6))
def test_the_language_model_sums_to_one_after_any_context(text, context, order):
    model = estimate(Sentences.of(text), vocabulary=8, order=order)
    _, state = follow(model, START, np.array(context))
    assert sum(math.exp(log_prob(model, state, each)) for each in range(8)) == pytest.approx(1, abs=1e-5)


def possessive_model():
    """Single words, and a language model that has seen the possessive only after its noun."""
    words = [(MY, YAMI), (DOG, INJA), (DOG, UMGODOYI), (CAT, IKATI)]
    return model_of(
        table_of(*(([source], [target], [(0, 0)]) for source, target in words)), [[INJA, YAMI]] * 3
    )


@pytest.mark.parametrize(
    ("limit", "distortion", "expected"),
    [(2, -1, [INJA, YAMI]), (2, -2, [YAMI, INJA]), (1, -1, [YAMI, INJA]), (0, -1, [YAMI, INJA])],
)
def test_the_decoder_reorders_if_it_may_and_the_language_model_pays_for_the_jumps(
    limit, distortion, expected
):
    # Each of the three seen has 0.5/3 + 0.5/8 alone; half of that after the wrong subword; and 0.5 more
    # after the right one. So the swap gains 3 log(0.615 / 0.115) = 5.04, for jumps of 1 and 2.
    wrong = (0.5 / 3 + 0.5 / 8) / 2
    weights = {"language_model": 1.0, "distortion": distortion}
    score, _, (pieces,) = searched(possessive_model(), weights, [MY, DOG], 4, limit)
    assert pieces[:, 0].tolist() == expected
    swapped = 3 * math.log(wrong + 0.5) + 3 * distortion
    assert score == pytest.approx(swapped if expected == [INJA, YAMI] else 3 * math.log(wrong))


@given(st.lists(st.sampled_from([MY, DOG, CAT, UNKNOWN]), min_size=1, max_size=4))
def test_a_wide_beam_finds_what_trying_everything_finds(ids):
    model, weights = possessive_model(), {**DEFAULT_WEIGHTS, "own_language_model": 0, "orientation": 0}
    options, spans = find_options(model, vector(weights), source_pieces([Subword(n, " word") for n in ids]))
    choices = [options[slice(*spans[start, 1])] for start in range(len(ids))]

    def score(order, chosen):
        target = [UNKNOWN if row == COPY else model.table.targets[row, 0] for row, _, _ in chosen]
        jumps = sum(abs(start - before - 1) for before, start in zip((-1, *order), order, strict=False))
        fluency = log_prob(model.language, START, *target, BOUNDARY)
        weighed = weights["language_model"] * fluency + weights["distortion"] * jumps
        return sum(option["score"] for option in chosen) + weighed

    best = max(
        score(order, chosen)
        for order in permutations(range(len(ids)))
        for chosen in product(*(choices[start] for start in order))
    )
    found, features, _ = searched(model, weights, ids, 200, 4)
    assert (found, features[0] @ vector(weights)) == pytest.approx((best, best))


@given(sentences, st.integers(0, 4), st.integers(1, 3))
def test_every_translation_covers_each_subword_once(ids, limit, beams):
    eager_to_jump = {**DEFAULT_WEIGHTS, "distortion": 1.0}
    for pieces in searched(possessive_model(), eager_to_jump, ids, beams, limit, draws=5)[2]:
        assert sorted(at for _, start, end in pieces for at in range(start, end)) == list(range(len(ids)))


def test_a_phrase_that_was_seen_out_of_order_is_put_out_of_order():
    table = table_of(*[([MY, DOG], [INJA, YAMI], [(0, 1), (1, 0)])] * 2, longest=1)
    # Each was seen twice with a jump that is usual one time in five, and counts are smoothed by two.
    assert np.exp(table.orders) == pytest.approx(np.array([[0.5, 3, 0.5], [0.5, 0.5, 3]]))
    score, _, (pieces,) = searched(model_of(table, [[INJA]]), {"orientation": 1}, [MY, DOG], 4, 2)
    assert (pieces[:, 0].tolist(), score) == ([INJA, YAMI], pytest.approx(2 * math.log(3)))


def test_a_subword_is_omitted_only_if_its_word_was_seen():
    model = model_of(table_of(([THE, DOG], [INJA], [(1, 0)])), [[INJA]])
    source = source_pieces([Subword(THE, " the"), Subword(THE, " the", opens_new_word=True)])
    options, spans = find_options(model, vector(DEFAULT_WEIGHTS), source)
    (seen,), (new,) = (options[slice(*spans[start, 1])]["row"] for start in (0, 1))
    assert (model.table.targets[seen].any(), new) == (False, COPY)


@pytest.mark.parametrize(
    ("ids", "counts"),  # unknown words, scraps, compounds and pieces beyond the known
    [
        ([DOG, THE], [0, 0, 0, 0]),  # injana
        ([DOG], [1, 1, 0, 0]),  # inja only begins it
        ([MY, THE], [1, 0, 0, 0]),
        ([CAT, THE, THE], [1, 0, 1, 1]),
        ([UNKNOWN, THE], [1, 2, 0, 0]),
    ],
)
def test_words_that_the_text_never_had_are_counted(ids, counts):
    words = [(THE, NA), (DOG, INJA), (MY, YAMI), (CAT, UMGODOYI)]
    table = table_of(*(([source], [target], [(0, 0)]) for source, target in words))
    model = model_of(table, [[INJA]], words=[(INJA, NA), (YAMI,), (UMGODOYI,)])
    assert searched(model, {}, ids, 1, 0)[1][0, OF_WORDS : OF_WORDS + 4].tolist() == counts


def test_tuning_counts_the_ngrams_that_sacrebleu_does():
    translation, reference = "inja yami, inja yakho idla kahle.", "inja yami idla, inja yakho ilala."
    matches, written, wanted = shared_ngrams([translation], reference)[0].tolist()
    bleu = BLEU(effective_order=True).sentence_score(translation, [reference])
    assert (matches[:4], written[:4]) == (bleu.counts, bleu.totals)
    precision, recall = (np.mean(np.divide(matches[4:], total[4:])) for total in (written, wanted))
    chrf = CHRF().sentence_score(translation, [reference]).score
    assert 500 * precision * recall / (4 * precision + recall) == pytest.approx(chrf)


@pytest.mark.parametrize(
    ("text", "copied"),
    [
        ("Talked", []),
        ("we met Talked", [" met Talked"]),
        ("walking 3.14 walked 12th", [" 12th"]),
        ("walking kedwagn", [" kedwagn"]),
        ("we https://example.org/a?b=1 नमस्ते 🙂 walked", [" https://example.org/a?b=1 नमस्ते 🙂"]),
    ],
)
def test_new_words_are_split_if_their_parts_are_familiar_and_else_copied(text, copied):
    subwords, _ = SourceSubwords.learn(["we walked", "walking", "talk talk", "asked 12"], size=100)
    assert [subword.text for subword in subwords.split(text) if subword.id == UNKNOWN] == copied


def test_opening_capitals_are_taken_off_and_put_back():
    plain = without_opening_capitals(["UJesu wathi: “Hamba.” Wahamba.", "Petro uthi", "kuye Petro"])
    assert plain == ["uJesu wathi: “hamba.” wahamba.", "Petro uthi", "kuye Petro"]
    assert join([Subword(3, plain[0])], "Jesus said") == "UJesu wathi: “Hamba.” Wahamba."
    assert join([Subword(3, " inja")], "dog") == "inja"
    assert join([Subword(UNKNOWN, " iPhone"), Subword(3, "ni")], "An iPhone") == "iPhone ni"


@pytest.mark.parametrize(
    ("written", "source", "expected"),
    [
        (" inja ,ikati .", "dog, cat.", "inja, ikati."),
        (' " inja " yathi" hamba"manje', 'the "dog" said "go"', '"inja" yathi "hamba" manje'),
        (' ( " inja")', '("dog")', '("inja")'),
        (" yathi “ hamba ” ( inja )", 'said "go" (dog)', "yathi “hamba” (inja)"),
        (" ( inja )", "( dog )", "( inja )"),
        (" a,b inja .", "a,b dog .", "a,b inja ."),
        (' 5" no 6" ubude', 'the 5" and 6" lengths', '5" no 6" ubude'),
    ],
)
def test_marks_are_spaced_as_people_space_them(written, source, expected):
    assert join([Subword(3, written)], source) == expected
