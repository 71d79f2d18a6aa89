import os
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from hf_bantu.errors import RunError
from hf_bantu.system.files import is_empty, remove_temporaries, replacing, write_text

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def test_neighbours_with_like_names_are_left_alone(tmp_path):
    (tmp_path / "letter.txt.partial").write_text("mine")
    (tmp_path / "model.partial").mkdir()
    write_text(tmp_path / "letter.txt", "new")
    with replacing(tmp_path / "model") as draft:
        draft.mkdir()
    assert names(tmp_path) == ["letter.txt", "letter.txt.partial", "model", "model.partial"]
    assert (tmp_path / "letter.txt.partial").read_text() == "mine"


def test_each_of_two_writers_leaves_its_own_whole_text(tmp_path):
    path = tmp_path / ("long" * 62)  # as long as a name can be, but for a few letters
    with replacing(path) as first:
        first.write_text("first")
        write_text(path, "second")
        assert path.read_text() == "second"
    assert path.read_text() == "first"


def test_a_failure_keeps_the_old_file_and_leaves_nothing_else(tmp_path):
    write_text(tmp_path / "file", "old")
    with pytest.raises(RunError, match="No space"), replacing(tmp_path / "file") as draft:
        draft.write_text("half")
        raise OSError("No space left on device")
    assert names(tmp_path) == ["file"] and (tmp_path / "file").read_text() == "old"


@posix
@pytest.mark.parametrize("mode", [0o600, 0o664, 0o755])
def test_a_replaced_file_keeps_its_mode_and_is_private_meanwhile(mode, tmp_path):
    path = tmp_path / "file"
    path.write_text("old")
    path.chmod(mode)
    with replacing(path) as draft:
        draft.write_text("new")
        assert stat.S_IMODE(draft.parent.stat().st_mode) == 0o700
    assert (stat.S_IMODE(path.stat().st_mode), path.read_text()) == (mode, "new")


def test_a_new_file_has_the_usual_mode(tmp_path):
    (tmp_path / "plain").write_text("")
    write_text(tmp_path / "ours", "")
    assert (tmp_path / "ours").stat().st_mode == (tmp_path / "plain").stat().st_mode


def test_a_read_only_file_is_refused_before_the_work(tmp_path):
    path = tmp_path / "file"
    path.write_text("old")
    path.chmod(0o444)
    with pytest.raises(RunError, match="is read-only"), replacing(path):
        pytest.fail("the work began")
    assert path.read_text() == "old"


def test_an_empty_folder_is_filled_and_not_replaced(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    before = tmp_path.stat().st_ino
    with replacing(Path()) as draft:
        write_text(draft / "part" / "file", "text")
    assert tmp_path.stat().st_ino == before and names(tmp_path) == ["part"]
    with pytest.raises(RunError, match="holds files"), replacing(tmp_path):
        pytest.fail("the work began")


def test_a_file_does_not_take_the_place_of_a_folder(tmp_path):
    with pytest.raises(RunError, match="is a folder"):
        write_text(tmp_path, "text")
    assert names(tmp_path) == []


def test_what_a_kill_leaves_is_recognised_and_cleared(tmp_path):
    killed = (
        "import os, pathlib, sys; from hf_bantu.system.files import replacing\n"
        "with replacing(pathlib.Path(sys.argv[1])) as draft: draft.write_text('half'); os._exit(0)"
    )
    subprocess.run([sys.executable, "-c", killed, tmp_path / "file"], check=True)
    assert names(tmp_path) and is_empty(tmp_path)
    (tmp_path / ".hf-bantu-partial-notes").write_text("mine")
    remove_temporaries(tmp_path)
    assert names(tmp_path) == [".hf-bantu-partial-notes"]
