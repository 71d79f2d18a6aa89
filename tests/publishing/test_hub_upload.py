"""The collection script, the Space and the notebook, against the stand-in."""

import os
import re
import runpy
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import nbformat
import pytest
import requests
import torch
from huggingface_hub import SpaceCard
from openpyxl import Workbook

import hf_bantu
from tests import made_up

ROOT = Path(__file__).parents[2]


def test_every_finished_run_of_a_study_joins_one_collection(
    hub, learnt_run, pivot_run, tmp_path, monkeypatch
):
    def publish(*options):
        monkeypatch.setattr(sys, "argv", ["publish_study.py", str(study), "owner", *options])
        runpy.run_path(str(ROOT / "hub_upload" / "publish_study.py"), run_name="__main__")

    study = tmp_path / "study"
    for name, run in {"multi/seed-1": learnt_run, "pivot": pivot_run, "unfinished": learnt_run}.items():
        shutil.copytree(run, study / "runs" / name)
    (study / "study.json").touch()
    (study / "runs" / "unfinished" / "results.json").rename(study / "results.json")
    publish("--dry-run")
    assert hub.requests == []
    hub.refuses_commits = True
    with pytest.raises(SystemExit, match="Nothing is lost"):
        publish()
    hub.refuses_commits = False
    publish()
    publish()
    assert hub.collections == {"owner/study": ["owner/study-multi-seed-1", "owner/study-pivot"]}
    assert all("README.md" in repository.files for repository in hub.repositories.values())


def test_the_space_s_command_serves_a_model_from_the_hub(hub, pivot_run, tmp_path):
    hf_bantu.export(pivot_run, tmp_path / "export")
    hf_bantu.push(tmp_path / "export", "owner/model")
    space = ROOT / "hub_upload" / "space"
    dockerfile = (space / "Dockerfile").read_text()
    assert f"PORT={SpaceCard.load(space / 'README.md').data.app_port}" in dockerfile
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = {**os.environ, "MODEL": "owner/model", "HOST": "127.0.0.1", "PORT": "0", "PATH": path}
    command = re.search(r"^CMD (.*)", dockerfile, re.MULTILINE)[1]
    with subprocess.Popen(command, shell=True, env=environment, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = re.search(r"http://\S+", server.stdout.readline())[0]
            answer = requests.post(f"{url}translate", json={"text": "red dog runs", "to": "zu"}, timeout=30)
        finally:
            server.terminate()
    assert answer.json() == {
        "translation": hf_bantu.load(tmp_path / "export").translate("red dog runs", to="zu")
    }


def test_the_requirements_for_translating_are_the_package_s_own():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    declared = set(project["dependencies"]).union(*project["optional-dependencies"].values())
    listed = [
        line for line in (ROOT / "requirements-translate.txt").read_text().splitlines() if line[0] != "#"
    ]
    assert set(listed) <= declared and not [line for line in listed if line.startswith("torch")]


def test_the_notebook_goes_from_a_spreadsheet_to_a_pushed_model(hub, made_up_corpus, tmp_path, monkeypatch):
    monkeypatch.setattr(torch, "set_num_threads", lambda _: None)  # a tiny model is slower on all the cores
    book = Workbook()
    sides = [made_up.lines(made_up_corpus, "train", "en-zu", language)[:60] for language in ("en", "zu")]
    for row in [("English", "isiZulu"), *zip(*sides, strict=True)]:
        book.active.append(row)
    book.save(tmp_path / "sentences.xlsx")
    notebook = nbformat.read(ROOT / "notebooks" / "spreadsheet_to_hub.ipynb", as_version=4)
    nbformat.validate(notebook)

    def run_all():
        names = {}
        for cell in notebook.cells:
            tags = cell.metadata.get("tags", [])
            if cell.cell_type == "code" and "colab" not in tags:
                exec(cell.source, names)
            if "parameters" in tags:
                names.update(FOLDER=str(tmp_path), SIZE="tiny", STEPS=10, REPOSITORY="owner/mine")
        return Path(names["run"]) / "model.safetensors"

    weights = run_all()
    assert hub.repositories["owner/mine"].private
    assert hub.repositories["owner/mine"].files["model.safetensors"] == weights.read_bytes()
    trained = weights.stat().st_mtime_ns
    assert run_all().stat().st_mtime_ns == trained  # as after a disconnect
