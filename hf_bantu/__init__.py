"""Translation models for isiZulu, isiXhosa, chiShona and their relatives."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from hf_bantu.errors import HfBantuError
from hf_bantu.plan import Best, Chain, Generate, Plan, Train
from hf_bantu.plan.roles import Roles, Sizes
from hf_bantu.scoring.scores import METRIC_PATH, score
from hf_bantu.system.cores import limit_spinning

if TYPE_CHECKING:
    from hf_bantu.cli import run_recipe
    from hf_bantu.documents import translate_file
    from hf_bantu.evaluation.evaluating import evaluate
    from hf_bantu.loading import load
    from hf_bantu.publishing.exporting import export
    from hf_bantu.publishing.hub import push
    from hf_bantu.reporting.comparison import compare
    from hf_bantu.reporting.study import report
    from hf_bantu.runner.extend import correct, extend, refit
    from hf_bantu.runner.train import train
    from hf_bantu.study.running import run_study

limit_spinning()

__all__ = [
    "METRIC_PATH",
    "Best",
    "Chain",
    "Generate",
    "HfBantuError",
    "Plan",
    "Roles",
    "Sizes",
    "Train",
    "compare",
    "correct",
    "evaluate",
    "export",
    "extend",
    "load",
    "push",
    "refit",
    "report",
    "run_recipe",
    "run_study",
    "score",
    "train",
    "translate_file",
]

# Imported on first use, since torch takes seconds.
_LAZY = {
    "compare": "hf_bantu.reporting.comparison",
    "correct": "hf_bantu.runner.extend",
    "evaluate": "hf_bantu.evaluation.evaluating",
    "export": "hf_bantu.publishing.exporting",
    "extend": "hf_bantu.runner.extend",
    "load": "hf_bantu.loading",
    "push": "hf_bantu.publishing.hub",
    "refit": "hf_bantu.runner.extend",
    "run_recipe": "hf_bantu.cli",
    "report": "hf_bantu.reporting.study",
    "run_study": "hf_bantu.study.running",
    "train": "hf_bantu.runner.train",
    "translate_file": "hf_bantu.documents",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'hf_bantu' has no attribute {name!r}")
    return getattr(import_module(_LAZY[name]), name)
