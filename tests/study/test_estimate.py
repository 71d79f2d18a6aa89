import itertools

import pytest
import torch

from hf_bantu.study import estimate


def speed_if_a_product_takes(seconds, monkeypatch, *, amx=False):
    clock = itertools.count(step=seconds)
    monkeypatch.setattr(estimate.time, "perf_counter", lambda: next(clock))
    monkeypatch.setattr(torch, "get_num_threads", lambda: 1)
    monkeypatch.setattr(torch.cpu, "_is_amx_tile_supported", lambda: amx)
    return estimate.operations_a_second(torch.device("cpu"))


def test_a_slower_core_is_given_more_time(monkeypatch):
    assert speed_if_a_product_takes(0.1, monkeypatch) == pytest.approx(21.5e9, rel=0.01)


@pytest.mark.parametrize(
    ("amx", "product_seconds", "step_seconds"),
    [(True, 0.002, 0.28), (False, 0.004, 0.1)],
    ids=["a Xeon core with AMX", "an EPYC core with bf16"],
)
def test_a_small_step_is_estimated_within_twice_its_measured_time(
    amx, product_seconds, step_seconds, monkeypatch
):
    speed = speed_if_a_product_takes(product_seconds, monkeypatch, amx=amx)
    assert step_seconds / 2 < 3000 * estimate.OPERATIONS_A_TOKEN["small"] / speed < step_seconds * 2
