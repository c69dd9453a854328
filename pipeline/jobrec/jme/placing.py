"""Turns JME's trained table into a vector for every user and job. They go to disk a part at a time."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from jobrec.arrays import ROWS_AT_ONCE, Floats, Ints, load, save_rows, unit_rows
from jobrec.batches import batches_of
from jobrec.history.seekers import Seekers
from jobrec.jme.graph import BEHAVIOUR_COMBINATIONS, Graph
from jobrec.jme.recipes import Recipe
from jobrec.jme.sampling import Observed
from jobrec.signals.jme import Jme
from jobrec.sparse import Sparse
from jobrec.topk import Rows


def summed(sums: Sparse, table: Floats, recipe: Recipe) -> Floats:
    vectors = sums.dense_product(table)
    return unit_rows(vectors, out=vectors) if recipe.unit_vectors else vectors


def place(graph: Graph, table: Floats, observed: Observed, everyone: Seekers, recipe: Recipe, folder: Path) -> Jme:
    """Writes over the table, whose rows of users and jobs are spent once they are summed."""
    users, mask = len(everyone.users), everyone.mask
    trained = np.flatnonzero(graph.behaviour_rows >= 0).astype(np.int32)
    vectors = summed(graph.sums.take(trained), table, recipe)
    if recipe.smoothing_hops:
        ends = np.searchsorted(trained, np.concatenate([observed.users, users + observed.jobs])).astype(np.int32)
        room = table[BEHAVIOUR_COMBINATIONS:][: 2 * len(trained)]
        _smooth(vectors, ends, recipe.smoothing_hops, room.reshape(2, *vectors.shape))

    placed, bias = np.empty(everyone.job_count, np.bool_), np.empty(everyone.job_count, np.float32)

    def parts(tags: Rows, first: int, of_jobs: bool) -> Iterator[Floats]:
        for numbers in batches_of(np.arange(len(tags.starts) - 1, dtype=np.int32), ROWS_AT_ONCE):
            has_events = graph.behaviour_rows[first + numbers] >= 0
            part = np.empty((len(numbers), table.shape[1]), np.float32)
            part[has_events] = vectors[np.searchsorted(trained, first + numbers[has_events])]
            means = graph.means(tags.take(numbers[~has_events]), mask.tag_groups, of_jobs)
            part[~has_events] = summed(means, table, recipe)
            if of_jobs:
                own = Jme.of(part[:0], part)
                placed[numbers], bias[numbers] = own.placed, own.bias
            yield part

    folder.mkdir()
    save_rows(folder / "users.npy", (users, table.shape[1]), parts(everyone.wishes, 0, False))
    save_rows(folder / "jobs.npy", (everyone.job_count, table.shape[1]), parts(mask.item_tags, users, True))
    popularity = np.log(np.maximum(np.bincount(observed.jobs, minlength=everyone.job_count), 1), dtype=np.float32)
    with_prior = bias + recipe.popularity_weight * popularity
    for name, array in ("placed", placed), ("bias", bias), ("bias_with_prior", with_prior):
        np.save(folder / f"{name}.npy", array)
    return load(Jme, folder)


def _smooth(vectors: Floats, ends: Ints, hops: int, room: Floats) -> None:
    """Add to each user the direction of their jobs, and to each job that of its users, hop by hop."""
    other_ends = np.roll(ends, len(ends) // 2)
    weights = (np.bincount(ends)[other_ends] ** -0.5).astype(np.float32)
    neighbours, hop = Sparse.of(ends, other_ends, weights, (len(vectors), len(vectors))), vectors
    for number in range(hops):
        hop = neighbours.dense_product(hop, out=room[number % 2])
        vectors += unit_rows(hop, out=hop)
    unit_rows(vectors, out=vectors)
