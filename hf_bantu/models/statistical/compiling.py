"""Loops that Numba compiles. They release the interpreter's lock, so threads run them side by side."""

import zlib
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import numba

from hf_bantu.system.cores import worker_threads

Item = TypeVar("Item")
Result = TypeVar("Result")

# Numba's cache misses a change to a function that is called from another file, so its names include this.
_CODE = zlib.crc32(b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))))


def compiled(function: Callable[..., Any], **options: bool) -> Any:
    """The machine code is kept beside the package or, if that is read-only, in the user's cache."""
    function.__qualname__ += f"_{_CODE:x}"
    compile_with = partial(numba.njit, nogil=True, error_model="numpy", **options)
    try:
        return compile_with(cache=True)(function)
    except RuntimeError:  # neither can be written
        return compile_with()(function)


def inlined(function: Callable[..., Any]) -> Any:
    """For a step of an inner loop, which makes no array. Counting references would take most of its time."""
    return compiled(function, forceinline=True, _nrt=False, no_cpython_wrapper=True, no_cfunc_wrapper=True)


def side_by_side(work: Callable[[Item], Result], items: Iterable[Item], threads: int | None) -> list[Result]:
    with ThreadPoolExecutor(threads or worker_threads()) as pool:
        return list(pool.map(work, items))
