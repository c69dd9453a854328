"""Draws JME's batches."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from jobrec.arrays import Bools, Bytes, Floats, Ints, Longs
from jobrec.history.reading import Catalogue
from jobrec.jme.graph import Graph
from jobrec.jme.recipes import Recipe
from jobrec.sparse import Sparse
from jobrec.topk import Rows, compiled

FILTER_SIZE = 1 << 15


class Observed(NamedTuple):
    """One entry per user and job that they touched."""

    users: Ints
    jobs: Ints
    behaviours: Bytes
    days_ago: Floats

    def take(self, at: Longs | Bools) -> "Observed":
        return Observed(self.users[at], self.jobs[at], self.behaviours[at], self.days_ago[at])


class Batch(NamedTuple):
    """Rows of the table."""

    sums: Sparse
    """For the users, then their jobs, then the negatives."""
    behaviours: Ints
    allowed: Bools
    """Touches by negatives; or, under the paper's hinge, for each touch and its own negative."""
    triples: Ints
    """The behaviour triples and then the preference graph's, in the columns of `Triples`."""


@dataclass(frozen=True)
class Sampler:
    graph: Graph
    recipe: Recipe
    catalogue: Catalogue
    seen: Rows
    trained_jobs: Ints
    random: np.random.Generator

    def batch(self, observed: Observed) -> Batch:
        count, first_job, own = len(observed.users), len(self.seen.starts) - 1, self.graph.behaviour_rows
        translated = observed.take(np.arange(int(np.ceil(count * self.recipe.translation_share))))
        own_negatives = _draw_allowed(translated, self.trained_jobs, self.catalogue, self.seen, self.random)
        if self.recipe.temperature is None:
            negatives, allowed = np.where(own_negatives < 0, observed.jobs, own_negatives), own_negatives >= 0
        else:
            negatives = np.unique(self.random.choice(self.trained_jobs, self.recipe.negatives))
            allowed = _allowed_of_all(observed, negatives, self.catalogue, self.seen)

        users, jobs = own[translated.users], own[first_job + translated.jobs]
        relations = translated.behaviours.astype(np.int32) - 1
        behaviour_triples = [users, relations, jobs, users, own[first_job + own_negatives]]
        entities = np.concatenate([observed.users, first_job + observed.jobs, first_job + negatives])
        return Batch(
            self.graph.sums.take(entities),
            observed.behaviours.astype(np.int32) - 1,
            allowed,
            np.concatenate([np.stack(behaviour_triples, axis=1)[own_negatives >= 0], self._triples(len(users))]),
        )

    def _triples(self, count: int) -> Ints:
        """Equation 3: the head or the tail is replaced, here by that of another triple."""
        triples = self.graph.triples
        if not len(triples):
            return np.empty((0, 5), np.int32)
        true, other = triples[self.random.integers(len(triples), size=(2, count))]
        new_head = self.random.random(count) < 0.5
        corrupted = [np.where(new_head, other[:, 0], true[:, 0]), np.where(new_head, true[:, 2], other[:, 2])]
        return np.column_stack([true, *corrupted])


@compiled
def _was_open(catalogue: Catalogue, job: int, days_ago: float) -> bool:
    return (catalogue.days_since_posted[job] >= days_ago) & (catalogue.days_since_closed[job] <= days_ago)


@compiled
def _allowed_of_all(observed: Observed, negatives: Ints, catalogue: Catalogue, seen: Rows) -> Bools:
    """A negative was open at the time, and the user never touched it. `negatives` is ascending."""
    allowed = np.empty((len(observed.users), len(negatives)), np.bool_)
    posted, closed = catalogue.days_since_posted[negatives], catalogue.days_since_closed[negatives]
    might_be_drawn = np.zeros(FILTER_SIZE, np.bool_)  # Spares nearly every touched job the search.
    might_be_drawn[negatives % FILTER_SIZE] = True
    for touch, user in enumerate(observed.users):
        days_ago, own = observed.days_ago[touch], allowed[touch]
        for at in range(len(own)):
            own[at] = (posted[at] >= days_ago) & (closed[at] <= days_ago)
        for position in range(seen.starts[user], seen.starts[user + 1]):
            job = seen.values[np.uint64(position)]
            if might_be_drawn[np.uint32(job) % np.uint32(FILTER_SIZE)]:
                found = min(np.searchsorted(negatives, job), len(negatives) - 1)
                own[found] &= negatives[found] != job
    return allowed


@compiled
def _draw_allowed(
    observed: Observed, jobs: Ints, catalogue: Catalogue, seen: Rows, random: np.random.Generator
) -> Ints:
    """One negative for each touch, or -1 where thirty draws found none."""
    negatives = np.full(len(observed.users), -1, np.int32)
    for touch, user in enumerate(observed.users):
        touched = seen.values[seen.starts[user] : seen.starts[user + 1]]
        for _ in range(30):
            job = jobs[int(random.random() * len(jobs))]
            at = min(np.searchsorted(touched, job), len(touched) - 1)
            if touched[at] != job and _was_open(catalogue, job, observed.days_ago[touch]):
                negatives[touch] = job
                break
    return negatives
