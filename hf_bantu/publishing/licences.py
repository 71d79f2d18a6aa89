"""What the terms of a run's data, base and teacher let its card claim. When in doubt it claims nothing."""

from collections.abc import Sequence
from pathlib import Path

from hf_bantu.errors import SettingsError
from hf_bantu.publishing.licence_names import NO_CLAIM, RESTRICTIONS, hub_id, is_claimable, spelling, terms_of
from hf_bantu.publishing.private_sources import may_spell_names
from hf_bantu.records import Json, Manifest
from hf_bantu.records.manifest import BaseRecord, SourceRecord

PHRASEBOOK_TITLE = "The hf_bantu phrasebook"  # a prepared copy of it keeps this
# The Hub asks `license: other` for a name.
OTHER_LICENCE_NAME = "terms-of-its-sources"


def training_sources(manifest: Manifest) -> list[SourceRecord]:
    return [source for source in manifest.data.sources if {"train", "mono"} & set(source.splits)]


def with_text_licences(manifest: Manifest, stated: Sequence[str]) -> Manifest:
    """Each of `stated` is SOURCE=LICENCE, or a licence alone if only one training source has none."""
    manifest = manifest.model_copy(deep=True)
    unlicensed = list(
        dict.fromkeys(source.name for source in training_sources(manifest) if not source.states_a_licence)
    )
    for statement in stated:
        name, _, licence = (word.strip() for word in statement.rpartition("="))
        name = name or (unlicensed[0] if len(unlicensed) == 1 else "")
        if name not in unlicensed or not licence:
            raise SettingsError(
                f"--text-license {statement} must give a licence to one source that has none. Write it as "
                f"SOURCE=LICENCE. The training sources without one are: {', '.join(unlicensed) or 'none'}."
            )
        for source in manifest.data.sources:
            if source.name == name and not source.states_a_licence:
                source.licence = licence
    return manifest


def data_terms(manifest: Manifest) -> dict[str, list[str]]:
    """The training sources under each restriction, and under "unknown" those whose terms are not clear."""
    terms: dict[str, list[str]] = {}
    for source in training_sources(manifest):
        for term in terms_of(source.licence):
            terms.setdefault(term, []).append(source.name)
    return terms


def parent_models(manifest: Manifest) -> dict[str, BaseRecord]:
    """The models that the run learnt from, by what the card calls them."""
    parents = {"base model": manifest.request.init, "teacher": manifest.request.teacher}
    return {role: parent for role, parent in parents.items() if parent}


def model_terms(model: BaseRecord) -> list[str]:
    # A run of ours says `other` or `unknown` for terms that its manifest spells out.
    is_spelt_out = model.terms is not None and model.licence in (*NO_CLAIM, None)
    return sorted({*(model.terms or []), *([] if is_spelt_out else terms_of(model.licence))})


def inherited_terms(manifest: Manifest) -> list[str]:
    """Those of all that the run learnt from."""
    return sorted({term for term, _ in stated_terms(manifest)})


def saw_phrasebook(manifest: Manifest) -> bool:
    return (
        manifest.data.phrasebook
        or any(source.title == PHRASEBOOK_TITLE for source in training_sources(manifest))
        or any(parent.phrasebook for parent in parent_models(manifest).values())
    )


def passed_on(manifest: Manifest) -> Json:
    """The fields of a `BaseRecord` that a run hands to any model that starts or learns from it."""
    marks = {"phrasebook": saw_phrasebook(manifest), "spells_names": may_spell_names(manifest)}
    return {"terms": inherited_terms(manifest), **{name: True for name, applies in marks.items() if applies}}


def stated_terms(manifest: Manifest) -> list[tuple[str, str]]:
    """Each term, with a sentence that says where it comes from."""
    of_models = [
        (term, f"The {role} has {term} terms ({parent.name})")
        for role, parent in parent_models(manifest).items()
        for term in model_terms(parent)
    ]
    of_data = [
        (term, f"The training data has {term} terms ({', '.join(names)})")
        for term, names in data_terms(manifest).items()
    ]
    return of_models + of_data


def bars_to_sharing_text(manifest: Manifest) -> list[str]:
    """Why the training text, cut into phrases, is not known to be free to publish. Empty if it is."""
    return [holder for term, holder in stated_terms(manifest) if term in ("unknown", "no-derivatives")]


def stated_licence(folder: Path) -> str | None:
    """The `license` of a model's card, if it has one that can be read."""
    from huggingface_hub import metadata_load
    from yaml import YAMLError

    try:
        licence = (metadata_load(folder / "README.md") or {}).get("license")
    except (OSError, ValueError, YAMLError):
        return None
    if isinstance(licence, list):
        return " and ".join(map(str, licence)) or None
    return str(licence) if licence else None


def default_licence(manifest: Manifest) -> str:
    """A parent model's licence if that keeps every term, and else the one that the data shares."""
    terms, parents = set(inherited_terms(manifest)), parent_models(manifest).values()
    for licence in (spelling(parent.licence) for parent in parents):
        kept = set(terms_of(licence))
        # Data of unknown terms is no reason to stop showing a restriction that is known.
        asked = terms - {"unknown"} if kept else terms
        if is_claimable(licence) and asked <= kept - {"no-derivatives"}:
            return licence
    if "unknown" in terms:
        return "unknown"
    if any(model_terms(parent) or not is_claimable(spelling(parent.licence)) for parent in parents):
        return "other"
    licence, *others = {spelling(source.licence) for source in training_sources(manifest)}
    return licence if is_claimable(licence) and not others and "no-derivatives" not in terms else "other"


def chosen_licence(licence: str, manifest: Manifest) -> str:
    """The user's choice as the Hub spells it, refused if it drops a restriction that the run inherits."""
    licence = hub_id(licence)
    for term, holder in stated_terms(manifest):
        if term in RESTRICTIONS and licence not in NO_CLAIM and not RESTRICTIONS[term].search(licence):
            raise SettingsError(
                f"{holder}, and the licence {licence} does not. "
                "Give --license one that keeps them, or `other`."
            )
    return licence
