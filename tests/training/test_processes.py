"""Real processes under `accelerate launch`."""

import json
import os
import socket
import subprocess
import sys
import time

import psutil
import pytest
import torch
from safetensors.torch import load_file

import hf_bantu
from hf_bantu.plan.recipes import FOLDER
from tests import made_up


def launch(corpus, output, *, processes, steps, **settings):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    several = ["--multi_gpu", "--main_process_ip", "127.0.0.1", "--main_process_port", port]
    command = [sys.executable, "-m", "accelerate.commands.launch", "--num_processes", processes]
    command += [
        *(several if processes > 1 else []),
        FOLDER / "baseline.py",
        "--data",
        corpus,
        "--output",
        output,
    ]
    command += ["--size", "tiny", "--steps", steps, "--no-filter", "language"]
    command += [part for key, value in settings.items() for part in ("--set", f"{key}={value}")]
    environment = {**os.environ, "CUDA_VISIBLE_DEVICES": ""}
    environment.pop("OMP_NUM_THREADS", None)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(list(map(str, command)), env=environment, **pipes)


def finish(process):
    stdout, stderr = process.communicate(timeout=300)
    assert process.returncode == 0, stderr
    return stdout, stderr


@pytest.mark.skipif(sys.platform != "linux", reason="counts the cores as Linux does")
def test_one_launched_process_uses_every_core(made_up_corpus, tmp_path):
    finish(launch(made_up_corpus, tmp_path, processes=1, steps=1))
    machine = json.loads((tmp_path / "results.json").read_text())["machine"]
    assert machine["threads"] == len(os.sched_getaffinity(0))


def test_two_processes_make_the_update_of_one_and_report_once(made_up_corpus, tmp_path):
    settings = {"optim": "sgd", "learning_rate": 0.5, "max_grad_norm": 0, "warmup_steps": 0, "dropout": 0}
    stdout, stderr = finish(launch(made_up_corpus, tmp_path / "two", processes=2, steps=4, **settings))
    hf_bantu.train("baseline", **made_up.options(made_up_corpus, tmp_path / "one", **settings))
    torch.testing.assert_close(*(load_file(tmp_path / name / "model.safetensors") for name in ("one", "two")))
    assert json.loads((tmp_path / "two" / "results.json").read_text())["machine"]["processes"] == 2
    assert stdout.count("en-zu") == stderr.count("The model is in") == 1


def test_two_killed_processes_resume_to_the_very_weights(made_up_corpus, tmp_path):
    def start(name):
        return launch(made_up_corpus, tmp_path / name, processes=2, steps=100, save_steps=7, dropout=0.1)

    finish(start("unbroken"))
    victim = start("broken")
    while not list(tmp_path.glob("broken/checkpoints/stage-1/checkpoint-??")):
        assert victim.poll() is None, victim.stderr.read()
        time.sleep(0.01)
    for process in [*psutil.Process(victim.pid).children(recursive=True), victim]:
        process.kill()
    victim.communicate()
    assert "Resuming from step" in finish(start("broken"))[1]
    assert len({(tmp_path / name / "model.safetensors").read_bytes() for name in ("unbroken", "broken")}) == 1
