"""A run's model card, from its manifest and results. The words are in card.md.jinja."""

import html
import json
import re
from pathlib import Path
from typing import Any

from huggingface_hub import ModelCard
from jinja2 import Template
from yaml import YAMLError

from hf_bantu.errors import RunError
from hf_bantu.languages import Direction, language_name
from hf_bantu.models import find_family
from hf_bantu.publishing.command import LOCAL_DATA, as_typed, continuing_commands, training_command
from hf_bantu.publishing.edits import with_edits
from hf_bantu.publishing.held_out import held_out_statement
from hf_bantu.publishing.licences import (
    data_terms,
    model_terms,
    parent_models,
    saw_phrasebook,
    training_sources,
)
from hf_bantu.publishing.metadata import card_metadata, languages_of, plain_name, tested_on
from hf_bantu.publishing.parts import own_model_alone, title_of
from hf_bantu.records import Manifest, Results
from hf_bantu.system.files import write_text

CARD, LICENCE_FILE = "README.md", "LICENSE"
TEMPLATE = Path(__file__).with_name("card.md.jinja")
# The usage examples open the folder that they are run in, until a push gives the model a name.
THIS_FOLDER = 'name = "."  # the model\'s folder'


def write_card(folder: Path, manifest: Manifest, results: Results) -> None:
    write_text(folder / CARD, f"{make_card(manifest, results)}\n")


def read_card(folder: Path, manifest: Manifest, results: Results) -> ModelCard:
    """The folder's card, which its owner may have edited, or a new one if it has none."""
    if not (folder / CARD).is_file():
        return make_card(manifest, results)
    try:
        return ModelCard((folder / CARD).read_text(encoding="utf-8-sig"))
    except (OSError, ValueError, YAMLError) as error:
        raise RunError(
            f"Cannot read {folder / CARD}: {error}. Mend it, or delete it for a new one."
        ) from error


def derived_card(
    card: ModelCard, run: tuple[Manifest, Results], derived: tuple[Manifest, Results]
) -> ModelCard:
    """The card of an export or of a part of the run, with whatever the owner has written in the run's."""
    return with_edits(make_card(*derived), written=make_card(*run), edited=card)


def without_names(card: ModelCard, names: dict[str, str], fresh: ModelCard) -> ModelCard:
    """Replace names in passages that an owner or an earlier release wrote. `fresh` has the ordinary words."""
    text = str(card)
    for name in sorted(names, key=len, reverse=True):
        for spelling in {name, as_text(name), plain_name(name)}:
            pattern = re.compile(rf"(?<![^\W_]){re.escape(spelling)}(?![^\W_])")
            if not pattern.search(str(fresh)):
                text = pattern.sub(names[name], text)
    return ModelCard(text)


def make_card(manifest: Manifest, results: Results) -> ModelCard:
    commands = [training_command(manifest), *continuing_commands(manifest)]
    typed = "\n".join(map(as_typed, commands))
    # Text from users is escaped as a whole, so that the template cannot forget a field.
    escaped = as_text(
        {
            "results": results.as_json(),
            "terms": data_terms(manifest),
            "trained_on": [source.as_json() for source in training_sources(manifest)],
            "tested_on": {
                direction: [source.name for source in tested_on(manifest, direction)]
                for direction in results.scores
            },
            "parents": {
                role: {**parent.as_json(), "terms": model_terms(parent)}
                for role, parent in parent_models(manifest).items()
            },
            "titles": {part: title_of(part, manifest) for part in (*manifest.families, *results.parts)},
        }
    )
    held = {manifest.families[part]: title_of(part, manifest) for part in manifest.parts}
    main, *others = held
    return ModelCard.from_template(
        card_metadata(manifest, results),
        template_str=TEMPLATE.read_text(encoding="utf-8"),
        **escaped,
        manifest=as_text(manifest.as_json()),
        family=_family_sections(main, *own_model_alone(manifest, results)),
        other_families={held[name]: _family_sections(name, manifest, results) for name in others},
        holds_text=any(find_family(name).holds_text for name in held),
        is_refitted=manifest.request.is_refitted,
        saw_phrasebook=saw_phrasebook(manifest),
        held_out=held_out_statement(manifest.data, manifest.pair),
        **_example(manifest),
        commands=typed,
        fence="`" * max([3, *(len(ticks) + 1 for ticks in re.findall("`+", typed))]),
        has_local_data=any(LOCAL_DATA in words for words in commands),
    )


def _family_sections(name: str, manifest: Manifest, results: Results) -> Any:
    """The macros of a family's template, which see only that family's settings and stages."""
    trainings = [
        stage.as_json()
        for stage in results.stages
        if stage.kind == "train" and (getattr(stage, "family", None) or manifest.family) == name
    ]
    route = manifest.routes[manifest.directions[0]]
    context = {
        **as_text({"manifest": manifest.as_json(), "trainings": trainings}),
        "settings": as_text(manifest.settings_of(name)),
        **_example(manifest),
        "hops": [(hop.part, Direction.parse(hop.direction).target) for hop in route],
        # For code blocks alone, and there only as a `literal`.
        "raw": {"manifest": manifest.as_json(), "results": results.as_json()},
        "literal": lambda text: json.dumps(text, ensure_ascii=False),
    }
    return Template(find_family(name).card_template.read_text(encoding="utf-8")).make_module(context)


def _example(manifest: Manifest) -> dict[str, Any]:
    first = Direction.parse(manifest.directions[0])
    return {
        "names": {code: language_name(code) for code in languages_of(manifest)},
        "first": first,
        "example": "Good morning."
        if first.source == "en"
        else f"A sentence in {language_name(first.source)}.",
        "this_folder": THIS_FOLDER,
    }


def as_text(content: Any) -> Any:
    """Every string on one line, and with no meaning in Markdown or HTML."""
    if isinstance(content, dict):
        return {key: as_text(value) for key, value in content.items()}
    if isinstance(content, list | tuple):
        return list(map(as_text, content))
    if isinstance(content, str):
        marked = re.sub(r"[\\`*\[\]|#~${}]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", " ".join(content.split()))
        return html.escape(marked, quote=False)
    return content
