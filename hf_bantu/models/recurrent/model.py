"""The recurrent encoder-decoder as a `PreTrainedModel` that can `generate`."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import GenerationMixin, PreTrainedModel, initialization
from transformers.modeling_outputs import Seq2SeqLMOutput

from hf_bantu.models.recurrent.config import RecurrentConfig
from hf_bantu.models.recurrent.decoders import DECODERS, Step
from hf_bantu.models.recurrent.encoder import Encoder, Source
from hf_bantu.translation.engines.transformers_engine import IGNORED


@dataclass
class RecurrentCache:
    """The last step, which is all that a recurrent decoder remembers."""

    step: Step
    length: int
    is_compileable = False

    def get_seq_length(self) -> int:
        return self.length

    def reorder_cache(self, beams: Tensor) -> None:
        self.step = Step(tuple(part[beams] for part in self.step.state), self.step.context[beams])


class RecurrentModel(PreTrainedModel, GenerationMixin):
    config: RecurrentConfig

    def __init__(self, config: RecurrentConfig) -> None:
        super().__init__(config)
        self.encoder, self.decoder = Encoder(config), DECODERS[config.attention](config)
        self.maxout = nn.Linear(config.hidden_size + 2 * config.d_model, 2 * config.d_model)
        self.norm = nn.LayerNorm(config.d_model)
        self.logits_bias = nn.Parameter(torch.zeros(config.vocab_size))
        self.post_init()

    def _init_weights(self, module: nn.Module) -> None:
        for name, weight in module.named_parameters(recurse=False):
            if weight.ndim == 2:
                initialization.normal_(weight, std=weight.shape[1] ** -0.5)
            else:
                initialization.constant_(weight, 0 if "bias" in name else 1)

    @classmethod
    def _supports_default_dynamic_cache(cls) -> bool:
        return False  # `forward` makes its own

    def get_input_embeddings(self) -> nn.Embedding:
        return self.encoder.embeddings

    def forward(
        self,
        input_ids: Tensor | None = None,
        attention_mask: Tensor | None = None,
        decoder_input_ids: Tensor | None = None,
        encoder_outputs: Source | None = None,
        cache: RecurrentCache | None = None,
        labels: Tensor | None = None,
        use_cache: bool = False,
        output_attentions: bool = False,
        **_: Any,
    ) -> Seq2SeqLMOutput:
        source = self.encoder(input_ids, attention_mask) if encoder_outputs is None else encoder_outputs
        if decoder_input_ids is None:
            if labels is None:
                raise ValueError("Give labels or decoder_input_ids.")
            decoder_input_ids = self.prepare_decoder_input_ids_from_labels(labels)
        features, steps = self._decode(decoder_input_ids, source, cache)
        logits = self._logits(features)
        output: dict[str, Any] = {"logits": logits}
        if labels is not None:
            output["loss"] = functional.cross_entropy(logits.mT.float(), labels, ignore_index=IGNORED)
        if use_cache:
            output["cache"] = RecurrentCache(steps[-1], len(steps) + (cache.length if cache else 0))
        if output_attentions and (weights := [step.weights for step in steps if step.weights is not None]):
            output["cross_attentions"] = (torch.stack(weights, 2),)  # one layer, of one head
        return Seq2SeqLMOutput(**output)

    def real_logits(self, input_ids: Tensor, attention_mask: Tensor, labels: Tensor) -> Tensor:
        """The logits [target tokens, vocabulary] of `forward`, with none made for padding."""
        previous_ids = self.prepare_decoder_input_ids_from_labels(labels)
        features, _ = self._decode(previous_ids, self.encoder(input_ids, attention_mask))
        real = (labels != IGNORED).flatten().nonzero().squeeze(1)
        return self._logits(features.flatten(0, 1).index_select(0, real))

    def prepare_decoder_input_ids_from_labels(self, labels: Tensor) -> Tensor:
        previous = functional.pad(labels[:, :-1], (1, 0), value=self.config.decoder_start_token_id)
        return previous.where(previous != IGNORED, self.config.pad_token_id)

    def _decode(
        self, ids: Tensor, source: Source, cache: RecurrentCache | None = None
    ) -> tuple[Tensor, list[Step]]:
        """Each step's state, context and previous token side by side, as [rows, steps, width]."""
        embedded = self.encoder.embed(ids.T)
        cache = cache or RecurrentCache(self.decoder.start(source), 0)
        steps = self.decoder(embedded, source, cache.step, cache.length)
        hidden = torch.stack([step.state[0] for step in steps], 1)
        contexts = torch.stack([step.context for step in steps], 1)
        return torch.cat([hidden, contexts, embedded.transpose(0, 1)], -1), steps

    def _logits(self, features: Tensor) -> Tensor:
        first, second = self.maxout(self.encoder.drop(features)).chunk(2, -1)
        maximum = first + (second - first).relu()  # torch.maximum has a slow gradient
        return functional.linear(self.norm(maximum), self.encoder.embeddings.weight, self.logits_bias)
