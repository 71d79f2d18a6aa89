"""The spec of a run that starts from a recipe."""

import logging

from hf_bantu.corpus import Corpus
from hf_bantu.corpus.bitext import stored as kept_as
from hf_bantu.errors import SettingsError
from hf_bantu.plan import Plan
from hf_bantu.plan.stored import describe_plan, stored_plan
from hf_bantu.records import Manifest
from hf_bantu.records.manifest import DataRecord, RequestRecord, StoredOptions
from hf_bantu.runner.seen_text import inherited_fingerprints, without_seen_dev
from hf_bantu.runner.spec.base import find_base, find_teacher
from hf_bantu.runner.spec.request import AUTO, Request
from hf_bantu.runner.spec.run_spec import RunSpec
from hf_bantu.runner.spec.settings import RunSettings

logger = logging.getLogger(__name__)


def new_run(request: Request, corpus: Corpus, stored: Manifest | None = None) -> RunSpec:
    """With `stored`, the plan and the settings are that manifest's, and the recipe is not asked."""
    plan, roles = (stored_plan(stored), stored.request.roles) if stored else request.plan(corpus)
    init = request.init or plan.init
    base, teacher = find_base(init) if init else None, find_teacher(request, plan)
    if plan.embedded_languages and base:
        raise SettingsError(f"{request.recipe.name} learns the embeddings of a new model. Leave out --init.")
    data = _describe_data(request, plan, corpus)
    inherited = inherited_fingerprints(model.folder for model in (base, teacher) if model)
    corpus = without_seen_dev(corpus, inherited)
    settings = RunSettings(request, plan, corpus, base.family if base else plan.family, base, stored)
    of_machine = settings.given.machine_names()
    identity = RequestRecord(
        recipe=request.recipe.name,
        roles=roles,
        size=settings.size,
        steps=request.steps,
        minutes=request.minutes,
        seed=request.seed,
        set={name: value for name, value in settings.typed().items() if name not in of_machine},
        init=base.description if base else None,
        teacher=teacher.description if teacher else None,
        stages=describe_plan(plan),
        data=data.pairs,
        monolingual=data.monolingual or None,
    )
    return RunSpec(
        request=request,
        plan=plan,
        corpus=corpus,
        data=data,
        settings=settings,
        identity=identity,
        inherited=inherited,
        stored=stored,
        base=base,
        teacher=teacher,
    )


def _describe_data(request: Request, plan: Plan, corpus: Corpus) -> DataRecord:
    used = [*plan.routes(request.pair), *plan.directions]
    read = [kept_as(pair) for pair in corpus.sizes("train") if set(pair) & set(plan.borrowed_languages)]
    used += [pair for pair in read if pair not in map(kept_as, used)]
    return DataRecord(
        **corpus.describe(dict.fromkeys(used), plan.monolingual_languages),
        phrasebook=corpus.is_phrasebook,
        options=StoredOptions(**request.options.stored()),
    )


def warn_of_unused(spec: RunSpec) -> None:
    if settings := sorted(spec.request.overrides.keys() - spec.settings.typed().keys()):
        logger.warning("A %s model has no use for %s.", spec.family_name, ", ".join(settings))
    if languages := sorted({text.language for text in spec.corpus.texts} - spec.data.monolingual.keys()):
        logger.warning(
            "%s does not use the monolingual %s text.", spec.request.recipe.name, " and ".join(languages)
        )
    if spec.base and (
        lost := [direction for direction in spec.base.directions if direction not in spec.routes]
    ):
        logger.warning(
            "%s also translates %s, which this run will not offer. "
            "`hf-bantu correct` trains a run further and keeps all its directions.",
            spec.base.description.name,
            ", ".join(map(str, lost)),
        )


def asks_for_the_same(request: Request, corpus: Corpus, stored: Manifest) -> bool:
    """Is this the command that began a stored run, though a release may have changed its recipe since?

    Only of a bundled recipe: a user who edits their own means a change. The folder checks the rest.
    """
    is_bundled = request.recipe.is_bundled and stored.recipe.bundled
    if not is_bundled or request.recipe.name != stored.recipe.name:
        return False
    today, roles = request.plan(corpus)
    return (
        roles == stored.request.roles
        and _text_read(today) == _text_read(stored_plan(stored))
        and (request.size or today.size) in (AUTO, stored.request.size)
        and bool(request.init or today.init) == bool(stored.request.init)
    )


def _text_read(plan: Plan) -> set[frozenset[str]]:
    """The languages of each set of pairs, and of each monolingual text."""
    return {*map(frozenset, plan.directions), *(frozenset([code]) for code in plan.monolingual_languages)}
