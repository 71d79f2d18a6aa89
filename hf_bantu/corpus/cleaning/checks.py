"""Warnings: what looks wrong in a corpus, but is the user's to judge."""

import logging
import re
from collections import Counter
from collections.abc import Iterable

from hf_bantu.corpus.bitext import Bitext, Pair, Removed
from hf_bantu.corpus.cleaning.filters import clean, sift, slipped, without
from hf_bantu.corpus.cleaning.wrong_language import MIN_IDENTIFIED
from hf_bantu.corpus.corpus import Corpus
from hf_bantu.corpus.options import SPLITS
from hf_bantu.languages import language_name
from hf_bantu.languages.identifier import count_languages, known_languages
from hf_bantu.languages.table import LANGUAGES

logger = logging.getLogger(__name__)

MANY_HELD_OUT = 20_000
MANY_REPEATS = 10
_SAMPLE = 300
_TOKENISED = re.compile(r"\w [.,](?: |$)|@@ |▁")


def warn_of_text(bitext: Bitext) -> None:
    """Pre-tokenised text, and a side that is in another language than its name says."""
    sample = bitext.having(bitext.pairs[:: len(bitext.pairs) // _SAMPLE + 1])
    tokenised = []
    for language, texts in sample.sides().items():
        if sum(bool(_TOKENISED.search(text)) for text in texts) > max(2, len(texts) / 4):
            tokenised.append(language)
        long = [text for text in texts if len(text) >= MIN_IDENTIFIED]
        if len(long) >= 10 and language in known_languages():
            found, count = count_languages(long, expected=language).most_common(1)[0]
            if found != language and found in LANGUAGES and count > len(long) * 2 / 3:
                logger.warning(
                    f"{bitext.place}: the {language_name(language)} side looks like {language_name(found)}. "
                    "Check the names of the files or columns."
                )
    if tokenised:
        logger.warning(
            f"{bitext.place}: the {' and '.join(tokenised)} text looks pre-tokenised (a space before "
            "each full stop). A model learns to write that way, so use the untokenised text if there is one."
        )


def warn_of_held_out(bitext: Bitext) -> None:
    """A given test set is never filtered, so say what is wrong with it."""
    where = f"{bitext.place} ({bitext.split}, used as it is)"
    for language, texts in bitext.sides().items():
        for text, count in Counter(text.strip() for text in texts if text.strip()).most_common(1):
            if count >= MANY_REPEATS:
                logger.warning(f"{where}: {count} rows have the same {language} side, {text[:60]!r}.")
    if empty := [pair.line for pair in bitext.pairs if not (pair.source_key and pair.target_key)]:
        logger.warning(f"{where}: rows with an empty side: {len(empty):,}, first at line {empty[0]}.")
    slips_in([bitext])
    copies = [pair.line for pair in bitext.pairs if pair.source_key == pair.target_key != 0]
    if len(copies) > len(bitext.pairs) / 100:  # any set has a few that are only a name
        logger.warning(f"{where}: untranslated rows: {len(copies):,}, first at line {copies[0]}.")


def usable_dev(bitext: Bitext, filters: set[str], removed: list[Removed]) -> Bitext:
    """The rows of a given dev set that are fit to tune and choose on, as they were written."""
    faulty: list[Removed] = []
    kept = without(slips_in([bitext]) if "misaligned" in filters else [], "misaligned", [bitext], faulty)[0]
    if "duplicate" in filters:  # such as a corpus's name, left in many rows in place of their sentences
        distinct = {(pair.source_key, pair.target_key) for pair in kept.pairs}
        times = Counter(key for keys in distinct for key in keys)
        kept = sift(
            kept,
            lambda pair: (
                "duplicate" if max(times[pair.source_key], times[pair.target_key]) >= MANY_REPEATS else None
            ),
            faulty,
        )
    kept = clean(kept, filters - {"normalise"}, faulty)
    if faulty:
        counts = {reason: len(rows.pairs) for reason, rows in faulty}
        logger.info(
            f"{bitext.place}: {sum(counts.values()):,} of {len(bitext.pairs):,} dev rows are set aside "
            f"({_listed(counts)}). Tuning and choosing use the others."
        )
    removed += [Removed(f"dev {reason}", rows) for reason, rows in faulty]
    return kept


def slips_in(bitexts: Iterable[Bitext]) -> list[Pair]:
    """The misaligned pairs, with a warning that says where they are."""
    found = []
    for bitext in bitexts:
        if pairs := slipped(bitext):
            logger.warning(
                f"{bitext.place}: {len(pairs):,} {bitext.languages} rows, first at line {pairs[0].line}, "
                "have slipped against their translations. Mend a merged, split or missing line there, or let "
                "`hf-bantu data align` pair the two sides."
            )
        found += pairs
    return found


def report(corpus: Corpus, trained: list[Bitext]) -> None:
    """Account for every pair of the languages that had text to train on."""
    own = {bitext.languages for bitext in trained if not bitext.background}
    for languages in dict.fromkeys(bitext.languages for bitext in trained):
        sizes = {split: corpus.sizes(split).get(languages, 0) for split in SPLITS}
        removed = corpus.removed_counts([languages])
        logger.info(f"{languages}: {_listed(sizes)}; removed: {_listed(removed) or 'none'}")
        if languages not in own:
            continue
        if empty := [split for split, size in sizes.items() if not size]:
            logger.warning(f"{languages} has no {' or '.join(empty)} pairs. Add text, or see --split.")
        elif sizes["train"] < sum(sizes.values()) / 2 or sum(removed.values()) > sum(sizes.values()):
            logger.warning(
                f"Less than half of {languages} is left to train on ({_listed(sizes | removed)}). "
                "If that is not meant, see --split, --dev, --test and --no-filter."
            )
        if (held_out := sizes["dev"] + sizes["test"]) > MANY_HELD_OUT:
            logger.warning(
                f"{languages} holds out {held_out:,} pairs, far more than a score needs, and translating a "
                "large test set can take longer than training. Without --split, at most 2,000 of each are."
            )
    if corpus.near_copies and not corpus.is_phrasebook:  # whose rows are alike on purpose
        first = corpus.near_copies[0]
        logger.warning(
            f"Training pairs that nearly copy a dev or test sentence: {len(corpus.near_copies):,}, first at "
            f"{first.place}, line {first.line}. They are kept; `hf-bantu data prepare` lists them."
        )


def _listed(counts: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts.items())
