"""The processes, threads and device that train."""

import ctypes
import os
import platform
from typing import Any, TypeVar

import torch
from accelerate import PartialState
from accelerate.utils import broadcast_object_list

from hf_bantu.system.cores import usable_cores
from hf_bantu.system.devices import resolve_device

T = TypeVar("T")


def join_processes(*, device: str, threads: int | None) -> PartialState:
    # Without `cpu`, processes launched on a machine with no accelerator would each believe to be the first.
    PartialState._reset_state()
    state = PartialState(cpu=resolve_device(device) == "cpu")
    torch.set_num_threads(threads or _default_threads())
    _keep_freed_memory()
    return state


def _keep_freed_memory() -> None:
    """glibc returns large tensors to the system, so every step would fault the same pages in again."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_max = -1, -4  # from malloc.h
        ctypes.CDLL(None).mallopt(trim_threshold, 2**30)
        ctypes.CDLL(None).mallopt(mmap_max, 0)


def _default_threads() -> int:
    exported = os.environ.get("OMP_NUM_THREADS", "")
    # `accelerate launch` exports 1 whatever the machine has, so that value is nobody's choice.
    if exported.isdigit() and int(exported) > 1:
        return int(exported)
    return max(1, usable_cores() // int(os.environ.get("LOCAL_WORLD_SIZE", 1)))


def gpu_gigabytes(device: torch.device) -> float | None:
    return torch.cuda.get_device_properties(device).total_memory / 2**30 if device.type == "cuda" else None


def precision(device: torch.device) -> str | None:
    """The half precision that the device computes natively."""
    if device.type == "cuda":
        return "bf16" if torch.cuda.is_bf16_supported(including_emulation=False) else "fp16"
    return "bf16" if device.type == "cpu" and torch.cpu._is_avx512_bf16_supported() else None


def describe_machine(state: PartialState) -> dict[str, Any]:
    device = torch.cuda.get_device_name(state.device) if state.device.type == "cuda" else state.device.type
    return {"device": device, "processes": state.num_processes, "threads": torch.get_num_threads()}


def agreed(value: T) -> T:
    """The first process's value, so that all take the same decision."""
    return broadcast_object_list([value])[0]
