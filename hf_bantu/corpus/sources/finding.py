"""What the catalogue, OPUS and the Hub hold for a pair of languages and its relatives."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from hf_bantu.corpus.bitext import stored
from hf_bantu.corpus.formats.names import codes_of, language_of_locale, pair_named
from hf_bantu.corpus.sources import opus_api
from hf_bantu.corpus.sources.catalogue import entries_for, pairs_near, relatives_of
from hf_bantu.corpus.sources.hub import licence_of
from hf_bantu.corpus.sources.open_text import ALL
from hf_bantu.errors import DataError
from hf_bantu.languages import Direction, is_bantu

if TYPE_CHECKING:
    from huggingface_hub import DatasetInfo

logger = logging.getLogger(__name__)

MOST_FROM_HUB = 100  # for each code of a language, the most downloaded first
# The API has none. These are from each corpus's info.yaml in github.com/Helsinki-NLP/OPUS.
OPUS_LICENCES = {
    "bible-uedin": "CC0-1.0",
    "NLLB": "ODC-By-1.0",
    "Tatoeba": "CC-BY-2.0-FR",
    "tico-19": "CC0-1.0",
    "wikimedia": "CC-BY-SA-4.0",
}
_BENCHMARK = re.compile(r"flores|ntrex|tico|wmt24pp|bouquet|benchmark|(?<![a-z])(?:test|eval)", re.IGNORECASE)


class Offer(NamedTuple):
    pairs: list[Direction]
    source: str  # what --background or --data takes
    size: int | str | None  # pairs, or the Hub's class of size, such as 10K<n<100K
    licence: str | None
    is_test_set: bool
    is_gated: bool = False
    within: str | None = None  # the name that brings it with the catalogue's other sources


def find(pair: Direction) -> list[Offer]:
    """The catalogue, and then the pair's own text first. A service that is down is named."""
    relatives, wanted, catalogued = relatives_of(pair), pairs_near(pair), list(_in_catalogue(stored(pair)))
    # Every wanted pair has one of these. Asking for English would list most of both services.
    asked = [*([code for code in pair if is_bantu(code)] or [stored(pair).target]), *relatives]
    offers: list[Offer] = []
    failures = []
    for service in (_on_opus, _on_hub):
        try:
            offers += list(service(asked, wanted))
        except DataError as error:
            failures.append(error)
    if len(failures) == 2 and not catalogued:
        raise DataError(" ".join(map(str, failures)))
    for failure in failures:
        logger.warning(f"{failure} This list is without it.")

    def rank(offer: Offer) -> tuple[int, bool, int]:
        return (
            wanted.index(offer.pairs[0]),
            offer.is_test_set,
            -offer.size if isinstance(offer.size, int) else 0,
        )

    return catalogued + sorted(offers, key=rank)


def _in_catalogue(pair: Direction) -> Iterator[Offer]:
    """A source's size is that of the first of its pairs."""
    for entry in sorted(entries_for(pair), key=lambda entry: not entry.by_default):
        rows = {
            near: count
            for near in pairs_near(pair)
            if (count := sum(part.rows for part in entry.parts if part.pairs_among([near])))
        }
        source, licence = f"open:{pair}:{entry.origin.name}", entry.origin.licence
        within = f"open:{pair}" if entry.by_default else f"open:{pair}:{ALL}"
        yield Offer(list(rows), source, next(iter(rows.values())), licence, False, within=within)


def _on_opus(asked: list[str], wanted: list[Direction]) -> Iterator[Offer]:
    found = defaultdict(list)
    for offered in (
        download for language in asked for download in opus_api.downloads_of(language, version="latest")
    ):
        if len(offered.languages) == 2 and (pair := stored(offered.languages)) in wanted:
            found[offered.corpus, pair].append(offered)
    for (corpus, pair), downloads in found.items():
        offered = opus_api.best(downloads)
        is_test_set = bool(_BENCHMARK.search(corpus))
        yield Offer(
            [pair], f"opus:{corpus}:{offered.codes}", offered.pairs, OPUS_LICENCES.get(corpus), is_test_set
        )


def _on_hub(asked: list[str], wanted: list[Direction]) -> Iterator[Offer]:
    from huggingface_hub import HfApi, errors

    try:
        found = {
            info.id: info
            for language in asked
            for code in codes_of(language)
            for info in HfApi().list_datasets(
                language=code,
                task_categories="translation",
                sort="downloads",
                limit=MOST_FROM_HUB,
                expand=["cardData", "gated", "tags"],
            )
        }
    except (errors.HTTPError, OSError) as error:
        raise DataError(f"Cannot reach the Hub ({error}). Check the network.") from error
    for info in found.values():
        yield from _offers_of(info, wanted)


def _offers_of(info: "DatasetInfo", wanted: list[Direction]) -> Iterator[Offer]:
    """One for each config that is named for a wanted pair, or else one for the whole dataset."""
    configs = _configs(info)

    def offer(pairs: list[Direction], source: str, splits: dict[str, int | None], size: str | None) -> Offer:
        only_held_out = bool(splits) and not any("train" in name for name in splits)
        is_test_set = only_held_out or bool(_BENCHMARK.search(info.id))
        counted = sum(count or 0 for count in splits.values())
        return Offer(pairs, source, counted or size, licence_of(info), is_test_set, bool(info.gated))

    named = {name: stored(pair) for name in configs if (pair := pair_named(name, wanted[0]))}
    for name, pair in named.items():
        if pair in wanted:
            yield offer([pair], f"hf:{info.id}:{name}", configs[name], None)
    languages = set(map(language_of_locale, _tags(info, "language")))
    if not named and (pairs := [pair for pair in wanted if languages.issuperset(pair)]):
        splits = next(iter(configs.values())) if len(configs) == 1 else {}
        yield offer(pairs, f"hf:{info.id}", splits, next(iter(_tags(info, "size_categories")), None))


def _tags(info: "DatasetInfo", kind: str) -> list[str]:
    return [tag.removeprefix(f"{kind}:") for tag in info.tags or () if tag.startswith(f"{kind}:")]


def _configs(info: "DatasetInfo") -> dict[str, dict[str, int | None]]:
    """Each config's splits, with their rows where the card counts them. Anyone may write a card."""

    def records(value: Any) -> list[dict[str, Any]]:
        return [
            record for record in (value if isinstance(value, list) else [value]) if isinstance(record, dict)
        ]

    card = info.card_data.to_dict() if info.card_data else {}
    configs: dict[str, dict[str, int | None]] = defaultdict(dict)
    for config in records(card.get("configs")) + records(card.get("dataset_info")):
        splits = configs[str(config.get("config_name", "default"))]
        for split in records(config.get("data_files")) + records(config.get("splits")):
            count = split.get("num_examples")
            splits[str(split.get("split") or split.get("name"))] = count if isinstance(count, int) else None
    return configs
