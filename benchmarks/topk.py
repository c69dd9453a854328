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

from jobrec.topk import Index, Mask, Rows, top_k
from jobrec.topk.arrays import Floats
from jobrec.topk.sieve import INSTRUCTIONS

K, SEEN, CLUSTERS = 100, 10, 200
# Users, jobs, dimensions.
GRID = [
    *[(users, jobs, width) for users, jobs in [(1, 10_000), (1, 100_000), (10, 100_000)] for width in (64, 128)],
    *[(users, jobs, width) for users, jobs in [(100, 10_000), (10_000, 10_000)] for width in (64, 128)],
    (1, 2_000_000, 64),
    *[(users, jobs, width) for users, jobs in [(2_000, 200_000), (500, 2_000_000)] for width in (64, 128, 256)],
]


class Case(NamedTuple):
    users: Floats
    jobs: Floats
    seen: Rows


def generate(users: int, jobs: int, width: int) -> Case:
    """Unit vectors in clusters. A user is the mean of the jobs that they have seen, all from one cluster."""
    random = np.random.default_rng(0)
    centres = random.standard_normal((CLUSTERS, width), np.float32)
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
    buffer = torch.empty(batch, len(jobs))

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


def measure(case: Case, rounds: int) -> dict[str, float]:
    """The best time of each method. They take turns, so that a busy moment cannot favour one."""
    calls = methods(case)
    for name in "jobrec", "indexed":
        calls[name]()  # The first call may compile.
    best, lists = dict.fromkeys(calls, np.inf), {}
    for _ in range(rounds):
        for name, call in calls.items():
            if best[name] < np.inf and best[name] > max(2, 2 * min(best["torch"], best["faiss"], best["implicit"])):
                continue  # slow, and too far behind to be the fastest peer
            time.sleep(0.15)  # the threads of the method before spin for a while
            turn_ends = time.perf_counter() + 0.1
            while (started := time.perf_counter()) < turn_ends:
                lists[name] = call()
                best[name] = min(best[name], time.perf_counter() - started)
    for name, theirs in lists.items():
        shared = np.mean([np.isin(ours, row).mean() for ours, row in zip(lists["jobrec"][:50], theirs, strict=False)])
        if shared < 0.999:  # near ties may fall either way
            raise SystemExit(f"{name} found only {shared:.1%} of the kernel's items")
    return best


def main(arguments: Sequence[str] = ()) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--case", nargs=3, type=int, action="append", metavar=("USERS", "JOBS", "WIDTH"))
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args(arguments)
    print(f"Top {K} in milliseconds, {torch.get_num_threads()} threads, {INSTRUCTIONS}, load {os.getloadavg()[0]:.1f}")
    columns = "users", "jobs", "width", "jobrec", "indexed", "torch", "faiss", "implicit", "ratio", "indexed"
    print(*(f"{column:>9}" for column in columns))
    for shape in options.case or GRID:
        times = measure(generate(*shape), options.rounds)
        plain, indexed, *peers = times.values()
        cells = [f"{size:>9,}" for size in shape] + [f"{1000 * seconds:>9.2f}" for seconds in times.values()]
        print(*cells, *(f"{min(peers) / ours:>8.1f}x" for ours in (plain, indexed)), flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
