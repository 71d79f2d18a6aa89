"""A step of one fixed shape, which a CUDA GPU records once and then replays without Python.

One graph adds up a piece's gradients, and another clips and applies them, so a batch that overflows the
shape costs one more replay. All that changes between steps is held in tensors. Another device simply runs
the same two functions.
"""

import math
from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional

from hf_bantu.batch import Sentences
from hf_bantu.training.learner import FixedShapeLearner
from hf_bantu.training.schedule import Schedule
from hf_bantu.training.steps.half_precision import HalfPrecision, shaped_like
from hf_bantu.training.steps.muon import Muon
from hf_bantu.training.steps.operations import compiled_if
from hf_bantu.training.steps.packing import as_batch, packed
from hf_bantu.training.steps.step import Step

COLUMNS = 256  # a longer sentence gets a second shape, as wide as the model's positions
SLOTS_A_SIDE = 0.65  # for each token of a batch: half, and room for uneven sides and the ends of rows
FP16_SCALE = 2.0**14  # of the loss, so that small gradients survive; each overflow halves it
WARM_UP_RUNS = 3

Replay = Callable[[], None]


def capture(work: Replay, device: torch.device) -> Replay:
    """`work` is run a few times first, so that whatever it makes on first use exists."""
    if device.type != "cuda":
        work()
        return work
    side, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        for _ in range(WARM_UP_RUNS):
            work()
    torch.cuda.current_stream().wait_stream(side)
    with torch.cuda.graph(graph, stream=side):
        work()
    return graph.replay


def _summed_loss(logits: Tensor, expected: Tensor, smoothing: float) -> Tensor:
    return functional.cross_entropy(
        logits.float(), expected, ignore_index=-1, reduction="sum", label_smoothing=smoothing
    )


class GraphStep(Step):
    updates = True
    learner: FixedShapeLearner

    def __init__(self, learner: FixedShapeLearner, schedule: Schedule, seed: int, optimizer: Muon) -> None:
        super().__init__(learner, schedule, seed)
        self.optimizer, self.device = optimizer, learner.model.device
        self.weights = [weight for weight in learner.model.parameters() if weight.requires_grad]
        self.gradients = torch.zeros(sum(weight.numel() for weight in self.weights), device=self.device)
        self.gradient_parts = shaped_like(self.weights, self.gradients)
        half = torch.float16 if self.settings.fp16 else torch.bfloat16 if self.settings.bf16 else None
        self.predict = HalfPrecision(learner, half).predict_slots if half else learner.predict_slots
        self.loss, self.rate, self.dropout, self.tokens, self.scale = (
            torch.tensor(value, device=self.device)
            for value in (0.0, 0.0, 0.0, 1.0, FP16_SCALE if self.settings.fp16 else 1.0)
        )
        self.shapes: dict[int, tuple[Tensor, Replay]] = {}  # by columns
        self.update: Replay | None = None
        self.previous = torch.cuda.Event() if self.device.type == "cuda" else None

    def backward(self, sources: Sentences, targets: Sentences, tokens: int) -> Tensor:
        self.update = self.update or self._capture_update()
        longest = max(map(len, (*sources, *targets)))
        held, accumulate = self._shape(COLUMNS if longest <= COLUMNS else self.learner.positions)
        pieces = list(packed(sources, targets, *held.shape[2:]))
        seed = self.seeds()[0]
        if self.previous:
            pieces = [piece.pin_memory() for piece in pieces]
            self.previous.synchronize()  # this batch was built meanwhile; further ahead, the clock would lie
            torch.cuda.manual_seed(seed)  # a replay reads it from the host
        else:
            torch.manual_seed(seed)
        self.learner.model.config.dropout = self.schedule.dropout()
        self.dropout.fill_(self.schedule.dropout())
        self.rate.fill_(self.optimizer.param_groups[0]["lr"])
        self.tokens.fill_(tokens)
        self.loss.zero_()
        for piece in pieces:
            held.copy_(piece, non_blocking=True)
            accumulate()
        if self.previous:
            self.previous.record()
        self.update()
        return self.loss

    def forget(self) -> None:
        self.shapes.clear()
        self.gradients.zero_()

    def _shape(self, columns: int) -> tuple[Tensor, Replay]:
        if columns not in self.shapes:
            tokens = self.settings.batch_tokens * self.settings.gradient_accumulation_steps / self.pieces
            rows = math.ceil(SLOTS_A_SIDE * tokens / columns)
            # It starts empty, so capturing adds nothing to the gradients.
            held = torch.zeros(2, 3, rows, columns, dtype=torch.int64, device=self.device)
            self.shapes[columns] = held, capture(lambda: self._accumulate(held), self.device)
        return self.shapes[columns]

    def _accumulate(self, held: Tensor) -> None:
        batch, smoothing = as_batch(held), self.settings.label_smoothing_factor
        compiled = self.settings.torch_compile and held.shape[-1] == COLUMNS  # the wider shape is rare
        logits = self.predict(batch, self.dropout, compiled)
        loss = compiled_if(compiled, _summed_loss)(logits, batch.target.filled(-1).flatten(), smoothing)
        try:
            (loss * self.scale / self.tokens).backward()
            # Autograd would add each weight's gradient with a kernel of its own.
            torch._foreach_add_(self.gradient_parts, [weight.grad for weight in self.weights])
        finally:
            self.learner.model.zero_grad()
        self.loss.add_(loss.detach() / self.tokens)

    def _capture_update(self) -> Replay:
        """The rate is still zero, so capturing moves no weight. The optimiser's moments are put back."""
        state = self.optimizer.state
        before = {
            weight: {name: tensor.clone() for name, tensor in state[weight].items()} for weight in state
        }
        update = capture(self._update, self.device)
        for weight, moments in state.items():
            for name, moment in moments.items():
                moment.copy_(before[weight][name] if weight in before else torch.zeros_like(moment))
        return update

    @torch.no_grad()
    def _update(self) -> None:
        norm, rate = self.gradients.div_(self.scale).norm(), self.rate
        if self.settings.max_grad_norm:
            self.gradients.mul_((self.settings.max_grad_norm / (norm + 1e-6)).clamp(max=1))
        if self.settings.fp16:  # an overflowed step moves no weight
            is_finite = norm.isfinite()
            self.gradients.masked_fill_(~is_finite, 0)
            self.scale.div_(2 - is_finite.float())
            rate = rate * is_finite
        for weight, gradient in zip(self.weights, self.gradient_parts, strict=True):
            weight.grad = gradient
        try:
            self.optimizer.step_at(rate)
        finally:
            self.learner.model.zero_grad()  # so that Trainer's own clipping and update do nothing
        self.gradients.zero_()
