"""Splits a catalogue into cells of nearby vectors, so that finding every job's neighbours is not quadratic."""

from collections.abc import Iterator

import numpy as np

from jobrec.arrays import Floats, Ints, Longs, unit_rows
from jobrec.topk import Mask, Rows, top_k

WHOLE_CATALOGUE = 30_000
CELL = 4_000
BRANCHES = 16
SAMPLE_PER_BRANCH, ROUNDS = 256, 6
JOBS_AT_ONCE = 50_000


def neighbours(vectors: Floats, jobs: Ints, k: int) -> Ints:
    """For each of these jobs, the k others nearest by inner product, padded with -1. Exact in a small catalogue."""
    found = np.full((len(jobs), k), -1, np.int32)
    everything = np.arange(len(jobs))
    for cell in [everything] if len(jobs) <= WHOLE_CATALOGUE else _split(vectors, jobs, everything):
        members, count = vectors[jobs[cell]], len(cell)
        not_itself = Mask.of(np.ones(count, np.bool_), Rows(np.arange(count + 1), np.arange(count, dtype=np.int32)))
        nearest = top_k(members, members, k, not_itself).items
        found[cell] = np.where(nearest >= 0, jobs[cell][nearest], -1)
    return found


def _split(vectors: Floats, jobs: Ints, cell: Longs) -> Iterator[Longs]:
    """Spherical k-means, applied again to every part that is still too large."""
    if len(cell) <= CELL:
        yield cell
        return
    branches = min(BRANCHES, 2 * len(cell) // CELL + 1)
    sample = vectors[jobs[np.random.default_rng(0).choice(cell, branches * SAMPLE_PER_BRANCH, replace=False)]]
    centres = sample[:branches]
    for _ in range(ROUNDS):
        chosen = top_k(sample, centres, 1).items[:, 0]
        centres = unit_rows(np.eye(branches, dtype=np.float32)[chosen].T @ sample)
    pieces = np.split(cell, range(JOBS_AT_ONCE, len(cell), JOBS_AT_ONCE))
    chosen = np.concatenate([top_k(vectors[jobs[piece]], centres, 1).items[:, 0] for piece in pieces])
    if np.bincount(chosen).max() > 0.95 * len(cell):
        # Masses of equal vectors cannot be told apart, so any split of them will do.
        chosen = (np.argsort(np.argsort(chosen, kind="stable")) * 2 // len(cell)).astype(np.int32)
    for branch in np.unique(chosen):
        yield from _split(vectors, jobs, cell[chosen == branch])
