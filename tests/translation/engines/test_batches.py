import pytest
import torch

from hf_bantu.errors import RunError
from hf_bantu.translation.engines.batches import Batcher

SOURCES = [[index] * (1 + index % 7) for index in range(50)]


def device_with(room, shortage, sizes):
    def generate(batch):
        sizes.append(2 * len(batch) * max(map(len, batch)))
        if sizes[-1] > room:
            raise shortage
        return [row[0] for row in batch]

    return generate


@pytest.mark.parametrize("shortage", [torch.OutOfMemoryError(), RuntimeError("MPS backend out of memory")])
def test_batches_go_by_tokens_and_shrink_for_good_when_memory_runs_out(shortage):
    batcher, sizes = Batcher(tokens=200), []
    assert batcher.map(device_with(60, shortage, sizes), SOURCES, beams=2) == list(range(50))
    assert [size for size in sizes if size > 60] == [196, 98]
    batcher.map(device_with(60, shortage, sizes := []), SOURCES, beams=2)
    assert max(sizes) <= 60


def test_only_a_shortage_of_memory_is_retried_and_not_for_ever():
    with pytest.raises(RunError, match="--device cpu"):
        Batcher(tokens=200).map(device_with(5, torch.OutOfMemoryError(), []), SOURCES, beams=2)
    with pytest.raises(RuntimeError, match="another fault"):
        Batcher(tokens=200).map(device_with(60, RuntimeError("another fault"), []), SOURCES, beams=2)


def test_a_larger_model_takes_fewer_tokens():
    assert Batcher.for_gpu(600_000_000).tokens < Batcher.for_gpu(12_000_000).tokens
