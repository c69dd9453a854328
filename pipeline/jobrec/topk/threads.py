"""Plain threads for compiled functions. With no OpenMP of its own, the kernel cannot clash with another library's."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import pairwise
from typing import Any

WORK_PER_THREAD = 1 << 20  # multiplications that outlast the start of a thread


def count_threads(work: int) -> int:
    """The threads to use for so many multiplications."""
    return 1 if work < 2 * WORK_PER_THREAD else min(count_cores(), work // WORK_PER_THREAD)


def count_cores() -> int:
    """The process's cores, or OMP_NUM_THREADS if that is lower."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    asked = os.environ.get("OMP_NUM_THREADS", "").split(",")[0].strip()
    return min(cores, int(asked) if asked.isdecimal() and int(asked) else cores)


def split(start: int, end: int, parts: int) -> list[tuple[int, int]]:
    if parts == 1:
        return [(start, end)]
    return list(pairwise(start + (end - start) * part // parts for part in range(parts + 1)))


def run_all(function: Callable[..., Any], calls: Sequence[tuple[Any, ...]]) -> None:
    """Make the calls side by side, the first one in this thread."""
    others = [_pool(os.getpid()).submit(function, *arguments) for arguments in calls[1:]]
    function(*calls[0])
    for other in others:
        other.result()


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One for each process, because a forked one inherits no threads."""
    return ThreadPoolExecutor(os.cpu_count(), "topk")
