"""Start a model's embeddings from vectors of each language's text, rotated into one space."""

import logging
from collections.abc import Sequence

import numpy as np
import torch
from scipy.sparse import csr_array
from scipy.sparse.linalg import svds

from hf_bantu.languages import Direction
from hf_bantu.models.family import Job
from hf_bantu.translation.engines.transformers_engine import TransformersEngine

logger = logging.getLogger(__name__)

WINDOW = 10  # tokens to either side
SMOOTHING = 0.75  # of the contexts' frequencies, or rare ones would count for too much
FEWEST_OCCURRENCES = 3


def start_embeddings(job: Job, engine: TransformersEngine) -> None:
    """Tokens that the text lacks, the tags among them, keep their random start."""
    weight, pair = engine.model.get_input_embeddings().weight, next(iter(job.train))
    size, width = weight.shape

    def encode(lines: Sequence[str]) -> list[list[int]]:
        return [
            [token for token in ids if token != engine.eos_id] for ids in engine.encode_targets(lines, pair)
        ]

    spaces: dict[str, np.ndarray] = {}
    total = np.zeros((size, width))
    # The target's space is the common one.
    for language in sorted(job.monolingual, key=lambda language: (language != pair.target, language)):
        sentences = encode(list(dict.fromkeys(job.monolingual[language])))
        vectors, counts = learn_vectors(sentences, size, width, job.seed)
        # Anchors: the tokens that languages share, and the mean vectors of parallel sentences.
        anchors = [(vectors, _unit(total))]
        for direction, rows in job.train.items():
            sides = dict(zip(direction, (rows["source"], rows["target"]), strict=True))
            for own, other in (direction, Direction.reversed(direction)):
                if own == language and other in spaces:
                    anchors += [
                        (
                            _means(encode(sides[own][:]), vectors),
                            _means(encode(sides[other][:]), spaces[other]),
                        )
                    ]
        spaces[language] = (
            vectors @ rotation(*map(np.concatenate, zip(*anchors, strict=True))) if spaces else vectors
        )
        total += spaces[language] * (counts / max(counts.sum(), 1))[:, None]
    learnt = torch.from_numpy(total.any(axis=1))
    logger.info("%s embeddings start from the text of %s.", f"{learnt.sum():,}", ", ".join(spaces))
    with torch.no_grad():
        weight[learnt] = torch.from_numpy(_unit(total)).to(weight)[learnt] * weight.norm(dim=1).mean()


def learn_vectors(
    sentences: list[list[int]], size: int, width: int, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Centred unit vectors [size, width], zero for a rare token, and each token's count.

    They factorise the positive pointwise mutual information of neighbouring tokens.
    """
    tokens = np.array([token for ids in sentences for token in ids], dtype=int)
    counts = np.bincount(tokens, minlength=size)
    common = np.flatnonzero(counts >= FEWEST_OCCURRENCES)
    sentence_of = np.repeat(np.arange(len(sentences)), [len(ids) for ids in sentences])
    together = _neighbours(tokens, sentence_of, size)[common][:, common].tocoo()
    vectors = np.zeros((size, width))
    if together.nnz:
        totals = together.sum(axis=1)
        contexts = totals**SMOOTHING / (totals**SMOOTHING).sum()
        together.data = np.log(together.data / (totals[together.row] * contexts[together.col])).clip(min=0)
        learnt = _factorised(together.tocsr(), width, seed)
        vectors[common, : learnt.shape[1]] = _unit(learnt - learnt.mean(axis=0))
    return vectors, counts


def _neighbours(tokens: np.ndarray, sentence_of: np.ndarray, size: int) -> csr_array:
    """[size, size]: how often two tokens stand near each other in a sentence. Nearer counts for more."""
    together = csr_array((size, size))
    for distance in range(1, WINDOW + 1):
        is_inside = sentence_of[:-distance] == sentence_of[distance:]
        pairs = tokens[:-distance][is_inside], tokens[distance:][is_inside]
        together += csr_array((np.full(is_inside.sum(), 1 / distance), pairs), shape=(size, size))
    return together + together.T


def _factorised(matrix: csr_array, width: int, seed: int) -> np.ndarray:
    if width < matrix.shape[0]:
        start = np.random.default_rng(seed).standard_normal(matrix.shape[0])
        left, values, _ = svds(matrix, k=width, v0=start)
    else:
        left, values, _ = np.linalg.svd(matrix.toarray())
    return left * np.sqrt(values)


def rotation(moved: np.ndarray, fixed: np.ndarray) -> np.ndarray:
    """The orthogonal matrix that takes the rows of `moved` closest to those of `fixed` (Procrustes)."""
    left, _, right = np.linalg.svd(moved.T @ fixed)
    return left @ right


def _means(sentences: list[list[int]], vectors: np.ndarray) -> np.ndarray:
    means = np.array([vectors[ids].sum(axis=0) / max(len(ids), 1) for ids in sentences])
    return _unit(means - means.mean(axis=0))


def _unit(rows: np.ndarray) -> np.ndarray:
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12)
