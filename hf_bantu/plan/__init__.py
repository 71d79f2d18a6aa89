"""A protocol as data."""

from hf_bantu.plan.plan import Plan
from hf_bantu.plan.stages import TEACHER, Best, Chain, Generate, Stage, Train

__all__ = ["TEACHER", "Best", "Chain", "Generate", "Plan", "Stage", "Train"]
