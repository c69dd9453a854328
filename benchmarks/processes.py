"""Runs a piece of a benchmark in a process of its own, to learn its peak memory."""

import multiprocessing
import os
import re
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, wait
from pathlib import Path
from typing import Any, NamedTuple


class Measured(NamedTuple):
    result: Any
    seconds: float
    """Of the whole process, imports included."""
    peak_gib: float
    """Resident memory. It includes the pages of mapped files, which the system can take back at any time."""
    private_gib: float
    """Without those, sampled twenty times a second."""


def in_a_process(function: Callable[..., Any], *arguments: Any) -> Measured:
    started, private = time.perf_counter(), 0.0
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        process = pool.submit(os.getpid).result()
        call = pool.submit(function, *arguments)
        while wait([call], 0.05).not_done:
            private = max(private, _gib(process, "RssAnon"))
        # Not ru_maxrss, which starts from the memory of the parent process.
        return Measured(call.result(), time.perf_counter() - started, _gib(process, "VmHWM"), private)


def restart_peak() -> float:
    """Start this process's peak from its present memory, and return that."""
    Path("/proc/self/clear_refs").write_text("5")
    return peak_gib()


def peak_gib() -> float:
    return _gib(os.getpid(), "VmHWM")


def _gib(process: int, field: str) -> float:
    [kib] = re.findall(rf"{field}:\s*(\d+)", Path(f"/proc/{process}/status").read_text())
    return int(kib) / 2**20
