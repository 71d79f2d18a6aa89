import re
import subprocess
import sys

import pytest
from huggingface_hub import ModelCard

import hf_bantu
from hf_bantu.cli import main
from hf_bantu.errors import RunError, SettingsError
from hf_bantu.records import read_manifest
from hf_bantu.system.files import write_json
from tests import made_up
from tests.publishing.stand_in import READ_TOKEN, WRITE_TOKEN, Repository

REPO = "owner/model"
PUSHED = {
    *("README.md", "manifest.json", "results.json", "model.safetensors"),
    *("config.json", "generation_config.json", "tokenizer.json", "tokenizer_config.json"),
}


def pushed_card(hub, repo=REPO):
    return ModelCard(hub.repositories[repo].files["README.md"].decode())


def test_one_commit_holds_the_model_and_nothing_else(hub, run, capsys):
    for name in (
        "removed.jsonl",
        "training_args.bin",
        "logs/events.json",
        "checkpoints/1/model.safetensors",
        "kept/optimizer.safetensors",
        "test/en-zu.zu",
        "training-text.fingerprints",
    ):
        (run / name).parent.mkdir(parents=True, exist_ok=True)
        (run / name).write_text("private")
    assert main(["push", str(run), REPO]) == 0
    repository = hub.repositories[REPO]
    assert (repository.commits, repository.private) == (1, False)
    assert set(repository.files) == set(capsys.readouterr().out.split()) == PUSHED
    assert repository.files["model.safetensors"] == (run / "model.safetensors").read_bytes()


def test_the_pushed_cards_examples_load_by_name(hub, learnt_run, pivot_run, tmp_path):
    code, expected = "", []
    for repo, folder in {"owner/single": learnt_run, "owner/pivot": pivot_run}.items():
        hf_bantu.push(folder, repo, private=True)
        code += "".join(re.findall(r"```python\n(.*?)```", pushed_card(hub, repo).text, re.DOTALL))
        expected += [hf_bantu.load(folder).translate("red dog runs", to="zu")] * 2
    command = [sys.executable, "-c", code.replace("Good morning.", "red dog runs")]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert done.stdout.splitlines() == expected, done.stderr


def test_an_export_is_pushed_and_then_loads_even_without_the_hub(hub, pivot_run, tmp_path):
    hf_bantu.export(pivot_run, tmp_path / "export")
    assert "xh-zu/model.bin" in hf_bantu.push(tmp_path / "export", REPO)
    expected = hf_bantu.load(tmp_path / "export").translate("red dog runs", to="zu")
    assert hf_bantu.load(REPO).translate("red dog runs", to="zu") == expected
    hub.stop()
    assert hf_bantu.load(f"hf:{REPO}").translate("red dog runs", to="zu") == expected
    with pytest.raises(RunError, match="no folder owner/other, and it cannot be fetched"):
        hf_bantu.load("owner/other")


def test_a_mistyped_path_is_not_sent_to_the_hub(hub, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "models").mkdir()
    for name in ("runs/baselin", "models/mine", "./a/b", "a/b/c", "baseline", str(tmp_path / "absent")):
        with pytest.raises(RunError, match="There is no folder"):
            hf_bantu.load(name)
    assert hub.requests == []
    with pytest.raises(RunError, match="no folder owner/absent, and no such model on the Hub"):
        hf_bantu.load("owner/absent")


def test_a_dry_run_needs_no_token_and_sends_nothing(hub, learnt_run, monkeypatch):
    monkeypatch.delenv("HF_TOKEN")
    assert set(hf_bantu.push(learnt_run, REPO, dry_run=True)) == PUSHED
    assert hub.requests == []


def test_private_never_ends_in_a_public_repository(hub, learnt_run):
    hf_bantu.push(learnt_run, "owner/new", private=True)
    assert hub.repositories["owner/new"].private
    hub.repositories[REPO] = Repository(private=False)
    with pytest.raises(SettingsError, match="is public"):
        hf_bantu.push(learnt_run, REPO, private=True)
    assert hub.repositories[REPO].files == {}


def test_the_owner_s_licence_and_edits_reach_the_hub(hub, run):
    with (run / "README.md").open("a") as card:
        card.write("\nOur own paragraph.\n")
    hf_bantu.push(run, REPO, licence="CC-BY-4.0")
    assert pushed_card(hub).data.license == "cc-by-4.0"
    assert "Our own paragraph." in pushed_card(hub).text and "are unknown" in pushed_card(hub).text


def test_the_licence_is_one_that_the_hub_takes(hub, run):
    hf_bantu.push(run, REPO, licence="Other")
    assert (pushed_card(hub).data.license, pushed_card(hub).data.license_name) == (
        "other",
        "terms-of-its-sources",
    )
    card = (run / "README.md").read_text(encoding="utf-8")
    for line, expected in {"other\nlicense_name: ours": "ours", "[MIT, cc-by-4.0]": None}.items():
        (run / "README.md").write_text(card.replace("license: unknown", f"license: {line}"), encoding="utf-8")
        hf_bantu.push(run, REPO)
        assert pushed_card(hub).data.license_name == expected
    (run / "README.md").write_text(card.replace("license: unknown", "license: apache"), encoding="utf-8")
    with pytest.raises(SettingsError, match="no licence 'apache'"):
        hf_bantu.push(run, REPO, dry_run=True)


def test_damaged_weights_never_replace_good_ones(hub, run):
    hf_bantu.push(run, REPO)
    weights = (run / "model.safetensors").read_bytes()
    (run / "model.safetensors").write_bytes(weights[: len(weights) // 2])
    for dry_run in (True, False):
        with pytest.raises(RunError, match=r"model\.safetensors is not the file"):
            hf_bantu.push(run, REPO, dry_run=dry_run)
    assert hub.repositories[REPO].files["model.safetensors"] == weights


def test_a_phrasebook_model_needs_the_flag(hub, run, tmp_path, capsys):
    training = ["train", "baseline", "--size", "tiny", "--steps", "1", "--output", str(tmp_path / "new")]
    assert main([*training, "--push-to-hub", REPO]) == 1
    manifest = read_manifest(run).as_json()
    manifest["data"]["phrasebook"] = True
    write_json(run / "manifest.json", manifest)
    assert main(["push", str(run), REPO]) == 1
    assert capsys.readouterr().err.count("add --allow-phrasebook") == 2 and hub.requests == []
    assert main(["push", str(run), REPO, "--allow-phrasebook"]) == 0


@pytest.mark.parametrize(("exists", "has_auth_check"), [(False, True), (True, True), (True, False)])
@pytest.mark.parametrize(
    ("token", "repo"),
    [("", REPO), ("hf_expiredToken", REPO), (READ_TOKEN, REPO), (WRITE_TOKEN, "other/model")],
)
def test_the_right_to_write_is_checked_before_training(
    hub, made_up_corpus, tmp_path, monkeypatch, token, repo, exists, has_auth_check
):
    monkeypatch.setenv("HF_TOKEN", token)
    hub.has_auth_check = has_auth_check
    if exists:
        hub.repositories[repo] = Repository()
    with pytest.raises(hf_bantu.HfBantuError, match="hf auth login") as refusal:
        hf_bantu.train("baseline", **made_up.options(made_up_corpus, tmp_path / "new"), push_to_hub=repo)
    assert "hf_" not in str(refusal.value) and not (tmp_path / "new").exists()


def test_the_same_training_again_repeats_a_failed_upload(
    hub, made_up_corpus, tmp_path, capsys, caplog, monkeypatch
):
    options = {**made_up.options(made_up_corpus, tmp_path / "new"), "push_to_hub": REPO}
    hub.refuses_commits = True
    with pytest.raises(RunError, match="Nothing is lost"):
        hf_bantu.train("baseline", **options)
    hub.refuses_commits = False
    trained = (tmp_path / "new" / "model.safetensors").stat().st_mtime_ns
    for rank, commits in (("1", 0), ("0", 1)):  # only the first process pushes
        monkeypatch.setenv("RANK", rank)
        hf_bantu.train("baseline", **options, licence="mit")
        assert hub.repositories[REPO].commits == commits
    assert (tmp_path / "new" / "model.safetensors").stat().st_mtime_ns == trained
    written = [path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()]
    logged = ("".join(capsys.readouterr()) + caplog.text).encode()
    assert WRITE_TOKEN.encode() not in b"".join([*written, logged, *hub.repositories[REPO].files.values()])


@pytest.mark.parametrize(("lost", "message"), [("results.json", "unfinished"), ("tokenizer.json", "lacks")])
def test_an_incomplete_run_is_not_pushed(hub, run, lost, message):
    (run / lost).unlink()
    with pytest.raises(RunError, match=message):
        hf_bantu.push(run, REPO)
    assert hub.requests == []
