"""A run that chose among several systems: which serves where, and the run with its own model alone."""

from hf_bantu.errors import SettingsError
from hf_bantu.records import Manifest, Results
from hf_bantu.records.manifest import GUIDED, RESCORED, ROOT, StoredHop
from hf_bantu.translation.checks.evidence import Evidence

_TITLES = {"marian": "Transformer", "pretrained": "fine-tuned model", "statistical": "statistical system"}
# In `Scores.for_selection`: as much as 1 BLEU and 2 chrF together.
CLEARLY_WORSE = 4


def other_parts(manifest: Manifest) -> list[str]:
    """Those that lie beside the run's own model. A chain has none: it needs all of its parts."""
    return [part for part in manifest.parts if part != ROOT] if ROOT in manifest.parts else []


def title_of(system: str, manifest: Manifest) -> str:
    if system == RESCORED:
        return "two systems together"
    if system == GUIDED:
        return f"guided {title_of(ROOT, manifest)}"
    family = manifest.families[system]
    return _TITLES.get(family, f"{family} model")


def served_by_others(manifest: Manifest) -> dict[str, str]:
    """The system of each direction that needs a part beside the run's own model."""
    others = set(other_parts(manifest))
    return {name: first.system for name, [first, *_] in manifest.routes.items() if others & set(first.parts)}


def check_has_own_network(manifest: Manifest) -> None:
    if all(manifest.families[part] == "statistical" for part in manifest.parts):
        raise SettingsError(
            "This model holds a statistical system and no network. Leave out --transformer-only."
        )


def own_model_alone(manifest: Manifest, results: Results) -> tuple[Manifest, Results]:
    """Every direction goes to the model in the folder itself, and takes that model's scores.

    `families` and `results.parts` still name the others, so that a card can say what was left out.
    """
    left_out, rerouted = other_parts(manifest), served_by_others(manifest)
    alone = {
        "parts": [part for part in manifest.parts if part not in left_out],
        "routes": manifest.routes | {name: [StoredHop(part=ROOT, direction=name)] for name in rerouted},
        "files": {
            name: digest for name, digest in manifest.files.items() if name.split("/")[0] not in left_out
        },
    }
    scores = {
        direction: results.parts[ROOT].test[direction] if direction in rerouted else routed
        for direction, routed in results.scores.items()
    }
    likelihood = {
        split: {direction: score for direction, score in measured.items() if direction not in rerouted}
        for split, measured in results.likelihood.items()
    }
    measures = {"scores": scores, "likelihood": likelihood}
    return manifest.model_copy(update=alone), results.model_copy(update=measures)


def winners_alone(manifest: Manifest) -> Manifest:
    """Without the parts that no direction is translated by."""
    return manifest.model_copy(
        update={"parts": [part for part in manifest.parts if part in manifest.routed_parts]}
    )


def clear_losses(manifest: Manifest, results: Results) -> list[str]:
    """For each direction in which the run's own model alone is clearly worse on dev: both scores."""
    return [
        f"{direction} on dev: the {title_of(ROOT, manifest)} alone has BLEU {own.bleu:.1f} and chrF "
        f"{own.chrf:.1f}, against {best.bleu:.1f} and {best.chrf:.1f} for the {title_of(system, manifest)}."
        for direction, system in served_by_others(manifest).items()
        for own, best in [(results.parts[ROOT].dev[direction], results.parts[system].dev[direction])]
        if best.for_selection - own.for_selection > CLEARLY_WORSE
    ]


def evidence_for(evidence: Evidence | None, run: Manifest, derived: Manifest) -> Evidence | None:
    changed = [name for name, hops in run.routes.items() if derived.routes.get(name) != hops]
    return evidence and evidence.for_other_systems(changed)


def describe_change(manifest: Manifest, results: Results) -> list[str]:
    """For each direction that `own_model_alone` takes from another system: whose score is whose."""
    return [
        f"{direction}: the {title_of(ROOT, manifest)} alone has BLEU {own.bleu:.1f} and chrF {own.chrf:.1f}; "
        f"the run's {scores.bleu:.1f} and {scores.chrf:.1f} are those of its {title_of(system, manifest)}."
        for direction, scores in results.scores.items()
        if (system := served_by_others(manifest).get(direction))
        for own in [results.parts[ROOT].test[direction]]
    ]
