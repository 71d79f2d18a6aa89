"""The three ways in which a decoder reads the source. What needs no earlier step is outside the loops."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor, nn

from hf_bantu.models.recurrent.cell import CELLS, State
from hf_bantu.models.recurrent.config import RecurrentConfig
from hf_bantu.models.recurrent.encoder import Source
from hf_bantu.models.recurrent.prior import Prior
from hf_bantu.models.recurrent.product import Product, full_precision

SCORE_GAIN = 3  # without it, additive attention takes many steps to grow sharp


class Step(NamedTuple):
    state: State
    context: Tensor  # [rows, d_model]: what was read from the source
    weights: Tensor | None = None  # [rows, 1, source columns]


class Decoder(nn.Module):
    """`forward` takes the previous tokens [steps, rows, d_model], and goes on after `done` steps."""

    def __init__(self, config: RecurrentConfig) -> None:
        super().__init__()
        self.config, self.cell = config, CELLS[config.cell]
        self.gates = self.cell.gates * config.hidden_size
        self.bridge = nn.Linear(config.hidden_size, config.hidden_size)
        self.from_token = nn.Linear(config.d_model, self.gates)
        self.from_state = nn.Linear(config.hidden_size, self.gates, bias=False)
        if config.attention != "none":
            self.prior = Prior(config)

    def start(self, source: Source) -> Step:
        hidden = self.bridge(source.summary).float().tanh()
        return Step((hidden,) * self.cell.parts, hidden.new_zeros(len(hidden), self.config.d_model))

    def updater(self, embedded: Tensor) -> Callable[[Tensor, State], State]:
        recurrent = _linear(self.from_state, embedded)
        return lambda driven, state: self.cell.step(driven, recurrent(state[0]), state)


class FixedVectorDecoder(Decoder):
    """Cho et al. 2014: every step is given the same summary."""

    def __init__(self, config: RecurrentConfig) -> None:
        super().__init__(config)
        self.from_summary = nn.Linear(config.hidden_size, self.gates, bias=False)
        self.context = nn.Linear(config.hidden_size, config.d_model)

    def forward(self, embedded: Tensor, source: Source, step: Step, done: int) -> list[Step]:
        update, context, steps = self.updater(embedded), self.context(source.summary).float(), []
        driven = self.from_token(embedded) + self.from_summary(source.summary)
        with full_precision(embedded):
            for from_token in driven.float():
                steps.append(step := Step(update(from_token, step.state), context))
        return steps


class AdditiveDecoder(Decoder):
    """Bahdanau et al. 2015: attend from the previous state, then update it with what was found."""

    def __init__(self, config: RecurrentConfig) -> None:
        super().__init__(config)
        self.from_context = nn.Linear(config.d_model, self.gates, bias=False)
        self.state_query = nn.Linear(config.hidden_size, config.d_model // 2, bias=False)
        self.token_query = nn.Linear(config.d_model, config.d_model // 2, bias=False)
        self.score = nn.Linear(config.d_model // 2, 1, bias=False)

    def forward(self, embedded: Tensor, source: Source, step: Step, done: int) -> list[Step]:
        update, read, steps = self.updater(embedded), _reader(source, embedded), []
        ask = Product(self.state_query.weight.T, self.token_query(embedded))
        drive = Product(self.from_context.weight.T, self.from_token(embedded))
        # tanh(x) is 2 sigmoid(2x) - 1, and softmax ignores the 1. A CPU's sigmoid is much the faster.
        keys, score = 2 * source.additive_keys, 2 * SCORE_GAIN * self.score.weight[0]
        with full_precision(embedded):
            for prior in self.prior(source.is_real, done, len(embedded)):
                matches = keys.add(ask(step.state[0])[:, None], alpha=2).sigmoid_()
                weights = ((matches @ score)[:, None] + prior).softmax(-1)
                context = read(weights).squeeze(1)
                steps.append(step := Step(update(drive(context), step.state), context, weights))
        return steps


class MultiplicativeDecoder(Decoder):
    """Luong et al. 2015: update the state, attend from it, and feed the outcome to the next step."""

    def __init__(self, config: RecurrentConfig) -> None:
        super().__init__(config)
        self.query = nn.Linear(config.hidden_size, config.d_model, bias=False)
        self.combine = nn.Linear(config.d_model + config.hidden_size, config.d_model, bias=False)
        if config.input_feeding:
            self.from_context = nn.Linear(config.d_model, self.gates, bias=False)
        if config.attention == "local":
            self.position = nn.Sequential(
                nn.Linear(config.hidden_size, config.d_model), nn.Tanh(), nn.Linear(config.d_model, 1)
            )

    def forward(self, embedded: Tensor, source: Source, step: Step, done: int) -> list[Step]:
        update, read, steps = self.updater(embedded), _reader(source, embedded), []
        ask, combine = _linear(self.query, embedded), _linear(self.combine, embedded)
        keys = source.annotations.mT * self.config.d_model**-0.5
        score = Product(keys, self.prior(source.is_real, done, len(embedded)))
        driven, is_local = self.from_token(embedded), self.config.attention == "local"
        feed = Product(self.from_context.weight.T, driven) if self.config.input_feeding else None
        with full_precision(embedded):
            for from_token in driven:
                state = update(feed(step.context) if feed else from_token.float(), step.state)
                scores = score(ask(state[0])[:, None])
                weights = self._near_position(scores, state[0], source) if is_local else scores.softmax(-1)
                attentional = combine(torch.cat([read(weights).squeeze(1), state[0]], -1)).tanh()
                steps.append(step := Step(state, attentional, weights))
        return steps

    def _near_position(self, scores: Tensor, hidden: Tensor, source: Source) -> Tensor:
        """Weights within a window around a predicted position, which learns through their Gaussian."""
        centre = (source.is_real.sum(1, keepdim=True) - 1) * self.position(hidden).sigmoid()
        columns = torch.arange(scores.shape[-1], device=scores.device)
        distance = (columns - centre[:, None]) / self.config.attention_window
        inside = scores.masked_fill(distance.abs() > 1, -torch.inf).softmax(-1)
        return inside * (-2 * distance.square()).exp()  # its deviation is half the window


def _linear(layer: nn.Linear, embedded: Tensor) -> Product:
    return Product(layer.weight.T, embedded.new_zeros(()).expand(*embedded.shape[:2], layer.out_features))


def _reader(source: Source, embedded: Tensor) -> Product:
    """From weights [rows, 1, columns] to their sum of the annotations [rows, 1, d_model]."""
    return Product(source.annotations, torch.zeros_like(embedded)[:, :, None])


DECODERS: dict[str, type[Decoder]] = {
    "none": FixedVectorDecoder,
    "additive": AdditiveDecoder,
    "global": MultiplicativeDecoder,
    "local": MultiplicativeDecoder,
}
