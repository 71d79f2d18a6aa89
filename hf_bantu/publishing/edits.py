"""Carry what an owner wrote in a run's card over to the card of an export, or of a part of the run."""

import logging
from collections import defaultdict
from difflib import SequenceMatcher
from itertools import pairwise

from huggingface_hub import EvalResult, ModelCard
from markdown_it import MarkdownIt

logger = logging.getLogger(__name__)


def with_edits(new: ModelCard, *, written: ModelCard, edited: ModelCard) -> ModelCard:
    """`new`, changed as the owner changed `written` into `edited`. Nothing that they wrote is lost."""
    before, after = written.data.to_dict(), edited.data.to_dict()
    for key in {**before, **after}:
        if key not in ("model-index", "library_name") and before.get(key) != after.get(key):
            new.data[key] = after.get(key)
    if added := [score for score in _scores(edited) if score not in _scores(written)]:
        new.data["eval_results"] = [*_scores(new), *added]
    new.text = _merged(*(_blocks(card.text) for card in (written, edited, new)))
    return new


def _scores(card: ModelCard) -> list[EvalResult]:
    return card.data.get("eval_results") or []


def _blocks(text: str) -> list[str]:
    """Its headings, paragraphs, lists, tables and code, each whole."""
    lines = text.split("\n")
    tokens = MarkdownIt("commonmark").enable("table").parse(text)
    starts = sorted({0, *(token.map[0] for token in tokens if token.level == 0 and token.map), len(lines)})
    blocks = ("\n".join(lines[start:end]).strip("\n") for start, end in pairwise(starts))
    return [block for block in blocks if block]


def _merged(written: list[str], edited: list[str], new: list[str]) -> str:
    """A written block stays unless either side removed it, and both sides' own blocks join."""
    added: dict[int, list[str]] = defaultdict(list)  # by the written block that they come before
    removed: list[set[int]] = []
    for version in (new, edited):
        changes = [
            change
            for change in SequenceMatcher(None, written, version, autojunk=False).get_opcodes()
            if change[0] != "equal"
        ]
        removed.append({index for _, start, end, _, _ in changes for index in range(start, end)})
        for _, start, _, first, last in changes:
            added[start] += version[first:last]
    for index in sorted(set.intersection(*removed)):
        opening = written[index].partition("\n")[0]
        logger.warning("Check the new card where you had changed the passage that began: %s", opening)
    blocks = []
    for index, block in enumerate([*written, ""]):
        blocks += added[index]
        if block and not any(index in indexes for indexes in removed):
            blocks.append(block)
    return "\n" + "\n\n".join(blocks) + "\n"
