"""The beam search of `generate`, which here stops working on a sentence once it is settled."""

from typing import NamedTuple

import torch
from torch import Tensor
from transformers import GenerationConfig, MarianMTModel

from hf_bantu.batch import Sentences
from hf_bantu.models.marian.decoder import Decoder
from hf_bantu.models.marian.guidance import Guidance

FOLLOWED_OPTIONS = {
    *("num_beams", "length_penalty", "suppress_tokens", "max_length", "use_cache", "transformers_version"),
    *("pad_token_id", "decoder_start_token_id", "eos_token_id", "forced_eos_token_id"),
}


def can_follow(config: GenerationConfig) -> bool:
    """False once a user has added an option, such as `no_repeat_ngram_size`."""
    return config.to_diff_dict().keys() <= FOLLOWED_OPTIONS


class Hypothesis(NamedTuple):
    ids: list[int]
    score: float  # the mean log probability of its tokens, less any guidance


class Finished:
    """A sentence's best translations so far, one for each beam. Scores are penalised for length."""

    def __init__(self, beams: int) -> None:
        self.beams = beams
        self.ranked: list[tuple[float, list[int]]] = []

    def add(self, score: float, ids: list[int]) -> None:
        self.ranked = sorted([*self.ranked, (score, ids)], key=lambda ranked: -ranked[0])[: self.beams]

    def is_open_to(self, score: float) -> bool:
        return len(self.ranked) < self.beams or score > self.ranked[-1][0]


@torch.inference_mode()
def search(
    model: MarianMTModel, sources: Sentences, limits: list[int], beams: int, guidance: Guidance | None = None
) -> list[list[Hypothesis]]:
    """The best translations of each source, one for each beam, the best first.

    With its </s>, a translation is no longer than its limit.
    """
    config, device = model.generation_config, model.device
    penalty = 1.0 if config.length_penalty is None else config.length_penalty
    decoder, finished = Decoder(model, sources, beams), [Finished(beams) for _ in sources]
    unsettled = list(range(len(sources)))
    ids = torch.full((len(sources), beams, 1), config.decoder_start_token_id, device=device)
    scores = torch.zeros(len(sources), beams, device=device)
    scores[:, 1:] = -torch.inf  # the beams start alike, so only one counts

    while unsettled:
        length = ids.shape[2]
        at_limit = [row for row, sentence in enumerate(unsettled) if limits[sentence] <= length]
        log_probs = _next_token_log_probs(
            decoder.read(ids[..., -1]), config, is_first=length == 1, at_limit=at_limit
        )
        if guidance:
            log_probs = guidance(ids.flatten(0, 1), log_probs.flatten(0, 1)).view_as(log_probs)
        # Each beam can end in one way, so half of these go on.
        scores, choices = log_probs.add_(scores[..., None]).flatten(1).topk(2 * beams)
        parents, tokens = choices // log_probs.shape[2], choices % log_probs.shape[2]
        ids = torch.cat([ids.take_along_dim(parents[..., None], 1), tokens[..., None]], 2)

        ends = tokens == config.eos_token_id
        ended = ends[:, :beams].nonzero(as_tuple=True)
        # All are read at once, since each reading waits for a GPU.
        endings = zip(ended[0].tolist(), scores[ended].tolist(), ids[ended].tolist(), strict=True)
        for row, score, row_ids in endings:
            finished[unsettled[row]].add(score / length**penalty, row_ids)
        scores, going_on = scores.masked_fill(ends, -torch.inf).topk(beams)
        ids = ids.take_along_dim(going_on[..., None], 1)
        decoder.continue_from(parents.gather(1, going_on))

        best_live = (scores[:, 0] / length**penalty).tolist()
        rows = [
            row
            for row, sentence in enumerate(unsettled)
            if length < limits[sentence] and finished[sentence].is_open_to(best_live[row])
        ]
        if len(rows) < len(unsettled):
            kept = torch.tensor(rows, dtype=torch.long, device=device)
            unsettled, ids, scores = [unsettled[row] for row in rows], ids[kept], scores[kept]
            decoder.keep(kept)
            if guidance:
                guidance.keep(kept)
    return [
        [Hypothesis(row, score * (len(row) - 1) ** (penalty - 1)) for score, row in result.ranked]
        for result in finished
    ]


def _next_token_log_probs(
    logits: Tensor, config: GenerationConfig, *, is_first: bool, at_limit: list[int]
) -> Tensor:
    log_probs = logits.log_softmax(-1, dtype=torch.float32)
    log_probs[..., config.suppress_tokens or []] = -torch.inf
    if is_first:
        log_probs[..., config.eos_token_id] = -torch.inf
    if at_limit:
        log_probs[at_limit] = -torch.inf
        log_probs[at_limit, :, config.eos_token_id] = 0
    return log_probs
