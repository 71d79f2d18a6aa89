"""What a run says as it ends: the warnings that need action, and the step most likely to help."""

import logging
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from logging.handlers import BufferingHandler
from pathlib import Path

from hf_bantu.corpus import Corpus
from hf_bantu.corpus.bitext import DATA
from hf_bantu.models import find_family
from hf_bantu.records import Results
from hf_bantu.runner.spec.run_spec import RunSpec

logger = logging.getLogger(__name__)

MOST_REPEATED = 3
FEW_PAIRS = 20_000  # with more, public text adds less than a longer training does
MUCH_HELD_OUT = 0.2


@contextmanager
def repeating_warnings() -> Iterator[None]:
    """By the end of a run, those about its text have scrolled away."""
    kept, package = BufferingHandler(capacity=10_000), logging.getLogger("hf_bantu")
    kept.addFilter(
        lambda record: record.levelno == logging.WARNING and record.name.startswith("hf_bantu.corpus")
    )
    package.addHandler(kept)
    try:
        yield
    finally:
        package.removeHandler(kept)
    if warnings := [f"  - {_first_line(record.getMessage())}" for record in kept.buffer]:
        more = len(warnings) - MOST_REPEATED
        rest = [f"  - And {more} more, above."] if more > 0 else []
        logger.info("\n".join(["To look at in your text:", *warnings[:MOST_REPEATED], *rest]))


def _first_line(message: str) -> str:
    first, _, rows = message.partition("\n")
    return f"{first} see above." if rows else first


def next_step(spec: RunSpec, results: Results, folder: Path) -> str | None:
    plan, pair, corpus = spec.plan, spec.request.pair, spec.corpus
    if spec.scored_run:
        return None
    wants_the_best = any(find_family(spec.family_of(stage)).builds_quickly for stage in plan.trainings)
    is_scarce = not corpus.has_background and corpus.sizes("train").get(pair, 0) < FEW_PAIRS
    if wants_the_best and is_scarce and not corpus.is_phrasebook and not spec.done:
        source = "open:en-zu" if set(pair) == {"en", "zu"} else f"and what `hf-bantu data find {pair}` lists"
        return f"Public text is likely to help most. Train again with --background {source}."
    if spec.minutes_needed:
        return f"A network can add to this, given time. Train again with --minutes {spec.minutes_needed}."
    last = [earlier for stage in plan.parts().values() for earlier in plan.rate_decay_stages(stage)]
    if any(results.stages[plan.stages.index(stage)].still_improving for stage in last):
        minutes = spec.request.minutes
        budget = ["--minutes", f"{minutes:g}"] if minutes else ["--steps", str(results.training.steps)]
        command = _command("extend", folder, budget, "longer")
        return f"It was still improving when its budget ended. To train it further:\n  {command}"
    if wants_the_best and not corpus.is_phrasebook and _held_out_share(corpus) >= MUCH_HELD_OUT:
        command = _command("refit", folder, [], "final")
        return f"When you have stopped comparing runs, let it learn your held-out pairs too:\n  {command}"
    return None


def _held_out_share(corpus: Corpus) -> float:
    own = sum(len(bitext.pairs) for bitext in corpus.bitexts if bitext.role == DATA)
    return sum(len(bitext.pairs) for bitext in corpus.held_out_of_data()) / max(1, own)


def _command(name: str, folder: Path, options: list[str], suffix: str) -> str:
    output = f"{folder if folder.name else folder.resolve()}-{suffix}"
    return shlex.join(["hf-bantu", name, str(folder), *options, "--output", output])
