"""Which device trains or translates."""

from typing import Literal, get_args

from hf_bantu.errors import SettingsError

DeviceName = Literal["auto", "cpu", "cuda", "mps"]
DEVICES: tuple[str, ...] = get_args(DeviceName)


def check_device_name(name: str) -> None:
    """Refuse a misspelt name without waiting for torch."""
    if name not in DEVICES:
        raise SettingsError(f"There is no device {name!r}. Choose from {', '.join(DEVICES)}.")


def resolve_device(name: str = "auto") -> str:
    """`cpu`, `cuda` or `mps`, as torch names it. `auto` is a GPU where there is one."""
    check_device_name(name)
    if name == "cpu":
        return name
    import torch

    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
    if name == "auto":
        return next((kind for kind, is_present in present.items() if is_present), "cpu")
    if present[name]:
        return name
    if name == "mps":
        cause = "it needs a Mac with Apple silicon"
    elif torch.backends.cuda.is_built():
        cause = "torch finds no NVIDIA GPU, so check the driver and CUDA_VISIBLE_DEVICES"
    else:
        cause = f"torch {torch.__version__} was built without CUDA"
    raise SettingsError(f"The device {name} is not available: {cause}. Use --device cpu or auto.")
