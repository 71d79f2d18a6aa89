"""Ctrl-C in the middle of a run with the fixed-shape step."""

import itertools

from hf_bantu.training.steps import graph_step


def interrupt_at_step(step, monkeypatch):
    calls, packed = itertools.count(1), graph_step.packed

    def interrupted(*args):
        if next(calls) == step:
            raise KeyboardInterrupt
        return packed(*args)

    monkeypatch.setattr(graph_step, "packed", interrupted)
