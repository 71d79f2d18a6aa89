"""What a push of a corpus may send, and what it then sends. Nothing here needs the Hub."""

import logging
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from huggingface_hub import DatasetCard
from yaml import YAMLError

from hf_bantu.corpus.bitext import Bitext, Source
from hf_bantu.corpus.formats.dataset import LISTING, SUMMARY, tables_of
from hf_bantu.corpus.formats.summary import Summary, read_summary, summary_of
from hf_bantu.corpus.options import DataOptions
from hf_bantu.corpus.sources.reading import read
from hf_bantu.corpus.writing import listing_of
from hf_bantu.errors import DataError, SettingsError
from hf_bantu.publishing.card import CARD, LICENCE_FILE, without_names
from hf_bantu.publishing.contents import PushOptions
from hf_bantu.publishing.dataset.card import THIS_FOLDER, make_card
from hf_bantu.publishing.dataset.terms import as_run
from hf_bantu.publishing.edits import with_edits
from hf_bantu.publishing.licences import bars_to_sharing_text, saw_phrasebook
from hf_bantu.publishing.private_sources import public_data, public_names
from hf_bantu.records import Manifest
from hf_bantu.records.manifest import SourceRecord

logger = logging.getLogger(__name__)


def files_to_push(folder: Path, repo: str, options: PushOptions) -> dict[str, bytes]:
    """They are made anew from what `--data` reads, so corrected sentences and licences go too."""
    if not (folder / SUMMARY).is_file():
        raise DataError(
            f"{folder} is not a corpus that this release prepared. "
            f"Make one with `hf-bantu data prepare {folder} --output NEW`, and push that."
        )
    written, bitexts = read_summary(folder / SUMMARY), _own_text(folder)
    first_pair = next(iter(written.sizes), "")
    run = as_run(summary_of(bitexts, {}, first_pair).sources)
    _check(run, folder, repo, options)
    if not options.private:
        bitexts = _under_public_names(bitexts, run)
    summary = summary_of(bitexts, written.removed, first_pair)
    card = _edited_card(folder, written, summary)
    if not options.private:
        # A source may have had no licence, or another name, when the card was written.
        names = public_names(as_run([*run.data.sources, *written.sources]).data)
        card = without_names(card, names, _card(summary))
    card.text = card.text.replace(THIS_FOLDER, f'name = "{repo}"')
    options.set_licence(card, as_run(summary.sources))
    files = {CARD: str(card).encode(), SUMMARY: summary.as_bytes(), LISTING: listing_of(bitexts)}
    if (folder / LICENCE_FILE).is_file():
        files[LICENCE_FILE] = (folder / LICENCE_FILE).read_bytes()
    return files | tables_of(bitexts)


def _own_text(folder: Path) -> list[Bitext]:
    bitexts = [bitext for bitext in read([folder], DataOptions()) if not bitext.background]
    if not bitexts:
        raise DataError(f"{folder} holds only background text, which is never pushed.")
    if stray := [bitext.place for bitext in bitexts if not bitext.split]:
        raise DataError(f"{stray[0]} is in no split. Move it out of {folder}, or prepare the corpus again.")
    return bitexts


def _check(run: Manifest, folder: Path, repo: str, options: PushOptions) -> None:
    if saw_phrasebook(run) and not options.allow_phrasebook:
        raise SettingsError(
            "This corpus holds the bundled phrasebook, which only shows the machinery, and would mislead "
            "those who find it. Prepare it without, or add --allow-phrasebook."
        )
    if not (bars := bars_to_sharing_text(run)):
        return
    why = f"Its text is not known to be free to publish. {'. '.join(bars)}."
    if options.private:
        logger.warning("Do not make %s public later. %s", repo, why)
    elif not options.allow_training_text:
        raise SettingsError(
            f"This corpus cannot go to a public repository. {why} Push it with --private; or give each "
            f"source's licence in {folder / LISTING}; or, if you may publish that text, add "
            "--allow-training-text."
        )


def _under_public_names(bitexts: list[Bitext], run: Manifest) -> list[Bitext]:
    public = {
        _source(own): _source(shown)
        for own, shown in zip(run.data.sources, public_data(run.data).sources, strict=True)
    }
    return [replace(bitext, origin=public[bitext.origin]) for bitext in bitexts]


def _source(record: SourceRecord) -> Source:
    return Source(**{field.name: getattr(record, field.name) for field in fields(Source)})


def _edited_card(folder: Path, written: Summary, summary: Summary) -> Any:
    """The card of what is sent, with whatever the owner has written in the folder's."""
    if not (folder / CARD).is_file():
        return _card(summary)
    try:
        edited: Any = DatasetCard((folder / CARD).read_text(encoding="utf-8-sig"))
    except (OSError, ValueError, YAMLError) as error:
        raise DataError(
            f"Cannot read {folder / CARD}: {error}. Mend it, or delete it for a new one."
        ) from error
    return with_edits(_card(summary), written=_card(written), edited=edited)


def _card(summary: Summary) -> Any:
    """The functions that edit cards name a model's, and use only what all cards have."""
    return make_card(summary)
