"""Trains JME until held-out events stop ranking better."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from jobrec import ragged
from jobrec.arrays import Bools, Floats, Longs
from jobrec.batches import side_by_side
from jobrec.database import Database
from jobrec.history.reading import History
from jobrec.jme.graph import Graph, read_graph
from jobrec.jme.placing import place, summed
from jobrec.jme.recipes import RECIPES, Recipe
from jobrec.jme.sampling import Observed, Sampler
from jobrec.jme.table import Step, Table
from jobrec.night import Facts
from jobrec.progress import track
from jobrec.settings.models import JmeSettings
from jobrec.signals.jme import Jme

HELD_OUT, RIVALS = 2000, 2000
LEAST_HELD_OUT, EPOCHS_WITHOUT_HELD_OUT = 30, 20
PATIENCE, LEAST_GAIN = 2, 0.005
LONG_EPOCH = 2_000_000
"""After so many touches without a gain, one epoch is patience enough."""
LEAST_STEPS = 8
CLOSING_EPOCHS = 3


class Trained(NamedTuple):
    graph: Graph
    table: Floats
    facts: Facts


def fit_jme(database: Database, history: History, settings: JmeSettings, folder: Path) -> tuple[Jme, Facts]:
    """Needs the views of `build_graphs`."""
    observed = latest_touches(history, settings.max_touches)
    graph, table, facts = train(database, history, observed, settings)
    return place(graph, table, observed, history.everyone, RECIPES[settings.recipe], folder), facts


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
    graph = read_graph(database, users, has_events, everyone.mask.tag_groups, recipe.tag_weight)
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
        # One thread draws the batches, in order, while this one learns from them.
        drawn = side_by_side(
            lambda batch: Step.of(sampler.batch(observed.take(batch))), track(batches, "training JME"), 1
        )
        return round(sum(map(table.take, drawn)) / len(at), 4)

    is_held_out = _hold_out(observed, random)
    held_out, rivals = observed.take(is_held_out), random.permutation(sampler.trained_jobs)[:RIVALS]
    losses, qualities, patience = [], list[float](), 1 if len(is_held_out) >= LONG_EPOCH else PATIENCE
    for _ in range(settings.max_epochs if is_held_out.any() else min(settings.max_epochs, EPOCHS_WITHOUT_HELD_OUT)):
        losses.append(epoch(np.flatnonzero(~is_held_out)))
        if is_held_out.any():
            entities = held_out.users, users + held_out.jobs, users + rivals
            qualities.append(_quality(*(summed(graph.sums.take(each), table.read(), recipe) for each in entities)))
            if max(qualities[-patience:]) < max(qualities[:-patience], default=-np.inf) + LEAST_GAIN:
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
