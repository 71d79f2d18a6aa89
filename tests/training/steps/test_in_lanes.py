import threading

import pytest
import torch

from hf_bantu.training.steps.lanes import in_lanes


@pytest.mark.parametrize(("threads", "count"), [(1, 5), (2, 0), (2, 1), (2, 5), (2, 6)])
def test_items_keep_their_order_and_the_threads_are_given_back(threads, count):
    before = torch.get_num_threads()
    torch.set_num_threads(threads)
    try:
        found = in_lanes(
            lambda share: [(item, threading.get_ident()) for item in share], range(count), torch.device("cpu")
        )
        assert torch.get_num_threads() == threads
    finally:
        torch.set_num_threads(before)
    assert [item for item, _ in found] == list(range(count))
    assert any(thread != threading.get_ident() for _, thread in found) == (threads == 2 and count > 1)
