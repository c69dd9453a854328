"""Time the top-K kernel beside torch.mm with topk, faiss flat and implicit, on generated vectors.

Every method gets the same threads and data, and must leave out the jobs that each user has seen.
"""

import argparse
import os
import sys
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

import faiss
import numpy as np
import torch
from implicit.cpu.topk import topk as implicit_topk
from scipy.sparse import csr_matrix

from benchmarks.processes import peak_gib, restart_peak
from jobrec.topk import Index, Mask, Rows, top_k
from jobrec.topk.arrays import Floats
from jobrec.topk.sieve import INSTRUCTIONS

K, SEEN, CLUSTERS = 100, 10, 200
SLOW_SECONDS = 6
COLUMNS = "users jobs width jobrec indexed torch faiss implicit ratio by_index MiB peer_MiB"
# Users, jobs, dimensions.
SMALL = [(1, 10_000), (10, 10_000), (100, 10_000), (1, 100_000), (10, 100_000), (1, 2_000_000), (10_000, 10_000)]
LARGE = [(2_000, 200_000), (10_000, 200_000), (2_000, 2_000_000)]
GRID = [(users, jobs, width) for users, jobs in SMALL + LARGE for width in (64, 256)]
UNCLUSTERED = 2_000, 200_000, 256, False


class Case(NamedTuple):
    users: Floats
    jobs: Floats
    seen: Rows


def generate(users: int, jobs: int, width: int, clustered: bool = True) -> Case:
    """Unit vectors in clusters. A user is the mean of the jobs that they have seen, all from one cluster."""
    random = np.random.default_rng(0)
    centres = random.standard_normal((CLUSTERS, width), np.float32) * clustered
    clusters = random.integers(CLUSTERS, size=jobs)
    vectors = random.standard_normal((jobs, width), np.float32)
    for start in range(0, jobs, 10_000):
        part = vectors[start : start + 10_000]
        part += centres[clusters[start : start + 10_000]]
        part /= np.linalg.norm(part, axis=1, keepdims=True)
    members = Rows.of(clusters, np.arange(jobs), CLUSTERS)
    liked = random.integers(CLUSTERS, size=(users, 1))
    seen = members.values[random.integers(members.starts[liked], members.starts[liked + 1], (users, SEEN))]
    return Case(vectors[seen].mean(1), vectors, Rows.of(np.arange(users).repeat(SEEN), seen.ravel(), users))


def methods(case: Case) -> dict[str, Callable[[], np.ndarray]]:
    """Each method as a call that returns the lists. Indexes and masks are built beforehand, and are not timed."""
    users, jobs, seen = case
    mask = Mask.of(np.ones(len(jobs), np.bool_), seen)
    seen_matrix = csr_matrix((np.ones(len(seen.values)), seen.values, seen.starts), (len(users), len(jobs)))
    seen_by = np.arange(len(users)).repeat(np.diff(seen.starts))
    index = faiss.IndexFlatIP(jobs.shape[1])
    index.add(jobs)
    rounded = Index(jobs, mask.available)
    batch = min(len(users), 256, 2**28 // len(jobs))
    buffer = torch.zeros(batch, len(jobs))

    def with_torch() -> np.ndarray:
        lists = []
        for start in range(0, len(users), batch):
            some = torch.from_numpy(users[start : start + batch])
            scores = torch.mm(some, torch.from_numpy(jobs).T, out=buffer[: len(some)])
            pairs = slice(seen.starts[start], seen.starts[start + len(some)])
            scores.numpy()[seen_by[pairs] - start, seen.values[pairs]] = -np.inf
            lists.append(scores.topk(K).indices)
        return torch.cat(lists).numpy()

    def with_faiss() -> np.ndarray:
        """faiss has no filter per query, so it finds more. It is not charged for dropping the seen ones."""
        return index.search(users, K + SEEN)[1]

    return {
        "jobrec": lambda: top_k(users, jobs, K, mask).items,
        "indexed": lambda: rounded.top_k(users, K, mask).items,
        "torch": with_torch,
        "faiss": with_faiss,
        "implicit": lambda: implicit_topk(jobs, users, K, filter_query_items=seen_matrix)[0],
    }


def measure(case: Case, rounds: int) -> tuple[dict[str, float], dict[str, float]]:
    """Each method's best time, and the GiB that it adds. They take turns, so that a busy moment cannot favour one."""
    calls = methods(case)
    memory = {}
    best, lists = dict.fromkeys(calls, np.inf), {}
    for _ in range(rounds):
        for name, call in calls.items():
            time.sleep(0.15)  # the threads of the method before spin for a while
            before, turn_ends = restart_peak(), time.perf_counter() + 0.1
            while (started := time.perf_counter()) < turn_ends:
                lists[name] = call()
                best[name] = min(best[name], time.perf_counter() - started)
            memory[name] = max(memory.get(name, 0), peak_gib() - before)
        if sum(best.values()) > SLOW_SECONDS:
            break  # Chance weighs little in such long calls.
    for name, theirs in lists.items():
        shared = np.mean([np.isin(ours, row).mean() for ours, row in zip(lists["jobrec"][:50], theirs, strict=False)])
        if shared < 0.999:  # near ties may fall either way
            raise SystemExit(f"{name} found only {shared:.1%} of the kernel's items")
    return best, memory


def main(arguments: Sequence[str] = ()) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--case", nargs=3, type=int, action="append", metavar=("USERS", "JOBS", "WIDTH"))
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args(arguments)
    print(f"Top {K} in milliseconds, {torch.get_num_threads()} threads, {INSTRUCTIONS}, load {os.getloadavg()[0]:.1f}")
    print(*(f"{column:>9}" for column in COLUMNS.split()))
    for method in list(methods(generate(40, 10_000, 128)).values()) + list(methods(generate(1, 10_000, 64)).values()):
        method()  # A first call may compile.
    for shape in options.case or [*GRID, UNCLUSTERED]:
        times, memory = measure(generate(*shape), options.rounds)
        plain, indexed, *peers = times.values()
        cells = [f"{size:>9,}" for size in shape[:3]] + [f"{1000 * seconds:>9.2f}" for seconds in times.values()]
        cells += [f"{min(peers) / ours:>8.1f}x" for ours in (plain, indexed)]
        fastest_peer = min(list(times)[2:], key=times.__getitem__)
        cells += [f"{1024 * memory[name]:>9.0f}" for name in ("jobrec", fastest_peer)]
        print(*cells, "no clusters" if shape == UNCLUSTERED else "", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
