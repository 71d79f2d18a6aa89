"""Read, clean, split and check for leaks: the one way in which text reaches training."""

import logging
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import PurePath
from typing import NamedTuple

from hf_bantu.corpus.bitext import DATA, Bitext, Removed
from hf_bantu.corpus.corpus import Corpus
from hf_bantu.corpus.formats.names import FLORES_FILE
from hf_bantu.corpus.options import DataOptions, Given
from hf_bantu.corpus.sources.reading import PHRASEBOOK, read
from hf_bantu.corpus.text import add_keys
from hf_bantu.errors import DataError

logger = logging.getLogger(__name__)


def prepare(options: DataOptions) -> Corpus:
    # These load numpy and the language identifier, which those who only read lines can do without.
    from hf_bantu.corpus import monolingual
    from hf_bantu.corpus.cleaning import checks, filters, leaks, numbers, splitting

    trainable, whole, background, given, replaced = _read_by_role(options)
    for bitext in trainable:
        checks.warn_of_text(bitext)
    for bitext in given + replaced:
        add_keys(bitext.pairs)
    checks.slips_in(whole)
    numbers.warn_of_other_numbers(whole)
    for bitext in given:
        checks.warn_of_text(bitext)
        if bitext.split == "test" or "dev" not in options.filters():
            checks.warn_of_held_out(bitext)

    removed = [Removed("replaced", bitext) for bitext in replaced]
    # Found while the rows are in order, and removed last, so that they have no bearing on the split.
    slipped = checks.slips_in(trainable) if "misaligned" in options.filters() else []
    faulty: list[Removed] = []
    trainable = [filters.clean(bitext, options.filters(), faulty) for bitext in trainable]
    parts = splitting.split(trainable, options.held_out(), {(b.languages, str(b.split)) for b in given})
    train, dev, test = ([part for part in parts if part.split == name] for name in ("train", "dev", "test"))

    held_out_keys = leaks.keys_of(given + replaced + dev + test)
    for reason, bitext in faulty:  # a leak counts as one, whatever else is wrong with the pair
        (rest,) = leaks.without_leaks([bitext], held_out_keys, removed)
        removed += [Removed(reason, rest)] if rest.pairs else []
    train = leaks.without_leaks(train, held_out_keys, removed)
    dev = leaks.without_leaks(dev, leaks.keys_of(b for b in given + test if b.split == "test"), removed)
    made = filters.without(slipped, "misaligned", test + dev + train, removed)
    if "duplicate" in options.filters():
        made = filters.without_duplicates(made, removed)

    made += kept_whole(whole, options, held_out_keys, removed)
    made += _kept_background(background, made, options, held_out_keys, removed)

    if "dev" in options.filters():
        given = [
            checks.usable_dev(bitext, options.filters(), removed) if bitext.split == "dev" else bitext
            for bitext in given
        ]
    kept = [bitext for bitext in given + made if bitext.pairs]
    near = leaks.near_copies([b for b in kept if b.split == "train"], [b for b in kept if b.split != "train"])
    corpus = Corpus(kept, removed, near, held_out_keys, is_phrasebook=not (options.data or options.train))
    corpus.given_tests.update(bitext.languages for bitext in given if bitext.split == "test")
    checks.report(corpus, trainable + whole + background)
    for pair, count in options.limit.items():
        logger.info("%s: training on at most %s pairs.", pair, f"{count:,}")
    return replace(corpus.limited(options.limit), texts=monolingual.read_monolingual(options, corpus))


def read_test_set(options: DataOptions) -> Corpus:
    """The test split of `options.data` where it has splits, else all of it, just as it was read."""
    from hf_bantu.corpus.cleaning import checks

    if not options.data:
        corpus = prepare(options)
        return Corpus([bitext for bitext in corpus.bitexts if bitext.split == "test"], is_phrasebook=True)
    bitexts = _read_as("test", options.data, options)
    for bitext in bitexts:
        add_keys(bitext.pairs)
        checks.warn_of_text(bitext)
        checks.warn_of_held_out(bitext)
    return Corpus(bitexts)


def read_whole(options: DataOptions, seen: set[object] | None = None) -> list[Bitext]:
    return [replace(bitext, split="train", whole=True) for bitext in read(options.train, options, seen)]


def kept_whole(
    bitexts: list[Bitext], options: DataOptions, held_out_keys: set[int], removed: list[Removed]
) -> list[Bitext]:
    """All but blank sides, which teach nothing, and dev or test sentences, which would falsify the scores."""
    from hf_bantu.corpus.cleaning import filters, leaks

    kept = []
    leaked: list[Removed] = []
    for bitext in bitexts:
        bitext = filters.clean(bitext, options.filters() & {"normalise"}, removed)
        bitext = filters.sift(bitext, lambda pair: "empty" if pair.is_blank else None, removed)
        kept += leaks.without_leaks([bitext], held_out_keys, leaked)
    if leaked:
        first, count = leaked[0].bitext, sum(len(bitext.pairs) for _, bitext in leaked)
        others = f" and {len(leaked) - 1:,} more" if len(leaked) > 1 else ""
        logger.warning(
            f"{first.place}{others}: pairs left out of training, as they are dev or test sentences: "
            f"{count:,}, first at line {first.pairs[0].line}. To train on them, take them out of --data, "
            "--dev and --test. A memory uses them in any case."
        )
    removed += leaked
    return kept


def _kept_background(
    bitexts: list[Bitext],
    own: list[Bitext],
    options: DataOptions,
    held_out_keys: set[int],
    removed: list[Removed],
) -> list[Bitext]:
    """Cleaned as the user's own text is, but with no call to mend it. Of a repeat, the user's pair stays."""
    from hf_bantu.corpus.cleaning import filters, leaks

    slipped = [
        pair for bitext in bitexts if "misaligned" in options.filters() for pair in filters.slipped(bitext)
    ]
    kept = [filters.clean(bitext, options.filters(), removed) for bitext in bitexts]
    kept = filters.without(slipped, "misaligned", leaks.without_leaks(kept, held_out_keys, removed), removed)
    if kept and "duplicate" in options.filters():
        repeats: list[Removed] = []
        kept = [bitext for bitext in filters.without_duplicates(own + kept, repeats) if bitext.background]
        removed += [repeat for repeat in repeats if repeat.bitext.background]
    return kept


class _Roles(NamedTuple):
    trainable: list[Bitext]  # to be filtered and split
    whole: list[Bitext]
    background: list[Bitext]
    given: list[Bitext]  # dev and test sets
    replaced: list[Bitext]  # those that --dev and --test take the place of


def _read_by_role(options: DataOptions) -> _Roles:
    seen: set[object] = set()  # a --train file that lies in a --data folder is read as --train alone
    whole = read_whole(options, seen)
    data = read(options.data if options.data or whole else [PHRASEBOOK], options, seen)
    offered = read(options.background, options, seen)
    background = [
        replace(bitext, split="train", whole=False, background=True)
        for bitext in [*(bitext for bitext in data if bitext.background), *offered]
        if bitext.split in (None, "train")
    ]
    if left_out := sum(len(bitext.pairs) for bitext in offered if bitext.split in ("dev", "test")):
        logger.info(f"The background's own dev and test sets are left out: {left_out:,} pairs.")
    whole += [bitext for bitext in data if bitext.whole]
    trainable = [bitext for bitext in data if bitext.split in (None, "train") and bitext.role == DATA]
    own = [bitext for bitext in data if bitext.split in ("dev", "test")]
    # A prepared folder may hold FLORES as its dev and test sets. FLORES's own files are a mistake.
    named_flores = [bitext for bitext in own if FLORES_FILE.fullmatch(PurePath(bitext.place).name)]
    for bitext in (trainable or own) + whole + offered + named_flores:
        if "flores" in re.split("[^a-z]+", bitext.origin.name.casefold()):
            raise DataError(
                f"{bitext.place} is FLORES, a benchmark that must never be trained on. "
                "Give it as --dev and --test, and other text as --data."
            )
    if own and not trainable:
        logger.warning("All of the data is named dev or test. It is taken as unsplit text, and split anew.")
        trainable, own = own, []
    # Of a benchmark in very many languages, those that are trained on.
    options = replace(
        options, languages=sorted({code for bitext in data + whole for code in bitext.languages})
    )
    chosen = _read_as("dev", options.dev, options) + _read_as("test", options.test, options)
    covered = {(bitext.languages, bitext.split) for bitext in chosen}
    kept = [bitext for bitext in own if (bitext.languages, bitext.split) not in covered]
    replaced = [bitext for bitext in own if (bitext.languages, bitext.split) in covered]
    return _Roles(trainable, whole, background, chosen + kept, replaced)


def _read_as(split: str, sources: Iterable[Given], options: DataOptions) -> list[Bitext]:
    chosen: list[Bitext] = []
    seen: set[object] = set()
    for source in sources:
        bitexts = read([source], options, seen)
        splits = {bitext.split for bitext in bitexts}
        if len(splits) > 1:
            if split not in splits:
                found = " and ".join(sorted(name or "unsplit" for name in splits))
                raise DataError(
                    f"{source} has {found} text but no {split} set. Name the file or folder to use."
                )
            bitexts = [bitext for bitext in bitexts if bitext.split == split]
        chosen += [replace(bitext, split=split) for bitext in bitexts]
    return chosen
