"""The model families, one folder each. Everything else knows them through `family.Family` alone."""

from importlib import import_module
from pkgutil import iter_modules

from hf_bantu.errors import SettingsError
from hf_bantu.models.family import Family, ForeignFamily


def family_names() -> list[str]:
    return [module.name for module in iter_modules(__path__) if module.ispkg]


def find_family(name: str) -> Family:
    if name not in family_names():
        raise SettingsError(f"There is no model family {name!r}. Choose from {', '.join(family_names())}.")
    return import_module(f"{__name__}.{name}").FAMILY


def foreign_family() -> tuple[str, ForeignFamily]:
    families = ((name, find_family(name)) for name in family_names())
    return next((name, family) for name, family in families if isinstance(family, ForeignFamily))


def machine_setting_names() -> set[str]:
    """Those that do not affect the result, in any family."""
    return {setting for name in family_names() for setting in find_family(name).settings.machine_names()}


def setting_names() -> set[str]:
    """Those that any family has."""
    return {setting for name in family_names() for setting in find_family(name).settings.model_fields}
