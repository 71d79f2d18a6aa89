"""Which data would let a skipped recipe run."""

from dataclasses import replace
from typing import Any

from hf_bantu.corpus import Corpus
from hf_bantu.errors import MissingDataError
from hf_bantu.languages import are_close, is_bantu
from hf_bantu.languages.table import LANGUAGES
from hf_bantu.runner.spec.request import Request

LIKELIEST_DISTANT = ("sn", "sw", "zu")


def missing_data(request: Request, corpus: Corpus) -> list[str]:
    """The directions, and `mono:LANGUAGE`, that it would ask for if its empty roles were filled."""
    roles = _with_likely_roles(request).roles(corpus)
    sizes: Any = corpus.sizes("train")
    try:
        plan = request.recipe.function(roles, sizes)
    except MissingDataError:
        return []
    pairs: dict[frozenset[str], str] = {}  # the same pairs serve both directions
    for direction in plan.directions:
        if direction not in sizes:
            pairs.setdefault(frozenset(direction), str(direction))
    texts = [
        f"mono:{language}" for language in plan.translated_languages if not roles.monolingual.get(language)
    ]
    return [*pairs.values(), *texts]


def _with_likely_roles(request: Request) -> Request:
    source, target = request.pair
    bantu = target if is_bantu(target) else source
    taken = {source, target, request.related, request.distant}
    close = (language for language in LANGUAGES if language not in taken and are_close(language, bantu))
    far = (
        language for language in LIKELIEST_DISTANT if language not in taken and not are_close(language, bantu)
    )
    related, distant = request.related or next(close, None), request.distant or next(far, None)
    return replace(request, related=related, distant=distant)
