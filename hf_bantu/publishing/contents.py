"""What a push may send, and what it then sends. Nothing here needs the Hub."""

import json
import logging
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from huggingface_hub import ModelCard

from hf_bantu.errors import SettingsError
from hf_bantu.loading import model_files, read_finished, stored_evidence
from hf_bantu.models import find_family
from hf_bantu.publishing.card import (
    CARD,
    LICENCE_FILE,
    THIS_FOLDER,
    derived_card,
    make_card,
    read_card,
    without_names,
)
from hf_bantu.publishing.licences import (
    OTHER_LICENCE_NAME,
    bars_to_sharing_text,
    chosen_licence,
    saw_phrasebook,
    stated_terms,
    training_sources,
    with_text_licences,
)
from hf_bantu.publishing.parts import (
    check_has_own_network,
    clear_losses,
    describe_change,
    evidence_for,
    other_parts,
    own_model_alone,
)
from hf_bantu.publishing.private_sources import (
    likely_names,
    may_spell_names,
    public_manifest,
    public_names,
    public_results,
)
from hf_bantu.records import MANIFEST, RESULTS, Manifest, Record, Results
from hf_bantu.records.corrections import CORRECTIONS
from hf_bantu.records.manifest import FileDigest
from hf_bantu.records.reading import read_corrections
from hf_bantu.tokenization import TOKENIZER_FILE
from hf_bantu.translation.checks.evidence import EVIDENCE

logger = logging.getLogger(__name__)

WAYS_ON = (
    "Push it with --private; or state the licence of your own text, in sources.toml before training or with "
    "`hf-bantu push --text-license SOURCE=LICENCE` after it; or, if you may publish that text, add "
    "--allow-training-text."
)


@dataclass(frozen=True)
class PushOptions:
    private: bool = False
    licence: str | None = None
    allow_phrasebook: bool = False
    allow_training_text: bool = False
    transformer_only: bool = False
    text_licence: Sequence[str] = ()

    def check(self, manifest: Manifest) -> None:
        """Refuse a run, finished or only planned, that may not be pushed in this way."""
        if saw_phrasebook(manifest) and not self.allow_phrasebook:
            raise SettingsError(
                "A model trained on the bundled phrasebook, or from a model that was, only shows the "
                "machinery, and would mislead those who find it. Train on real data with --data, "
                "or add --allow-phrasebook."
            )
        if self.transformer_only:
            check_has_own_network(manifest)
        if self.licence:
            chosen_licence(self.licence, manifest)
        if not set(self._withheld(manifest)) <= set(other_parts(manifest)):
            raise SettingsError(f"This model cannot go to a public repository. {_why(manifest)} {WAYS_ON}")

    def warn_before_training(self, manifest: Manifest) -> None:
        if self._withheld(manifest):
            logger.warning(
                "A public push cannot hold this run's statistical system, and will stop if the network "
                "alone is clearly worse. The run is kept either way. %s %s",
                _why(manifest),
                WAYS_ON,
            )

    def files(self, folder: Path, repo: str) -> dict[str, Path | bytes]:
        """Only these leave the machine: a run's other files hold corpus text, traces of it, or pickles."""
        manifest, results = run = read_finished(folder)
        manifest = with_text_licences(manifest, self.text_licence)
        self.check(manifest)
        card, corrections = read_card(folder, *run), read_corrections(folder, manifest)
        if self.transformer_only or self._withheld(manifest):
            manifest, results = self._without_other_parts(folder, manifest, results)
        has_text = _parts_with_text(manifest) or corrections.pairs or EVIDENCE in manifest.files
        if self.private and has_text and bars_to_sharing_text(manifest):
            logger.warning("Do not make %s public later. %s", repo, _why(manifest))
        if not self.private:
            self._check_vocabulary(folder, manifest)
            _list_open_files(manifest)
        records: dict[str, Path | bytes] = {}
        if corrections.pairs and self._may_send_text(manifest):
            records[CORRECTIONS] = (
                folder / CORRECTIONS if CORRECTIONS in manifest.files else _as_bytes(corrections)
            )
        elif corrections.pairs:
            logger.warning("The memory of corrections stays behind. %s %s", _why(manifest), WAYS_ON)
            files = {name: digest for name, digest in manifest.files.items() if name != CORRECTIONS}
            manifest = manifest.model_copy(update={"files": files})
        if evidence := evidence_for(stored_evidence(folder, run[0]), run[0], manifest):
            files = {name: digest for name, digest in manifest.files.items() if name != EVIDENCE}
            if self._may_send_text(manifest):
                records[EVIDENCE] = content = evidence.model_dump_json().encode()
                files[EVIDENCE] = FileDigest(bytes=len(content), sha256=sha256(content).hexdigest())
            else:
                logger.warning("The evidence for the checks stays behind. %s %s", _why(manifest), WAYS_ON)
            manifest = manifest.model_copy(update={"files": files})
        sent = manifest if self.private else public_manifest(manifest)
        results = results if self.private else public_results(results, manifest.data)
        if (sent, results) != run:
            card = derived_card(card, run, (sent, results))
        if not self.private:
            card = without_names(card, public_names(manifest.data), make_card(sent, results))
        card.text = card.text.replace(THIS_FOLDER, f'name = "{repo}"')
        self.set_licence(card, manifest)
        names = [*model_files(folder, manifest), *[LICENCE_FILE] * (folder / LICENCE_FILE).is_file()]
        records |= {MANIFEST: _as_bytes(sent), RESULTS: _as_bytes(results)}
        return {CARD: str(card).encode(), **records, **{name: folder / name for name in names}}

    def _without_other_parts(
        self, folder: Path, manifest: Manifest, results: Results
    ) -> tuple[Manifest, Results]:
        if not self.transformer_only and (losses := clear_losses(manifest, results)):
            raise SettingsError(
                f"A public push of {folder} must leave out its statistical system, and what remains is "
                f"clearly worse. {' '.join(losses)} {_why(manifest)} {WAYS_ON} To push the network alone "
                "all the same, give `hf-bantu push --transformer-only`."
            )
        if not self.transformer_only:
            logger.warning("The statistical part stays behind. %s %s", _why(manifest), WAYS_ON)
        for line in describe_change(manifest, results):
            logger.warning(line)
        return own_model_alone(manifest, results)

    def _check_vocabulary(self, folder: Path, manifest: Manifest) -> None:
        if (
            may_spell_names(manifest)
            and not self.allow_training_text
            and (names := likely_names(folder, manifest))
        ):
            raise SettingsError(
                "This model's vocabulary was learnt from text that states no licence, with its names. It "
                f"spells {', '.join(names[:20])}{' and more' if len(names) > 20 else ''}. Train it again "
                "into a new --output, without --init: names are now left out. Or push it with --private. Or "
                f"read {TOKENIZER_FILE} and, if it names nobody who is private, add --allow-training-text."
            )

    def _may_send_text(self, manifest: Manifest) -> bool:
        return self.private or self.allow_training_text or not bars_to_sharing_text(manifest)

    def _withheld(self, manifest: Manifest) -> list[str]:
        return [] if self._may_send_text(manifest) else _parts_with_text(manifest)

    def set_licence(self, card: ModelCard, manifest: Manifest) -> None:
        asked = self.licence or card.data.get("license") or "unknown"
        licences = [
            chosen_licence(str(choice), manifest)
            for choice in (asked if isinstance(asked, list) else [asked])
        ]
        card.data["license"] = licences if isinstance(asked, list) else licences[0]
        name = card.data.get("license_name") or OTHER_LICENCE_NAME
        card.data["license_name"] = name if "other" in licences else None
        for _, holder in stated_terms(manifest):
            logger.warning("%s.", holder)
        hint = "" if self.licence else " Choose with --license."
        logger.info("The card's licence is `%s`.%s", " and ".join(licences), hint)


def _parts_with_text(manifest: Manifest) -> list[str]:
    return [part for part in manifest.parts if find_family(manifest.families[part]).holds_text]


def _list_open_files(manifest: Manifest) -> None:
    for source in training_sources(manifest):
        if source.states_a_licence:
            files = (
                ", ".join(source.files) or source.pinned or f"any file whose name starts with {source.name}"
            )
            logger.info("Taken to be under %s, as [%s]: %s.", source.licence, source.name, files)


def _why(manifest: Manifest) -> str:
    return (
        "A statistical model, a memory of corrections and the checks' evidence give their training text "
        "away, and that text is not "
        f"known to be free to publish. {'. '.join(bars_to_sharing_text(manifest))}."
    )


def _as_bytes(record: Record) -> bytes:
    return (json.dumps(record.as_json(), indent=2, ensure_ascii=False) + "\n").encode()
