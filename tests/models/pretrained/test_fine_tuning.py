import itertools
import json
import re
import shlex
import shutil

import pytest
import torch
from huggingface_hub import ModelCard
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

import hf_bantu
from hf_bantu.cli import main
from hf_bantu.errors import RunError, SettingsError
from hf_bantu.languages import Direction
from hf_bantu.models.pretrained.engine import PretrainedEngine, open_engine
from hf_bantu.records import read_manifest, read_results
from tests import made_up
from tests.models.pretrained import tiny

EN_NR = Direction("en", "nr")
STILL = {"learning_rate": 1e-12, "weight_decay": 0}


def run_snippet(folder, text, monkeypatch, capsys):
    """What the card's example for plain transformers prints."""
    code = re.search(r"```python\n(.*?)```", (folder / "README.md").read_text(encoding="utf-8"), re.DOTALL)[1]
    monkeypatch.chdir(folder)
    capsys.readouterr()
    names = {}
    exec(re.sub(r'text = ".*"', f'text = "{text}"', code, count=1), names)
    return capsys.readouterr().out.strip(), names


def shorten(folder):
    """A model that has learnt nothing would write to its last position."""
    file = folder / "generation_config.json"
    file.write_text(json.dumps({**json.loads(file.read_text()), "max_length": 4}))


def test_an_opened_model_would_fetch_no_kernels_from_the_hub(base, corpus, tmp_path):
    run = tiny.fine_tune(base("opus"), corpus, tmp_path / "run", steps=1)
    assert not open_engine(run).model.train().use_kernels


@pytest.mark.parametrize("kind", ["opus", "nllb"])
def test_a_new_language_with_new_letters_is_learnt(kind, base, corpus, tmp_path, monkeypatch, capsys):
    fast = {"steps": 200, "optim": "muon", "learning_rate": 1e-2, "batch_tokens": 400, "eval_steps": 1000}
    run = tiny.fine_tune(base(kind), corpus, tmp_path / "run", **fast)
    assert read_results(run).as_json()["scores"]["en-nr"]["chrf"] > 70
    translation = hf_bantu.load(run).translate("eats big red", to="nr")
    assert "ḓṱa" in translation.split()
    assert run_snippet(run, "eats big red", monkeypatch, capsys)[0] == translation


@pytest.mark.parametrize(
    ("kind", "start", "forced", "like"),
    [
        ("opus", ">>nbl<<", None, (">>nbl<<", ">>zul<<")),
        ("opus-pair", "▁r", None, None),
        ("nllb", "eng_Latn", "nbl_Latn", ("nbl_Latn", "zul_Latn")),
        ("m2m", "__en__", "__nr__", ("__nr__", "__zu__")),
        ("madlad", "<2nr>", None, ("<2nr>", "<2zu>")),
        ("mt5", "▁", None, None),
        ("byt5", "t", None, None),
    ],
)
def test_each_kind_keeps_its_weights_and_its_way_of_naming_languages(
    kind, start, forced, like, base, corpus, tmp_path, monkeypatch, capsys
):
    run = tiny.fine_tune(base(kind), corpus, tmp_path / "run", steps=1, **STILL)
    # What a push would send is enough for the plain Auto classes.
    sent = tmp_path / "sent"
    sent.mkdir()
    for name in hf_bantu.push(run, "owner/model", dry_run=True):
        assert str(tmp_path.parent).encode() not in shutil.copy(run / name, sent / name).read_bytes()
    shorten(sent)
    _, plain = run_snippet(sent, "red dog", monkeypatch, capsys)
    tokenizer, model = plain["tokenizer"], plain["model"]
    engine = open_engine(run)
    [source] = engine.encode_sources(["red dog"], EN_NR)
    assert source == plain["inputs"]["input_ids"][0].tolist()
    assert tokenizer.convert_ids_to_tokens(source[0]).startswith(start)
    if "t5" in kind:
        assert engine.decode([source]) == ["translate English to South Ndebele: red dog"]
    assert model.generation_config.forced_bos_token_id == (forced and tokenizer.convert_tokens_to_ids(forced))
    [target] = engine.encode_targets(["seḓe ḓṱa sa"], EN_NR)
    if forced:
        assert plain["output"][0, 1] == target[0] == tokenizer.convert_tokens_to_ids(forced)
    assert tokenizer.decode(target, skip_special_tokens=True) == "seḓe ḓṱa sa"

    old_model = AutoModelForSeq2SeqLM.from_pretrained(base(kind), dtype=torch.float32)
    old, new = AutoTokenizer.from_pretrained(base(kind)).get_vocab(), tokenizer.get_vocab()
    pairs = [*zip(old, old, strict=True), *([] if kind == "byt5" else [("ḓ", "d")]), *filter(None, [like])]
    for layer in ("get_input_embeddings", "get_output_embeddings"):
        now, before = (getattr(each, layer)().weight for each in (model, old_model))
        torch.testing.assert_close(now[[new[a] for a, _ in pairs]], before[[old[b] for _, b in pairs]])
    assert model.dtype == torch.float32
    assert getattr(model.config, "scale_decoder_outputs", 0) == getattr(
        old_model.config, "scale_decoder_outputs", 0
    )
    if kind.startswith("opus"):
        assert (
            new["<pad>"] == len(new) - 1 == model.config.pad_token_id == model.config.decoder_start_token_id
        )


def test_an_added_source_language_reaches_plain_transformers(base, corpus, tmp_path, monkeypatch, capsys):
    run = tiny.fine_tune(base("m2m"), corpus, tmp_path / "run", pair="nr-en", steps=1)
    shorten(run)
    _, plain = run_snippet(run, "ḓṱa sa", monkeypatch, capsys)
    tokens = plain["tokenizer"].convert_ids_to_tokens(plain["inputs"]["input_ids"][0])
    assert tokens[0] == "__nr__" and "<unk>" not in tokens


def test_a_model_of_one_pair_gets_tags_for_several_targets(base, corpus, tmp_path):
    run = tiny.fine_tune(base("opus-pair"), corpus, tmp_path / "run", recipe="multilingual_c", pair="en-zu")
    engine = open_engine(run)
    firsts = [engine.encode_sources(["red"], Direction("en", code))[0][0] for code in ("zu", "xh")]
    assert engine.pieces(firsts) == [">>zul<<", ">>xho<<"]


def test_each_part_of_a_chain_has_its_own_tags(base, corpus, tmp_path, monkeypatch, capsys):
    run = tiny.fine_tune(base("m2m"), corpus, tmp_path / "run", recipe="pivot", pair="en-zu")
    for part in ("en-xh", "xh-zu"):
        shorten(run / part)
    _, plain = run_snippet(run, "red dog", monkeypatch, capsys)
    firsts = [plain["inputs"]["input_ids"][0, 0], plain["output"][0, 1]]
    assert plain["tokenizer"].convert_ids_to_tokens(firsts) == ["__xh__", "__zu__"]


@pytest.mark.parametrize(
    ("kind", "trained_tokens"),
    [("nllb", {"eng_Latn", "nbl_Latn", "ḓ", "ṱ"}), ("opus", {">>nbl<<", "ḓ", "ṱ"}), ("mt5", {"ḓ", "ṱ"})],
)
def test_lora_trains_only_adapters_and_new_rows_and_merges_them(kind, trained_tokens, base, corpus, tmp_path):
    start = tiny.fine_tune(base(kind), corpus, tmp_path / "start", steps=1, **STILL)
    run = tiny.fine_tune(base(kind), corpus, tmp_path / "run", lora_rank=2, learning_rate=1e-2)
    before, after = tiny.weights(start), tiny.weights(run)
    assert before.keys() == after.keys()
    tokenizer = AutoTokenizer.from_pretrained(run)
    for name, weight in after.items():
        change = weight - before[name]
        if name.endswith(("shared.weight", "lm_head.weight")):
            rows = change.abs().amax(1).gt(1e-6).nonzero()[:, 0].tolist()
            assert set(tokenizer.convert_ids_to_tokens(rows)) == trained_tokens
        elif min(weight.shape) > 2 and weight.ndim == 2:
            assert torch.linalg.matrix_rank(change, atol=1e-4) == 2, name
        else:
            assert change.abs().max() < 1e-6, name
    results = read_results(run).as_json()
    adapted, merged = results["stages"][0]["curve"][-1]["dev"], results["likelihood"]["dev"]
    assert merged["en-nr"]["loss"] == pytest.approx(adapted["en-nr"]["loss"], rel=1e-5)


@pytest.mark.parametrize(("kind", "lora"), [("opus", {}), ("mt5", {"lora_rank": 2})])
def test_resuming_gives_the_same_weights(kind, lora, base, corpus, tmp_path, monkeypatch, caplog):
    settings = {"steps": 4, "save_steps": 2, "dropout": 0.1, **lora}
    unbroken = tiny.fine_tune(base(kind), corpus, tmp_path / "unbroken", **settings)
    calls, predict = itertools.count(1), PretrainedEngine.predict

    def interrupted(*arguments):
        if next(calls) == 4:
            raise KeyboardInterrupt
        return predict(*arguments)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(PretrainedEngine, "predict", interrupted)
        tiny.fine_tune(base(kind), corpus, tmp_path / "run", **settings)
    with pytest.raises(RunError, match="init changed"):
        tiny.fine_tune(base("t5"), corpus, tmp_path / "run", **settings)
    with caplog.at_level("INFO", "hf_bantu"):
        run = tiny.fine_tune(base(kind), corpus, tmp_path / "run", **settings)
    assert "Resuming from step 2" in caplog.text and "loses ḓ ṱ from the training text" in caplog.text
    assert (run / "model.safetensors").read_bytes() == (unbroken / "model.safetensors").read_bytes()


def test_the_licence_is_inherited_and_the_command_names_the_base(base, corpus, tmp_path, capsys):
    run = tiny.fine_tune(base("nllb"), corpus, tmp_path / "run", steps=1)
    child = tiny.fine_tune(run, corpus, tmp_path / "child", steps=1)
    for folder in (run, child):
        card = ModelCard.load(folder / "README.md")
        assert (card.data.license, card.data.base_model) == ("cc-by-nc-4.0", None)
        with pytest.raises(SettingsError, match="base model has non-commercial terms"):
            hf_bantu.push(folder, "owner/model", licence="mit", dry_run=True)
    assert read_manifest(child).family == "pretrained"
    command = re.search(r"hf-bantu (train .*)", (run / "README.md").read_text(encoding="utf-8"))[1]
    words = [
        str({"DATA": corpus, "BASE_MODEL": base("nllb")}.get(word, word)) for word in shlex.split(command)
    ]
    assert main([*words, "--output", str(run)]) == 0  # any other request would be refused
    assert "already finished" in capsys.readouterr().err


def test_t5_never_trains_in_fp16(base, corpus, tmp_path, monkeypatch):
    with pytest.raises(SettingsError, match="overflows in fp16"):
        tiny.fine_tune(base("mt5"), corpus, tmp_path / "asked", fp16=True)
    assert not (tmp_path / "asked").exists()
    monkeypatch.setattr("hf_bantu.training.machine.precision", lambda device: "fp16")
    hf_bantu.train(
        "fine_tune", init=base("t5"), **made_up.options(corpus, tmp_path / "run", steps=1, num_beams=1)
    )
    assert read_manifest(tmp_path / "run").settings["fp16"] is False
