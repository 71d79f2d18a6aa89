"""`recommended` holds a statistical system beside its Transformer. After four steps, that system wins."""

import json
import shutil

import pytest
from huggingface_hub import ModelCard

import hf_bantu
from hf_bantu.cli import main
from hf_bantu.corpus import DataOptions, prepare
from hf_bantu.errors import SettingsError
from hf_bantu.publishing.hub import open_destination
from hf_bantu.publishing.licences import passed_on, saw_phrasebook
from hf_bantu.records import read_manifest, read_results, write_record
from tests import made_up

REPO, STATISTICAL = "owner/model", "statistical-en-zu"
LOCAL_ONLY = ("kept/", "test/", "translations/", "training-text")


@pytest.fixture
def run(trained, tmp_path):
    folder = shutil.copytree(trained("recommended", 4), tmp_path / "run")
    assert read_manifest(folder).routes["en-zu"][0].part == STATISTICAL
    with (folder / "README.md").open("a") as card:
        card.write("\nOur own paragraph.\n")
    return folder


def listed_chrf(card):
    return {
        each.metric_name: each.metric_value for each in card.data.eval_results if each.metric_type == "chrf"
    }


def assert_transformer_alone(files, run):
    own = read_results(run).parts["."].test["en-zu"]
    assert not [name for name in files if name.startswith((STATISTICAL, *LOCAL_ONLY))]
    assert json.loads(files["results.json"])["scores"]["en-zu"]["chrf"] == own.chrf < 50
    card = ModelCard(files["README.md"].decode())
    assert listed_chrf(card) == {"chrF": round(own.chrf, 2)}
    assert "hold the Transformer alone" in card.text and "Our own paragraph." in card.text
    assert "by the statistical system" not in card.text and "### The statistical" not in card.text


def test_the_card_says_whose_each_score_is(run):
    card, parts = ModelCard.load(run / "README.md"), read_results(run).parts
    for part, title in {".": "Transformer", STATISTICAL: "statistical system"}.items():
        scores = parts[part].test["en-zu"]
        assert f"| en-zu, {title} | 20 | {scores.bleu:.2f} (" in card.text
        assert listed_chrf(card)[f"chrF ({title})"] == round(scores.chrf, 2)
    assert "en-zu by the statistical system" in card.text


def test_a_public_push_stops_where_what_remains_is_clearly_worse(hub, run):
    dev = [read_results(run).parts[part].dev["en-zu"] for part in (".", STATISTICAL)]
    ways_on = "--private.*--text-license.*--transformer-only"
    with pytest.raises(
        SettingsError, match=rf"chrF {dev[0].chrf:.1f}, against .* {dev[1].chrf:.1f} .*{ways_on}"
    ):
        hf_bantu.push(run, REPO)
    assert hub.requests == []


def test_it_goes_on_where_what_remains_is_nearly_as_good(run, caplog):
    results = read_results(run)
    best = results.parts[STATISTICAL].dev["en-zu"]
    results.parts["."].dev["en-zu"] = best.model_copy(update={"chrf": best.chrf - 1})
    write_record(run / "results.json", results)
    assert f"{STATISTICAL}/phrases.safetensors" not in hf_bantu.push(run, REPO, dry_run=True)
    assert "The statistical part stays behind" in caplog.text


def test_a_training_that_will_push_is_warned_first(hub, run, caplog):
    open_destination(REPO, False, None, False, read_manifest(run))
    assert "will stop if the network alone is clearly worse" in caplog.text


def test_a_licence_can_be_stated_after_training(hub, run):
    assert main(["push", str(run), REPO, "--text-license", "CC-BY-NC-4.0"]) == 0
    files = hub.repositories[REPO].files
    assert f"{STATISTICAL}/phrases.safetensors" in files
    card = ModelCard(files["README.md"].decode())
    assert card.data.license == "cc-by-nc-4.0" and "are unknown" not in card.text


def test_a_stated_licence_cannot_replace_one_that_a_source_has(run):
    manifest = read_manifest(run)
    manifest.data.sources[0].licence = "CC-BY-ND-4.0"
    write_record(run / "manifest.json", manifest)
    for stated in ("MIT", "words=MIT"):
        with pytest.raises(SettingsError, match="one source that has none"):
            hf_bantu.push(run, REPO, text_licence=stated, dry_run=True)


def test_the_transformer_can_be_pushed_alone_with_its_own_score(hub, run, made_up_corpus):
    hf_bantu.push(run, REPO, transformer_only=True)
    assert_transformer_alone(hub.repositories[REPO].files, run)
    scored = hf_bantu.evaluate(REPO, data=made_up_corpus, pair="en-zu")["en-zu"]
    assert scored["chrf"] == pytest.approx(read_results(run).parts["."].test["en-zu"].chrf)


@pytest.mark.parametrize("options", [{"private": True}, {"allow_training_text": True}])
def test_the_whole_run_goes_where_its_text_may(hub, run, options):
    assert not [name for name in hf_bantu.push(run, REPO, **options) if name.startswith(LOCAL_ONLY)]
    assert hf_bantu.load(REPO).translate("red dog runs", to="zu") == "za zi zu"


def test_the_export_is_the_winner_and_push_knows_that_it_holds_text(hub, run, tmp_path, caplog):
    hf_bantu.export(run, export := tmp_path / "export")
    assert "holds training text" in caplog.text and not (export / "model.bin").exists()
    assert read_results(export).scores == read_results(run).scores
    card = ModelCard.load(export / "README.md")
    assert "The Transformer is not in these files" in card.text and "Our own paragraph." in card.text
    with pytest.raises(SettingsError, match="cannot go to a public repository"):
        hf_bantu.push(export, REPO)
    with pytest.raises(SettingsError, match="no network"):
        hf_bantu.push(export, REPO, transformer_only=True)
    hf_bantu.push(export, REPO, private=True)
    assert hf_bantu.load(REPO, engine="ctranslate2").translate("red dog runs", to="zu") == "za zi zu"


def test_an_export_can_hold_the_transformer_alone_and_says_so(run, tmp_path, caplog):
    export, sample = tmp_path / "export", tmp_path / "sample.txt"
    sample.write_text("red dog runs\n")
    hf_bantu.export(run, export, sample=sample, transformer_only=True)
    assert "are those of its statistical system" in caplog.text
    assert_transformer_alone({file.name: file.read_bytes() for file in export.iterdir()}, run)


def test_a_correction_is_stated_and_its_terms_count(hub, run, tmp_path):
    manifest = read_manifest(run)
    manifest.data.sources[0].licence = "MIT"
    write_record(run / "manifest.json", manifest)
    assert f"{STATISTICAL}/phrases.safetensors" in hf_bantu.push(run, REPO, dry_run=True)
    (tmp_path / "fixes.csv").write_text("English,isiZulu\nred red red dog,za za za zi\n")
    hf_bantu.correct(run, tmp_path / "fixes.csv", steps=2, output=tmp_path / "corrected")
    card = (tmp_path / "corrected" / "README.md").read_text(encoding="utf-8")
    assert "on corrections (fixes)" in card and "hf-bantu correct RUN CORRECTIONS --steps 2" in card
    assert "--train" not in card
    with pytest.raises(SettingsError, match=r"unknown terms \(fixes\)"):
        hf_bantu.push(tmp_path / "corrected", REPO, dry_run=True)


@pytest.mark.parametrize(("recipe", "role"), [("fine_tune", "init"), ("distil", "teacher")])
def test_the_phrasebook_carries_over_to_a_child(run, made_up_corpus, tmp_path, recipe, role):
    manifest = read_manifest(run)
    manifest.data.phrasebook = True
    write_record(run / "manifest.json", manifest)
    options = {role: run, **made_up.options(made_up_corpus, tmp_path / "child")}
    with pytest.raises(SettingsError, match="--allow-phrasebook"):
        hf_bantu.train(recipe, push_to_hub=REPO, **options)
    assert not (tmp_path / "child").exists()


def test_a_prepared_copy_of_the_phrasebook_is_recognised(run):
    manifest = read_manifest(run)
    manifest.data.sources[0].title = prepare(DataOptions()).bitexts[0].origin.title
    assert saw_phrasebook(manifest) and passed_on(manifest)["phrasebook"]
