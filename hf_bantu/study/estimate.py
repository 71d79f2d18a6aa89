"""How long a study's runs will take, before any has been timed."""

import math
import time

import torch

from hf_bantu.corpus import Corpus
from hf_bantu.corpus.bitext import BACKGROUND
from hf_bantu.evaluation.outside import OutsideSystem
from hf_bantu.models import find_family
from hf_bantu.plan import Train
from hf_bantu.runner.spec.run_spec import RunSpec
from hf_bantu.study.sizes import pairs_by_role
from hf_bantu.training.forecast import likely_tokens
from hf_bantu.training.machine import precision

# What a token costs, in operations at the speed of a large matrix product. From timed CPU runs.
OPERATIONS_A_TOKEN = {"thesis": 110e6, "small": 14e6, "tiny": 3e6}
FEWEST_SECONDS_A_STEP = 0.02
# A CPU's matrix unit (AMX) multiplies several times faster, but leaves the rest of a step as it is.
MOST_OPERATIONS_AN_AMX_CORE = 150e9
SCORING_SECONDS_A_SENTENCE = {"thesis": 0.2, "small": 0.04, "tiny": 0.01}
SECONDS_TO_SET_UP = 5  # without it, a run of a few steps would set the pace of all that follow
TOKENS_A_PAIR = 60
TUNING_SECONDS_A_PAIR = 0.05  # of dev, which the statistical system translates in every round
SECONDS_A_FILE, SECONDS_A_MODEL = 2, 60  # to score an outside system


def operations_a_second(device: torch.device) -> float:
    kind = {"bf16": torch.bfloat16, "fp16": torch.float16, None: torch.float32}[precision(device)]
    matrix, seconds = torch.ones(1024, 1024, device=device, dtype=kind), []
    for _ in range(4):
        started = time.perf_counter()
        (matrix @ matrix)[0, 0].item()  # reading waits for a GPU
        seconds.append(time.perf_counter() - started)
    speed = 2 * 1024**3 / min(seconds)
    if device.type == "cpu" and torch.cpu._is_amx_tile_supported():
        return min(speed, MOST_OPERATIONS_AN_AMX_CORE * torch.get_num_threads())
    return speed


def estimate_seconds(spec: RunSpec | OutsideSystem, device: torch.device, speed: float) -> float:
    """Right to within a factor of about two for a model of ours; a pretrained one takes longer."""
    if isinstance(spec, OutsideSystem):
        return SECONDS_A_MODEL if spec.model else SECONDS_A_FILE
    request, corpus = spec.request, spec.corpus
    building = sum(_building_seconds(stage, spec) for stage in spec.plan.trainings)
    if find_family(spec.family_name).seconds_a_pair:
        return min(SECONDS_TO_SET_UP + building, 60 * (request.minutes or math.inf))
    if request.minutes:
        return 60 * request.minutes
    settings = spec.settings.by_family(device)[spec.family_name]
    batch = settings.model_dump().get("batch_tokens", 2000)
    tokens = sum(likely_tokens(_pairs(stage, corpus) * TOKENS_A_PAIR, batch) for stage in spec.budgeted)
    tested = sum(corpus.sizes("test").get(direction, 0) for direction in spec.routes)
    step = max(FEWEST_SECONDS_A_STEP, batch * OPERATIONS_A_TOKEN[spec.settings.size] / speed)
    training = (request.steps or tokens / batch) * step
    return SECONDS_TO_SET_UP + building + training + tested * SCORING_SECONDS_A_SENTENCE[spec.settings.size]


def _building_seconds(stage: Train, spec: RunSpec) -> float:
    """Of a model whose time goes by pairs, and 0 for a network."""
    family = find_family(spec.family_of(stage))
    if not family.seconds_a_pair:
        return 0
    tuned = min(family.dev_pairs, spec.corpus.sizes("dev").get(stage.directions[0], 0))
    return _pairs(stage, spec.corpus) * family.seconds_a_pair + tuned * TUNING_SECONDS_A_PAIR


def _pairs(stage: Train, corpus: Corpus) -> float:
    """With its synthetic pairs, and as much of the background as the stage takes."""
    pairs = 0.0
    for generation in stage.synthetic:
        language = generation.direction.source
        pairs += len(corpus.text_in(language)) + generation.distil * len(corpus.sentences(language))
    for direction in stage.directions:
        counts = pairs_by_role(corpus, direction)
        own = counts.total() - counts[BACKGROUND]
        most = stage.background * own if own and stage.background is not None else math.inf
        pairs += own + min(counts[BACKGROUND], most)
    return pairs
