import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from hf_bantu.languages import Direction
from hf_bantu.models.marian import engine as marian_engine
from hf_bantu.models.marian.engine import MarianEngine, open_engine
from hf_bantu.models.marian.guidance import Guidance
from hf_bantu.models.marian.model import new_model
from hf_bantu.models.marian.settings import Architecture
from hf_bantu.tokenization import Vocabulary
from hf_bantu.translation.engines.transformers_engine import TaggedEngine

VOCABULARY = Vocabulary.train({"en": ["abc abd"]}, targets=["zu"], size=260)
EN_ZU = Direction("en", "zu")
TEXTS = ["abc", "a", "xyz abd 12", "Hello!", "q r"]


def marian(ending=0.0):
    """Random weights. `ending` makes </s> likelier."""
    torch.manual_seed(0)
    sizes = Architecture(
        d_model=16, encoder_layers=2, decoder_layers=2, max_position_embeddings=32, init_std=0.5
    )
    model = new_model(VOCABULARY, **sizes.model_dump(), dropout=0.0)
    torch.nn.init.normal_(model.model.shared.weight, std=0.4)
    model.final_logits_bias[0, VOCABULARY.eos_id] = ending
    return MarianEngine(model, VOCABULARY)


def tokens(engine, texts, beams=None):
    """Random bytes would decode to the same replacement character, so ids are compared."""
    engine.decode = lambda rows: [[each for each in row if each != VOCABULARY.pad_id] for row in rows]
    return [each.text for each in engine.translate(texts, EN_ZU, beams)]


def generated(engine, texts, beams=None):
    return tokens(TaggedEngine(engine.model, VOCABULARY), texts, beams)


@settings(max_examples=40)
@given(
    texts=st.lists(st.text("abcd xyz", min_size=1, max_size=10), min_size=1, max_size=6),
    beams=st.integers(1, 5),
    penalty=st.sampled_from([0.0, 0.6, 1.0, 1.2, 2.0]),
    ending=st.sampled_from([-9.0, 2.0, 3.0, 4.0, 9.0]),
)
def test_the_search_finds_what_generate_does(texts, beams, penalty, ending):
    engine = marian(ending)
    engine.set_decoding(beams=beams, length_penalty=penalty)
    assert tokens(engine, texts) == generated(engine, texts)


def test_a_saved_model_is_searched_without_generate(tmp_path):
    engine = marian(ending=3.0)
    engine.set_decoding(beams=4, length_penalty=1.2)
    engine.save(tmp_path)
    opened = open_engine(tmp_path)
    opened.model.generate = lambda **_: pytest.fail("The slow path ran.")
    assert tokens(opened, TEXTS) == generated(engine, TEXTS)
    assert tokens(opened, TEXTS, beams=1) == generated(engine, TEXTS, beams=1) != generated(engine, TEXTS)


def test_an_option_added_to_the_generation_config_is_followed():
    engine = marian(ending=-9.0)
    engine.set_decoding(beams=4, length_penalty=1.2)
    assert any(len(set(row)) < len(row) for row in tokens(engine, TEXTS))
    engine.model.generation_config.no_repeat_ngram_size = 1
    assert all(len(set(row)) == len(row) for row in tokens(engine, TEXTS))


SHORT_IDS = st.lists(st.integers(0, 2), min_size=1, max_size=9)


@given(drafts=st.lists(SHORT_IDS, min_size=2, max_size=2), beams=st.lists(SHORT_IDS, min_size=4, max_size=4))
def test_a_token_costs_as_many_of_its_ngrams_as_the_draft_lacks(drafts, beams):
    start, length = 3, min(map(len, beams))
    beams = [[start, *beam[1:length]] for beam in beams]
    costs = -Guidance(drafts, 0.5, start, torch.device("cpu"))(torch.tensor(beams), torch.zeros(4, 4))
    for row, beam in enumerate(beams):
        draft = "333" + "".join(map(str, drafts[row // 2]))
        for token in range(start):
            text = "33" + "".join(map(str, [*beam, token]))
            assert costs[row, token] == 0.5 * sum(text[-size:] not in draft for size in range(1, 5))


@pytest.mark.parametrize("beams", [1, 4])
@pytest.mark.parametrize("follows", [True, False], ids=["search", "generate"])
def test_guidance_goes_from_the_own_translation_to_each_sentence_s_draft(beams, follows, monkeypatch):
    engine, drafts = marian(ending=3.0), ["one", "two 2", "three!", "4", "fifth"]
    engine.set_decoding(beams=beams, length_penalty=1.2)
    own = engine.translate(TEXTS, EN_ZU, None)
    monkeypatch.setattr(marian_engine, "can_follow", lambda _: follows)
    free, bound = (engine.translate_towards(TEXTS, EN_ZU, None, drafts, pull) for pull in (0, 50))
    assert [each.text for each in free] == [each.text for each in own] != drafts
    assert [each.text for each in bound] == drafts
    for draft, translation, source in zip(drafts, bound, TEXTS, strict=True):
        assert translation.score == pytest.approx(-engine.likelihood([source], [draft], EN_ZU).loss, abs=1e-4)


def test_two_lanes_find_what_one_search_does(monkeypatch):
    engine, threads = marian(ending=3.0), torch.get_num_threads()
    engine.set_decoding(beams=4, length_penalty=1.2)
    monkeypatch.setattr(marian_engine, "FEWEST_FOR_LANES", 2)
    torch.set_num_threads(2)
    try:
        assert tokens(engine, TEXTS) == generated(engine, TEXTS)
    finally:
        torch.set_num_threads(threads)
