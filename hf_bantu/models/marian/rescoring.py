"""The log probabilities of many translations of one sentence. Beginnings that they share are read once."""

import numpy as np
import torch
from transformers import MarianMTModel

from hf_bantu.models.marian.decoder import Decoder

MOST_TOKENS = 4096  # at once, since attention grows with their square. Most are shared, and count once.


@torch.inference_mode()
def log_probs(model: MarianMTModel, source: list[int], targets: list[list[int]]) -> list[float]:
    if not targets:
        return []
    decoder, size = Decoder(model, [source], 1), max(1, MOST_TOKENS // max(map(len, targets)))
    groups = (targets[start : start + size] for start in range(0, len(targets), size))
    return [total for group in groups for total in _of_tree(decoder, group)]


def _of_tree(decoder: Decoder, targets: list[list[int]]) -> list[float]:
    nodes = {(0, decoder.model.config.decoder_start_token_id): 0}  # by the node before, and the token
    positions, paths = [0], []
    for target in targets:
        path = [0]
        for token in target[:-1]:
            path.append(nodes.setdefault((path[-1], token), len(nodes)))
            if len(nodes) > len(positions):
                positions.append(len(path) - 1)
        paths.append(path)
    past = np.eye(len(nodes), dtype=bool)
    for (parent, _), node in nodes.items():
        past[node] |= past[parent]

    def tensor(values: list[int] | np.ndarray) -> torch.Tensor:
        return torch.as_tensor(values, device=decoder.model.device)

    logits = decoder.read_tree(tensor([token for _, token in nodes]), tensor(positions), tensor(past))
    chosen = logits.log_softmax(-1)[tensor(np.concatenate(paths)), tensor(np.concatenate(targets))]
    return np.add.reduceat(chosen.cpu().numpy(), np.cumsum([0, *map(len, targets[:-1])])).tolist()
