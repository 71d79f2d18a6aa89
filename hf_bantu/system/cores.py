"""How many cores this process may use, and how its threads share them."""

import os
import sys


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def worker_threads() -> int:
    """For work that is shared out by sentences. Each thread has working memory of its own."""
    chosen = os.environ.get("OMP_NUM_THREADS", "")
    return int(chosen) if chosen.isdigit() and int(chosen) else min(8, usable_cores())


def limit_spinning() -> None:
    """Make OpenMP's idle threads sleep soon. It reads this once, when torch is imported.

    By default they spin for milliseconds after each operation. If another program holds a core, they then
    spin on the very core that the thread which they wait for needs, and a step takes ten times as long.
    """
    if "OMP_WAIT_POLICY" not in os.environ:
        os.environ.setdefault("GOMP_SPINCOUNT", "1000")  # on Linux
        os.environ.setdefault("KMP_BLOCKTIME", "0")  # on macOS and Windows
