"""Find a recipe, and ask it for its plan."""

import runpy
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from hf_bantu.errors import MissingDataError, SettingsError
from hf_bantu.languages import language_name
from hf_bantu.models import find_family
from hf_bantu.plan import TEACHER, Plan
from hf_bantu.plan.roles import MissingRoleError, Roles, Sizes, describe_found
from hf_bantu.plan.stored import stored_plan
from hf_bantu.records import Manifest

_PACKAGE = Path(__file__).parent.parent
# Inside the package in a wheel, and beside it in a checkout.
FOLDER = _PACKAGE / "recipes" if (_PACKAGE / "recipes").is_dir() else _PACKAGE.parent / "recipes"


@dataclass(frozen=True)
class Recipe:
    name: str
    description: str
    is_bundled: bool
    function: Callable[[Roles, Sizes], Plan]

    def plan(self, roles: Roles, sizes: Sizes) -> Plan:
        """The recipe's plan, refused if the data cannot serve it."""
        try:
            plan = self.function(roles, sizes)
        except MissingRoleError as error:
            raise MissingDataError(f"{self.name} needs {error}") from None
        if not isinstance(plan, Plan):
            raise SettingsError(f"The recipe {self.name} must return a Plan, not {type(plan).__name__}.")
        if missing := [str(direction) for direction in plan.directions if direction not in sizes]:
            raise MissingDataError(
                f"{self.name} needs {', '.join(map(str, plan.directions))}; missing: {', '.join(missing)}. "
                f"{describe_found(sizes)} Add it with --data, or change --pair or the recipe."
            )
        for language in (stage.direction.source for stage in plan.generations if not stage.distil):
            if not roles.monolingual.get(language):
                raise MissingDataError(
                    f"{self.name} needs monolingual {language_name(language)} text. Give --mono a file "
                    f"with one sentence a line, named as in text.{language}."
                )
        for stage in plan.generations:
            if (
                isinstance(stage.using, str)
                and stage.using != TEACHER
                and not find_family(stage.using).builds_quickly
            ):
                raise SettingsError(
                    f"A {stage.using} model needs a budget. Give Generate's `using` a Train stage."
                )
        if roles.both_ways and (roles.target, roles.source) not in plan.directions:
            raise SettingsError(f"{self.name} does not follow both_ways. Use the recipe `recommended`.")
        return plan


def stored_recipe(manifest: Manifest) -> Recipe:
    """It gives the plan that the run had, even if its file has changed or is gone."""
    recipe = manifest.recipe
    return Recipe(recipe.name, recipe.description, recipe.bundled, lambda *_: stored_plan(manifest))


def recipe_names() -> list[str]:
    return sorted(path.stem for path in FOLDER.glob("*.py"))


def find_recipe(name: str | Path) -> Recipe:
    path = FOLDER / f"{name}.py" if name in recipe_names() else Path(name)
    if path.suffix != ".py" or not path.is_file():
        raise SettingsError(
            f"There is no recipe {name}. Give a .py file or one of {', '.join(recipe_names())}."
        )
    module = runpy.run_path(str(path))
    if not callable(module.get("recipe")):
        raise SettingsError(f"{path} must define a function `recipe(roles, sizes)` that returns a Plan.")
    description = " ".join((module["__doc__"] or "").strip().split("\n\n")[0].split())
    return Recipe(path.stem, description, path.resolve().parent == FOLDER.resolve(), module["recipe"])
