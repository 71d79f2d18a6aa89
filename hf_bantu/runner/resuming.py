"""Is a command the one that began a stored run, though a release has changed its recipe since?"""

from typing import Any

from hf_bantu.corpus import Corpus
from hf_bantu.plan import Plan
from hf_bantu.plan.roles import filled_roles
from hf_bantu.plan.stored import stored_plan
from hf_bantu.records import Manifest
from hf_bantu.runner.request import AUTO, Request


def asks_for_the_same(request: Request, corpus: Corpus, stored: Manifest) -> bool:
    """Only of a bundled recipe: a user who edits their own means a change. The folder checks the rest."""
    is_bundled = request.recipe.is_bundled and stored.recipe.bundled
    if not is_bundled or request.recipe.name != stored.recipe.name:
        return False
    sizes: Any = corpus.sizes("train")
    roles = request.roles(corpus)
    today, before = request.recipe.plan(roles, sizes), stored_plan(stored)
    # No stage of format 1 could borrow, so its run is the same without what is borrowed today.
    could_borrow = any("related" in stage.model_fields_set for stage in stored.request.stages)
    return (
        filled_roles(roles) == stored.request.roles
        and _text_read(today, could_borrow) == _text_read(before, could_borrow)
        and (request.size or today.size) in (AUTO, stored.request.size)
        and bool(request.init or today.init) == bool(stored.request.init)
    )


def _text_read(plan: Plan, with_related: bool) -> set[frozenset[str]]:
    """The languages of each set of pairs, and of each monolingual text."""
    trained = [each for stage in plan.trainings for each in stage.directions]
    pairs = plan.directions if with_related else trained
    languages = [*plan.translated_languages, *plan.embedded_languages]
    return {*map(frozenset, pairs), *(frozenset([each]) for each in languages)}
