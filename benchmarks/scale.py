"""Whole nights on large generated boards, within a memory setting of 8 GiB, with a tiny encoder.

python -m benchmarks.scale --work FOLDER [growth] [catalogue] [visits]
"""

import argparse
import time
from collections.abc import Callable
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.boards import print_table
from benchmarks.kept_nights import cost, kept_night
from benchmarks.processes import in_a_process
from jobrec.blend.fitted import open_ranker
from jobrec.blend.ranker import USERS_PER_PASS
from jobrec.night import Night
from jobrec.plan import STAGES

END = date(2026, 3, 2)


def generated_night(work: Path, name: str, overrides: list[str], until: str = "publish", **size: Any) -> Night:
    if not (work / name).exists():
        in_a_process(_generate, work, name, size)
    return kept_night(
        work / name, END, work, [f"encoder={work.resolve() / 'encoder'}", "memory_gib=8", *overrides], until
    )


def _generate(work: Path, name: str, size: dict[str, Any]) -> None:
    from benchmarks.tiny_encoder import build_word_encoder
    from jobrec.demo import generate_board

    if not (work / "encoder").exists():
        build_word_encoder(work / "encoder")
    generate_board(work / "draft", end=END, **size).rename(work / name)


def dense_seconds(night: Night) -> float:
    """The share of `score` that goes to the two exact searches, from one pass."""
    ranker, everyone = open_ranker(night)
    some, listed = everyone.take(everyone.users[:USERS_PER_PASS]), night.facts("index")["listed_users"]
    ranker.tops(some.take(np.arange(200)), 100)
    started = time.perf_counter()
    for name in "jme", "sbert":
        ranker.signals[name].top(some, 100)
    return (time.perf_counter() - started) * listed / len(some.users)


def print_costs(title: str, *nights: Night, until: str = "publish") -> None:
    stages = list(STAGES)[: list(STAGES).index(until) + 1]
    rows = []
    for name, parts in [*((stage, [stage]) for stage in stages), ("The whole night", stages)]:
        first, *_, last = 2 * [cost(night, *parts) for night in nights]
        growth = [f"{first.seconds:.1f}", f"{last.seconds / max(first.seconds, 1e-9):.1f}x"] if len(nights) > 1 else []
        rows.append([name, f"{last.seconds:.1f}", f"{last.peak_gib:.1f}", f"{last.private_gib:.1f}", *growth])
    header = ["Stage", "Seconds", "Peak GiB", "Private GiB", "Seconds at a tenth", "Growth"]
    print_table(title, header[: len(rows[0])], rows)
    files = {file.stat().st_ino: file.stat().st_size for file in nights[-1].output.root.rglob("*")}
    sizes = {name: count for name, count in nights[-1].facts("index").items() if isinstance(count, int)}
    print(f"{sizes}, {sum(files.values()) / 2**30:.1f} GiB on disk\n")


def growth(work: Path) -> None:
    nights = [
        generated_night(work, f"events_{n}m", [], users=n * 10**4, jobs=n * 10**5, events=n * 10**6, days=28)
        for n in (1, 10)
    ]
    print_costs("10 million events, a million jobs and 100,000 users", *nights)
    print(
        "Dense scoring: {:.1f} s, then {:.1f} s\n".format(
            *(in_a_process(dense_seconds, each).result for each in nights)
        )
    )


def catalogue(work: Path) -> None:
    size = {"users": 2000, "jobs": 20 * 10**6, "events": 10**6, "days": 2, "texts": False}
    night = generated_night(work, "catalogue", ['signals=["jme"]'], "score", **size)
    print_costs("JME alone, on 20 million jobs without text, for 2,000 users", night, until="score")


def visits(work: Path) -> None:
    size = {"users": 50_000, "jobs": 100_000, "events": 15 * 10**6, "days": 3, "one_visit_share": 0.9}
    night = generated_night(work, "visits", ["max_users=50000"], **size)
    print_costs("Three days of 5 million events, nine in ten from ids that are seen once", night)


RUNS: dict[str, Callable[[Path], None]] = {"growth": growth, "catalogue": catalogue, "visits": visits}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("runs", nargs="*", metavar="RUN", help=", ".join(RUNS))
    parser.add_argument("--work", type=Path, required=True, help="takes 45 GiB; delete it after a change of code")
    options = parser.parse_args()
    for run in options.runs or RUNS:
        RUNS[run](options.work)
