import os

# No test may reach a real service.
os.environ.update(HF_UPDATE_DOWNLOAD_COUNTS="0", HF_HUB_DISABLE_TELEMETRY="1")

from pathlib import Path

import pytest
from hypothesis import settings

import hf_bantu
from tests import made_up

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of real corpora beside the checkout."""
    folder = Path(__file__).parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("../shared is absent")
    return folder


@pytest.fixture(scope="session")
def made_up_corpus(tmp_path_factory):
    return made_up.write_corpus(tmp_path_factory.mktemp("made-up"))


@pytest.fixture(scope="session")
def learnt_run(made_up_corpus, tmp_path_factory):
    """A tiny multilingual_a that has learnt the made-up languages. Copy it before changing it."""
    folder = tmp_path_factory.mktemp("learnt") / "run"
    hf_bantu.train("multilingual_a", **made_up.options(made_up_corpus, folder, steps=400))
    return folder


@pytest.fixture(scope="session")
def pivot_run(made_up_corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("pivot") / "run"
    hf_bantu.train("pivot", **made_up.options(made_up_corpus, folder, steps=600))
    return folder
