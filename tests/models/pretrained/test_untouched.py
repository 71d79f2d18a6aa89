import json
import shutil
from types import SimpleNamespace

import pytest
import torch
from safetensors.torch import save_file
from transformers import AutoTokenizer

import hf_bantu
from hf_bantu.batch import Side
from hf_bantu.errors import LanguageError, RunError, SettingsError
from hf_bantu.languages import Direction
from hf_bantu.models.pretrained.engine import open_engine
from hf_bantu.serving.app import make_app
from hf_bantu.translation.spelling import respelt
from recipes import fine_tune
from tests.models.pretrained import tiny


@pytest.mark.parametrize(
    ("kind", "to", "source", "first", "forced"),
    [
        ("nllb", "isiZulu", None, "eng_Latn", "zul_Latn"),
        ("nllb", "sw", "yo", "yor_Latn", "swh_Latn"),
        ("m2m", "nso", "xh", "__xh__", "__ns__"),
        ("opus", "toi", None, ">>toi_Latn<<", None),
    ],
)
def test_the_languages_asked_for_reach_the_model(kind, to, source, first, forced, base, monkeypatch):
    translator = hf_bantu.load(base(kind))
    engine, seen = translator.engine, []
    generate = engine.model.generate

    def spy(**options):
        output = generate(**options)
        seen.extend(engine.pieces([options["input_ids"][0, 0].item(), output[0, 1].item()]))
        return output

    monkeypatch.setattr(engine.model, "generate", spy)
    translation = translator.translate("red dog", to=to, source=source)
    assert seen[0] == first and (forced is None or seen[1] == forced)
    assert seen[0] not in translation and str(forced) not in translation


@pytest.mark.parametrize(
    ("kind", "to", "source", "message"),
    [
        ("nllb", "ve", None, "Tshivenda.*fine_tune --init MODEL --pair en-ve"),
        ("opus", "ss", None, "siSwati"),
        ("opus", "zu", "fr", "French"),
        ("opus-pair", "zu", None, "isiZulu"),
        ("madlad", "ve", None, "Tshivenda"),
        ("t5", "en", None, "--from"),
    ],
)
def test_a_language_that_the_model_lacks_is_refused(kind, to, source, message, base):
    with pytest.raises(LanguageError, match=message):
        hf_bantu.load(base(kind)).translate("red", to=to, source=source)


def test_evaluate_and_serve_take_what_the_model_has(base, corpus):
    assert list(hf_bantu.evaluate(base("opus-pair"), data=corpus, beams=1)) == ["en-xh"]
    scores = hf_bantu.evaluate(base("nllb"), data=corpus, beams=1)
    assert set(scores) == {"en-zu", "en-xh", "en-ss", "xh-zu"} and scores["en-zu"]["off_target"] is not None
    client = make_app(hf_bantu.load(base("opus"))).test_client()
    assert [each["to"] for each in client.get("/directions").json["directions"]] == ["zu", "xh", "sn", "toi"]
    assert client.post("/translate", json={"text": "red", "to": "ve"}).status_code == 400


@pytest.mark.parametrize("kind", tiny.KINDS)
def test_a_control_token_in_a_sentence_is_text_and_lost_letters_are_reported(kind, base, caplog):
    engine = open_engine(base(kind))
    text = ">>zul<< red </s> <pad> zul_Latn __zu__ <extra_id_0> <2zu> ḓ"
    [ids] = engine.encode_targets([text], Direction("en", "xh"))
    controls = {"</s>", "<pad>", ">>zul<<", "zul_Latn", "__zu__", "<extra_id_0>", "<2zu>"}
    assert not controls & set(engine.pieces(ids[:-1]))
    assert ("ḓ" in caplog.text) == (kind != "byt5")


@pytest.mark.parametrize("source", ["en", "xh"])
def test_training_reads_a_source_as_translating_does(source, base):
    engine, direction = open_engine(base("byt5")), Direction(source, "zu")  # it loses no character
    text = "“red dog’s” ‘cat’ isn´t old"
    trained, translated = engine.encode_sources([text, respelt(text, engine, direction)], direction)
    assert trained == translated


@pytest.mark.parametrize("kind", ["nllb", "m2m"])
def test_a_forced_tag_does_not_count_towards_confidence(kind, base):
    engine, direction = open_engine(base(kind)), Direction("en", "zu")
    sources, references = ["red dog runs", "cat"], ["za zi zu", "zo"]
    targets = engine.encode_targets(references, direction)
    output = Side.of([[engine.model.config.decoder_start_token_id, *ids] for ids in targets])
    scored = engine._scored(engine.encode_sources(sources, direction), output.filled(engine.pad_id))
    for translation, source, reference in zip(scored, sources, references, strict=True):
        loss = engine.likelihood([source], [reference], direction).loss  # which leaves the tag out
        assert translation[:2] == (reference, pytest.approx(-loss, abs=1e-4))


def test_a_broken_or_foreign_model_is_refused(base, tmp_path):
    with pytest.raises(SettingsError, match="ctranslate2 cannot"):
        hf_bantu.load(base("t5"), engine="ctranslate2")
    folder = shutil.copytree(base("t5"), tmp_path / "model")
    for name in ("tokenizer.json", "spiece.model"):
        (folder / name).unlink()
    with pytest.raises(RunError, match=r"lacks tokenizer\.json"):
        hf_bantu.load(folder)
    encoder = {name: each for name, each in tiny.weights(base("t5")).items() if "decoder" not in name}
    save_file(encoder, folder / "model.safetensors")
    with pytest.raises(RunError, match="lacks weights, such as decoder"):
        hf_bantu.load(folder)
    (folder / "config.json").write_text(json.dumps({"model_type": "bert"}))
    with pytest.raises(RunError, match=r"of the type bert.*OPUS-MT"):
        hf_bantu.load(folder)


def test_madlad_reads_its_own_tag_and_not_a_prompt(base):
    engine, direction = open_engine(base("madlad")), Direction("xh", "zu")
    [ids, unknown] = engine.encode_sources(["xa xe", "xa ḓ"], direction)
    assert ids == AutoTokenizer.from_pretrained(base("madlad"))("<2zu> xa xe")["input_ids"]
    assert engine.pieces(ids[:2]) == [" ", "<2zu>"] and engine.pieces(unknown[-2:]) == ["<unk>", "</s>"]
    # Some versions of transformers fill the encoder's embeddings from the output layer.
    stored = tiny.weights(base("madlad"))
    assert torch.equal(engine.model.encoder.embed_tokens.weight, stored["decoder.embed_tokens.weight"])
    assert torch.equal(engine.model.lm_head.weight, stored["lm_head.weight"])


@pytest.mark.parametrize(
    ("pair", "model"),
    [("en-zu", "opus-mt"), ("en-nr", "opus-mt"), ("en-sw", "nllb"), ("en-ss", "nllb"), ("zu-en", "nllb")],
)
def test_the_default_base_depends_on_the_target(pair, model):
    roles = SimpleNamespace(**Direction.parse(pair)._asdict())
    assert model in fine_tune.recipe(roles, None).init


def test_the_real_t5_small_translates_into_german(real_t5):
    translator = hf_bantu.load(real_t5)
    assert translator.translate("The house is wonderful.", to="de", beams=1) == "Das Haus ist wunderbar."
