import itertools

import pytest
import torch

from hf_bantu.study import estimate


def speed_if_a_product_takes(seconds, monkeypatch):
    clock = itertools.count(step=seconds)
    monkeypatch.setattr(estimate.time, "perf_counter", lambda: next(clock))
    monkeypatch.setattr(torch, "get_num_threads", lambda: 1)
    return estimate.operations_a_second(torch.device("cpu"))


def test_a_slower_core_is_given_more_time(monkeypatch):
    assert speed_if_a_product_takes(0.1, monkeypatch) == pytest.approx(21.5e9, rel=0.01)


def test_a_matrix_unit_does_not_shrink_the_estimate_below_what_a_step_takes(monkeypatch):
    # A Xeon core with AMX took 2 ms for the product, and 0.28 s for a `small` step of 3,000 tokens.
    step = 3000 * estimate.OPERATIONS_A_TOKEN["small"] / speed_if_a_product_takes(0.002, monkeypatch)
    assert 0.28 / 2 < step < 0.28 * 2
