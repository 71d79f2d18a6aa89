"""Run the two halves of a batch side by side, each on half of the CPU's threads.

Threads that share one operation wait for each other at its end, and idle while Python starts the next.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from typing import TypeVar

import torch

# The halves' gradients are added as they arrive. With a third, that order would change the rounding.
LANES = 2

Item = TypeVar("Item")
Result = TypeVar("Result")


class Lanes:
    def __init__(self) -> None:
        self.threads = torch.get_num_threads()
        self.pool = ThreadPoolExecutor(LANES, initializer=self._take_threads)

    def _take_threads(self) -> None:
        torch.get_num_threads()  # torch sets a thread up on first use, which would undo the next line
        torch.set_num_threads(self.threads // LANES)

    def run(self, work: Callable[[int], Result]) -> list[Result]:
        """Each lane's result. An error is raised only once both have stopped."""
        running = [self.pool.submit(work, lane) for lane in range(LANES)]
        wait(running)
        return [lane.result() for lane in running]

    def close(self) -> None:
        self.pool.shutdown()
        torch.set_num_threads(self.threads)  # or threads started later would take a lane's share


def in_lanes(
    work: Callable[[Sequence[Item]], list[Result]], items: Sequence[Item], device: torch.device
) -> list[Result]:
    """`work(items)`, with every other item in each lane where the device has lanes."""
    if not has_lanes(device) or len(items) < LANES:
        return work(items)
    with closing(Lanes()) as lanes:
        halves = lanes.run(lambda lane: work(items[lane::LANES]))
    return [halves[index % LANES][index // LANES] for index in range(len(items))]


def has_lanes(device: torch.device) -> bool:
    return device.type == "cpu" and torch.get_num_threads() % LANES == 0
