import logging
import shutil
from threading import Thread

import pytest
from huggingface_hub import constants, hf_api
from werkzeug.serving import make_server

from tests.publishing import stand_in


@pytest.fixture
def hub(monkeypatch, tmp_path):
    """A stand-in on the loopback, to which this process and its children are logged in."""
    hub = stand_in.Hub()
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    server = make_server("127.0.0.1", 0, stand_in.make_app(hub), threaded=True)
    hub.url, home = f"http://127.0.0.1:{server.port}", tmp_path / "hf-home"
    environment = {
        "HF_ENDPOINT": hub.url,
        "HF_HOME": str(home),
        "HF_HUB_CACHE": str(home / "hub"),
        "HF_HUB_DISABLE_XET": "1",
        "HF_HUB_OFFLINE": "0",
        "HF_TOKEN": stand_in.WRITE_TOKEN,
    }
    # The client read the environment when it was imported.
    already_read = {
        "ENDPOINT": hub.url,
        "HUGGINGFACE_CO_URL_TEMPLATE": hub.url + "/{repo_id}/resolve/{revision}/{filename}",
        "HF_HUB_CACHE": str(home / "hub"),
        "HF_TOKEN_PATH": str(home / "token"),
        "HF_HUB_DISABLE_XET": True,
        "HF_HUB_OFFLINE": False,
    }
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    for name, value in already_read.items():
        monkeypatch.setattr(constants, name, value)
    monkeypatch.setattr(hf_api.api, "endpoint", hub.url)
    Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    hub.stop = lambda: (server.shutdown(), server.server_close())
    yield hub
    hub.stop()


@pytest.fixture
def run(learnt_run, tmp_path):
    """A copy that a test may change."""
    return shutil.copytree(learnt_run, tmp_path / "run")
