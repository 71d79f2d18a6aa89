"""Whether two runs are trained alike, so that they may be seeds of one row."""

from hf_bantu.models import machine_setting_names
from hf_bantu.records import Json, Manifest
from hf_bantu.records.differences import differences

# They follow the device, and change a result only as rounding does.
DEVICE_SETTINGS = ("use_cpu", "bf16", "fp16")
MOST_NAMED = 5


def settings_by_family(manifest: Manifest) -> dict[str, Json]:
    """Those that decide the result."""
    ignored = {*machine_setting_names(), *DEVICE_SETTINGS}
    return {
        family: {name: value for name, value in manifest.settings_of(family).items() if name not in ignored}
        for family in (manifest.family, *manifest.other_settings)
    }


def _training(manifest: Manifest) -> Json:
    """Whatever its recipe is called. The roles and `--set` show in the stages and the settings."""
    request = manifest.request.model_dump(
        exclude={
            **dict.fromkeys(("recipe", "seed", "roles", "set"), True),
            "init": {"spells_names"},
            "teacher": {"spells_names"},
        }
    )
    return {**request, "pair": manifest.pair, "family": manifest.family, **settings_by_family(manifest)}


def unlikeness(first: Manifest, second: Manifest) -> str:
    """What the second has otherwise, in words. Empty if the two differ in their seed at most."""
    return "; ".join(list(differences(_training(first), _training(second)))[:MOST_NAMED])
