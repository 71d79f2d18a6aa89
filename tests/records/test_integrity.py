"""A run's folder is checked when it is opened."""

import json
import shutil

import pytest

import hf_bantu
from hf_bantu.errors import RunError
from tests.made_up import without_hashes

FILES = ["config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"]


@pytest.fixture
def run(learnt_run, tmp_path):
    return shutil.copytree(learnt_run, tmp_path / "run")


def assert_refused(run, message):
    for use in (
        lambda: hf_bantu.load(run),
        lambda: hf_bantu.export(run, run.with_name("export")),
        lambda: hf_bantu.push(run, "someone/model", dry_run=True),
    ):
        with pytest.raises(RunError, match=message):
            use()


@pytest.mark.parametrize("has_hashes", [True, False])
@pytest.mark.parametrize("name", [*FILES, "generation_config.json"])
def test_a_cut_or_missing_file_is_named(run, name, has_hashes):
    file = (run if has_hashes else without_hashes(run)) / name
    file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])
    assert_refused(run, name)
    file.unlink()
    assert_refused(run, f"lacks {name}")


@pytest.mark.parametrize("name", FILES)
def test_one_changed_byte_is_noticed(run, name):
    content = (run / name).read_bytes()
    (run / name).write_bytes(content[:-1] + bytes([content[-1] ^ 1]))
    assert_refused(run, f"{name} is not the file that this run saved")


@pytest.mark.parametrize("has_hashes", [True, False])
def test_another_run_s_tokenizer_is_refused(run, pivot_run, has_hashes):
    shutil.copy(pivot_run / "en-xh" / "tokenizer.json", run if has_hashes else without_hashes(run))
    assert_refused(run, "tokenizer.json")


def test_the_card_and_the_generation_settings_may_be_edited(run):
    (run / "README.md").write_text("Mine.")
    settings = json.loads((run / "generation_config.json").read_bytes())
    (run / "generation_config.json").write_text(json.dumps({**settings, "num_beams": 2}))
    assert hf_bantu.load(run).translate("big red dog runs", to="zu") == "zwe za zi zu"


@pytest.mark.parametrize("name", ["manifest.json", "results.json"])
def test_a_record_with_any_field_missing_or_mistyped_opens_or_names_the_damage(run, name):
    whole, refused = json.loads((run / name).read_bytes()), set()
    for field in whole:
        without = {key: value for key, value in whole.items() if key != field}
        for damaged in (without, {**whole, field: 7.5}, {**whole, field: ["x"]}):
            (run / name).write_text(json.dumps(damaged))
            try:
                hf_bantu.push(run, "someone/model", dry_run=True)
            except RunError as error:
                assert name in str(error)
                refused.add(field)
    assert refused == whole.keys()
