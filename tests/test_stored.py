"""What users stored with a released format must keep opening. Never regenerate these folders: add new ones.

Each is a tiny model trained on the made-up languages.
"""

import shutil
from pathlib import Path

import pytest

import hf_bantu
from hf_bantu.manifest import FORMAT_VERSION, read_manifest, read_results
from hf_bantu.publishing.card import make_card

STORED = Path(__file__).parent / "stored"


@pytest.mark.parametrize("folder", sorted(STORED.iterdir()), ids=lambda folder: folder.name)
def test_a_stored_model_translates_as_it_did_and_gets_a_card(folder, tmp_path):
    folder = shutil.copytree(folder, tmp_path / "model")
    translator = hf_bantu.load(folder)
    assert translator.translate("big red dog runs", to="zu") == "zwe za zi zu"
    assert translator.translate("big red dog runs", to="xh") == "xwe xa xi xu"
    assert "en-zu" in make_card(read_manifest(folder), read_results(folder)).text


def test_the_current_format_is_stored():
    assert {f"run-{FORMAT_VERSION}", f"export-{FORMAT_VERSION}"} <= {
        folder.name for folder in STORED.iterdir()
    }
