"""The protocol of the JME paper, section 4: each user's last application is ranked among 99 untouched jobs."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from implicit.cpu.bpr import BayesianPersonalizedRanking
from scipy.sparse import csr_matrix

from jobrec import ragged
from jobrec.arrays import Floats, Ints
from jobrec.database import Database
from jobrec.evaluation.scoring import user_scores
from jobrec.history.folds import show_fold
from jobrec.history.reading import History, read_history
from jobrec.history.tables import build_graphs
from jobrec.jme.fitting import fit_jme, latest_touches, train
from jobrec.night import Night
from jobrec.schemas import BEHAVIOURS
from jobrec.topk import Rows, pair_scores

RIVALS = 99
CUTS = (5, 10, 20)
# Factors, learning rate and regularisation. As in the paper, the validation split chooses.
BPR_GRID = list(product((16, 64), (0.01, 0.05), (0.001, 0.02)))
PAIR = ["user_no", "job_no"]


class Trial(NamedTuple):
    """For each user, ascending: the held-out job, and that job with its rivals."""

    users: Ints
    jobs: Ints
    candidates: Rows


class Split(NamedTuple):
    training: pd.DataFrame
    """Without the held-out applications, but with the views and favorites of their jobs."""
    validation: Trial
    test: Trial

    def without_traces(self) -> "Split":
        """Take every event on a held-out job out of its user's history."""
        held_out = [np.concatenate(parts) for parts in zip(self.validation[:2], self.test[:2], strict=True)]
        return self._replace(training=self.training[~_pairs(self.training).isin(pd.MultiIndex.from_arrays(held_out))])

    def without(self, *behaviours: str) -> "Split":
        return self._replace(training=self.training[~self.training.event_type.isin(behaviours)])


def read_events(night: Night, least_events: int) -> tuple[pd.DataFrame, str]:
    """The events that section 4.1 keeps, and the target: applications, or else the board's strongest behaviour."""
    with night.database("index") as database:
        show_fold(database, night.cutoff)
        events = database.connection.view("known_events").filter("teaches").select("* exclude (teaches)").df()
    target = next(name for name in reversed(BEHAVIOURS) if (events.event_type == name).any())
    targeted = events[events.event_type == target]
    events = events[events.user_no.isin(targeted.user_no) & events.job_no.isin(targeted.job_no)]
    sizes = [events.groupby(column).session.transform("size") for column in PAIR]
    return events[np.minimum(*sizes) >= least_events].sort_values(["occurred_at", *PAIR, "event_type"]), target


def split(events: pd.DataFrame, target: str, seed: int) -> Split:
    """The last application is the test and the one before it validation. Of only two, the last is either by lot."""
    random = np.random.default_rng(seed)
    targeted = events[events.event_type == target].drop_duplicates(PAIR)
    by_user = targeted.groupby("user_no").job_no
    from_last, count = by_user.cumcount(ascending=False), by_user.transform("size")
    lot = random.random(len(targeted)) < 0.5
    is_test = (from_last == 0) & ((count > 2) | ((count == 2) & lot))
    is_validation = ((from_last == 1) & (count > 2)) | ((from_last == 0) & (count == 2) & ~lot)
    hidden = (events.event_type == target) & _pairs(events).isin(_pairs(targeted[is_test | is_validation]))
    return Split(events[~hidden], *(_trial(targeted[each], events, random) for each in (is_validation, is_test)))


def _pairs(events: pd.DataFrame) -> pd.MultiIndex:
    return pd.MultiIndex.from_frame(events[PAIR])


def _trial(held_out: pd.DataFrame, events: pd.DataFrame, random: np.random.Generator) -> Trial:
    """A user with fewer than 99 untouched jobs is left out."""
    catalogue, touched = np.unique(events.job_no), events.groupby("user_no").job_no.unique()
    held_out = held_out[held_out.user_no.map(touched.map(len)) <= len(catalogue) - RIVALS].sort_values("user_no")
    users, jobs = (held_out[column].to_numpy(np.int32, copy=True) for column in PAIR)
    candidates = np.empty((len(users), RIVALS + 1), np.int32)
    for row, user in enumerate(users):
        drawn = random.choice(catalogue, RIVALS + len(touched[user]), replace=False)
        candidates[row] = jobs[row], *drawn[~np.isin(drawn, touched[user])][:RIVALS]
    return Trial(users, jobs, Rows(np.arange(len(users) + 1) * (RIVALS + 1), np.sort(candidates).ravel()))


def judge(trial: Trial, scores: Floats) -> list[float]:
    """MRR, then nDCG at each cut. Ties fall by lot."""
    owners = ragged.owners(trial.candidates.starts)
    order = np.lexsort((np.random.default_rng(0).random(len(scores)), -scores, owners))
    ranks = ragged.places(trial.candidates.starts) + 1
    lists = pa.table({"list_id": trial.users[owners], "rank": ranks, "job_id": trial.candidates.values[order]})
    answers = pa.table({"user_id": trial.users, "list_id": trial.users, "job_id": trial.jobs})
    with Database() as database:
        whole, *cut = (user_scores(database, lists, answers, k) for k in (RIVALS + 1, *CUTS))
    return [float(whole.mrr.mean()), *(float(each.ndcg.mean()) for each in cut)]


@contextmanager
def _showing(night: Night, events: pd.DataFrame, graph: bool) -> Iterator[tuple[Database, History]]:
    """The night as if these were all of its events."""
    with night.database("index") as database, TemporaryDirectory() as folder:
        database.view("sessions", pa.Table.from_pandas(events, preserve_index=False))
        show_fold(database, night.cutoff)
        build_graphs(database, Path(folder))
        if not graph:
            database.view("preference_graph", database.connection.view("preference_graph").limit(0).to_arrow_table())
        yield database, read_history(database)


def jme(night: Night, recipe: str, graph: bool = True) -> Callable[[Split, int], Floats]:
    def test_scores(split: Split, seed: int) -> Floats:
        settings = night.settings.jme.model_copy(update={"recipe": recipe, "seed": seed})
        with _showing(night, split.training, graph) as (database, history), TemporaryDirectory() as folder:
            model, _ = fit_jme(database, history, settings, Path(folder) / "jme")
            scores = model.scores(history.everyone.take(split.test.users), split.test.candidates)
        return np.where(scores == 0, -np.inf, scores)  # A job that the model could not place comes last.

    return test_scores


def bpr(split: Split, seed: int) -> Floats:
    """As in the paper, every behaviour counts as the target."""
    pairs = split.training.drop_duplicates(PAIR)
    trials = split.validation, split.test
    shape = (
        1 + max(pairs.user_no.max(), *(trial.users.max(initial=0) for trial in trials)),
        1 + max(pairs.job_no.max(), *(trial.candidates.values.max(initial=0) for trial in trials)),
    )
    touched, outcomes = csr_matrix((np.ones(len(pairs), np.float32), (pairs.user_no, pairs.job_no)), shape), []
    for factors, rate, regularisation in BPR_GRID:
        model = BayesianPersonalizedRanking(factors, rate, regularisation, num_threads=1, random_state=seed)
        model.fit(touched, show_progress=False)
        outcomes.append(
            [pair_scores(model.user_factors[each.users], model.item_factors, each.candidates) for each in trials]
        )
    return max(outcomes, key=lambda scores: judge(split.validation, scores[0])[0])[1]


def popularity(split: Split, seed: int) -> Floats:
    jobs = split.test.candidates.values
    return np.bincount(split.training.drop_duplicates(PAIR).job_no, minlength=jobs.max() + 1)[jobs].astype(np.float32)


def behaviour_vectors(night: Night, split: Split, recipe: str, seed: int) -> tuple[Floats, Ints]:
    """Section 5.1: the vector of each combination of behaviours, at its bits minus one, and how often it occurs."""
    with _showing(night, split.training, graph=True) as (database, history):
        settings = night.settings.jme.model_copy(update={"recipe": recipe, "seed": seed})
        observed = latest_touches(history, settings.max_touches)
        trained = train(database, history, observed, settings)
    return trained.table[:7], np.bincount(observed.behaviours, minlength=8)[1:]
