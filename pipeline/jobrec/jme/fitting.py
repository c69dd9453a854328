"""Trains JME until held-out events stop ranking better."""

from typing import NamedTuple

import numpy as np

from jobrec import ragged
from jobrec.arrays import Bools, Floats, Ints, Longs, unit_rows
from jobrec.database import Database
from jobrec.history.reading import History
from jobrec.jme.graph import Graph, read_graph
from jobrec.jme.recipes import RECIPES, Recipe
from jobrec.jme.sampling import Observed, Sampler
from jobrec.jme.table import Table
from jobrec.night import Facts
from jobrec.progress import track
from jobrec.settings.models import JmeSettings
from jobrec.signals.jme import Jme
from jobrec.sparse import Sparse

HELD_OUT, RIVALS = 2000, 2000
LEAST_HELD_OUT, EPOCHS_WITHOUT_HELD_OUT = 30, 20
PATIENCE, LEAST_GAIN = 2, 0.005
LEAST_STEPS = 8
CLOSING_EPOCHS = 3


class Trained(NamedTuple):
    graph: Graph
    table: Floats
    facts: Facts


def fit_jme(database: Database, history: History, settings: JmeSettings) -> tuple[Jme, Facts]:
    """Needs the views of `build_graphs`."""
    recipe, users = RECIPES[settings.recipe], len(history.everyone.users)
    observed = latest_touches(history, settings.max_touches)
    graph, table, facts = train(database, history, observed, settings)
    vectors = _summed(graph, table, recipe)
    del table
    if recipe.smoothing_hops:
        vectors = _smoothed(vectors, observed, users, recipe.smoothing_hops)
    popularity = np.log(np.maximum(np.bincount(observed.jobs, minlength=len(vectors) - users), 1), dtype=np.float32)
    return Jme.of(vectors[:users], vectors[users:], (recipe.popularity_weight * popularity).astype(np.float32)), facts


def latest_touches(history: History, most: int) -> Observed:
    touches = history.everyone.touches
    observed = Observed(ragged.owners(touches.starts), touches.jobs, touches.behaviours, touches.days_since_first)
    return observed.take(np.sort(np.argsort(observed.days_ago, kind="stable")[:most]))


def make_sampler(
    database: Database, history: History, observed: Observed, recipe: Recipe, random: np.random.Generator
) -> Sampler:
    (everyone, catalogue), users = history, len(history.everyone.users)
    has_events = np.zeros(users + everyone.job_count, np.bool_)
    has_events[observed.users] = has_events[users + observed.jobs] = True
    graph = read_graph(database, users, has_events, recipe.tag_weight)
    trained_jobs = np.flatnonzero(has_events[users:]).astype(np.int32)
    return Sampler(graph, recipe, catalogue, everyone.mask.excluded, trained_jobs, random)


def train(database: Database, history: History, observed: Observed, settings: JmeSettings) -> Trained:
    recipe, random = RECIPES[settings.recipe], np.random.default_rng(settings.seed)
    sampler, users = make_sampler(database, history, observed, recipe, random), len(history.everyone.users)
    graph = sampler.graph
    table = Table(graph.rows, settings.dimensions, recipe, settings.seed)

    def epoch(at: Longs) -> float:
        steps = min(max(len(at) // recipe.batch_size, LEAST_STEPS), len(at))
        batches = np.array_split(random.permutation(at), steps)
        loss = sum(table.step(sampler.batch(observed.take(batch))) for batch in track(batches, "training JME"))
        return round(loss / len(at), 4)

    is_held_out = _hold_out(observed, random)
    held_out, rivals = observed.take(is_held_out), random.permutation(sampler.trained_jobs)[:RIVALS]
    losses, qualities = [], list[float]()
    for _ in range(settings.max_epochs if is_held_out.any() else min(settings.max_epochs, EPOCHS_WITHOUT_HELD_OUT)):
        losses.append(epoch(np.flatnonzero(~is_held_out)))
        if is_held_out.any():
            entities = held_out.users, users + held_out.jobs, users + rivals
            qualities.append(_quality(*(_summed(graph, table.read(), recipe, each) for each in entities)))
            if max(qualities[-PATIENCE:]) < max(qualities[:-PATIENCE], default=-np.inf) + LEAST_GAIN:
                break
    if is_held_out.any():
        # The held-out events count too: they are caught up on, among a few times as many others.
        for _ in range(CLOSING_EPOCHS):
            epoch(np.flatnonzero(is_held_out | (random.random(len(is_held_out)) < 30 * is_held_out.mean())))
    facts = {"touches": len(observed.users), "epochs": len(losses), "losses": losses, "held_out_quality": qualities}
    return Trained(graph, table.read(), facts)


def _hold_out(observed: Observed, random: np.random.Generator) -> Bools:
    """One touch each of some users who have another, and at most one touch in twenty."""
    shuffled = random.permutation(len(observed.users))
    _, firsts, counts = np.unique(observed.users[shuffled], return_index=True, return_counts=True)
    chosen = random.permutation(shuffled[firsts[counts > 1]])[: min(HELD_OUT, len(shuffled) // 20)]
    held_out = np.zeros(len(shuffled), np.bool_)
    held_out[chosen] = len(chosen) >= LEAST_HELD_OUT
    return held_out


def _quality(users: Floats, jobs: Floats, rivals: Floats) -> float:
    """How far above chance each user's job ranks among the rivals, as the mean log of the rank. 0 is chance."""
    own = 2 * (users * jobs).sum(axis=1) - np.square(jobs).sum(axis=1)
    ranks = 1 + np.count_nonzero(2 * users @ rivals.T - np.square(rivals).sum(axis=1) > own[:, None], axis=1)
    return round(float(np.log(len(rivals)) - 1 - np.log(ranks).mean()), 4)


def _summed(graph: Graph, table: Floats, recipe: Recipe, entities: Ints | None = None) -> Floats:
    vectors = (graph.sums if entities is None else graph.sums.take(entities)).dense_product(table)
    return unit_rows(vectors) if recipe.unit_vectors else vectors


def _smoothed(vectors: Floats, observed: Observed, users: int, hops: int) -> Floats:
    """Add to each user the direction of their jobs, and to each job that of its users, hop by hop."""
    ends = np.concatenate([observed.users, users + observed.jobs])
    other_ends = np.roll(ends, len(observed.users))
    weights = (np.bincount(ends)[other_ends] ** -0.5).astype(np.float32)
    neighbours, hop = Sparse.of(ends, other_ends, weights, (len(vectors), len(vectors))), vectors
    for _ in range(hops):
        hop = unit_rows(neighbours.dense_product(hop))
        vectors += hop
    return unit_rows(vectors)
