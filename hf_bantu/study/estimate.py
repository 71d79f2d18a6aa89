"""How long a study's runs will take, before any has been timed."""

import time

import torch

from hf_bantu.evaluation.outside import OutsideSystem
from hf_bantu.models import find_family
from hf_bantu.runner.spec.run_spec import RunSpec
from hf_bantu.training.forecast import likely_tokens
from hf_bantu.training.machine import precision

# What a token costs, in operations at the speed of a large matrix product. From timed CPU runs.
OPERATIONS_A_TOKEN = {"thesis": 110e6, "small": 14e6, "tiny": 3e6}
FEWEST_SECONDS_A_STEP = 0.02
# A CPU's matrix unit (AMX) multiplies several times faster, but leaves the rest of a step as it is.
MOST_OPERATIONS_A_CORE = 150e9
SCORING_SECONDS_A_SENTENCE = {"thesis": 0.2, "small": 0.04, "tiny": 0.01}
SECONDS_TO_SET_UP = 5  # without it, a run of a few steps would set the pace of all that follow
TOKENS_A_PAIR = 60
SECONDS_A_FILE, SECONDS_A_MODEL = 2, 60  # to score an outside system


def operations_a_second(device: torch.device) -> float:
    kind = {"bf16": torch.bfloat16, "fp16": torch.float16, None: torch.float32}[precision(device)]
    matrix, seconds = torch.ones(1024, 1024, device=device, dtype=kind), []
    for _ in range(4):
        started = time.perf_counter()
        (matrix @ matrix)[0, 0].item()  # reading waits for a GPU
        seconds.append(time.perf_counter() - started)
    speed = 2 * 1024**3 / min(seconds)
    return min(speed, MOST_OPERATIONS_A_CORE * torch.get_num_threads()) if device.type == "cpu" else speed


def estimate_seconds(spec: RunSpec | OutsideSystem, device: torch.device, speed: float) -> float:
    """Right to within a factor of about two for a model of ours; a pretrained one takes longer."""
    if isinstance(spec, OutsideSystem):
        return SECONDS_A_MODEL if spec.model else SECONDS_A_FILE
    request, corpus = spec.request, spec.corpus
    if request.minutes:
        return 60 * request.minutes
    if seconds_a_pair := find_family(spec.family_name).seconds_a_pair:
        return corpus.sizes("train").get(request.pair, 0) * seconds_a_pair
    settings = spec.settings.by_family(device)[spec.family_name]
    batch = settings.model_dump().get("batch_tokens", 2000)
    pairs = sum(corpus.sizes("train")[direction] for stage in spec.budgeted for direction in stage.directions)
    steps = request.steps or likely_tokens(pairs * TOKENS_A_PAIR, batch) / batch
    tested = sum(corpus.sizes("test").get(direction, 0) for direction in spec.routes)
    step = max(FEWEST_SECONDS_A_STEP, batch * OPERATIONS_A_TOKEN[spec.settings.size] / speed)
    return SECONDS_TO_SET_UP + steps * step + tested * SCORING_SECONDS_A_SENTENCE[spec.settings.size]
