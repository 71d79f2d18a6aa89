import pytest

from hf_bantu.errors import SettingsError
from hf_bantu.system.devices import resolve_device


@pytest.fixture
def present(monkeypatch):
    kinds = set()
    monkeypatch.setattr("torch.cuda.is_available", lambda: "cuda" in kinds)
    monkeypatch.setattr("torch.backends.mps.is_available", lambda: "mps" in kinds)
    return kinds


@pytest.mark.parametrize("kind", ["cuda", "mps"])
def test_a_gpu_is_taken_where_there_is_one_and_refused_where_there_is_none(present, kind):
    assert resolve_device("auto") == "cpu"
    with pytest.raises(SettingsError, match=f"{kind} is not available.*--device cpu"):
        resolve_device(kind)
    present.add(kind)
    assert [resolve_device(name) for name in ("auto", kind, "cpu")] == [kind, kind, "cpu"]


def test_an_unknown_device_is_refused_with_the_choices():
    with pytest.raises(SettingsError, match="auto, cpu, cuda, mps"):
        resolve_device("gpu")
