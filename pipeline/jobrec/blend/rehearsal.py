"""Fits every signal without a fold's hidden events, and labels the candidates that they then find."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from jobrec import ragged
from jobrec.arrays import Bools, Ints, rows_of
from jobrec.blend.candidates import Candidates
from jobrec.blend.examples import Examples
from jobrec.blend.fitted import fit_ranker
from jobrec.blend.model import feature_rows
from jobrec.blend.ranker import Ranker
from jobrec.database import Database
from jobrec.history.folds import MOST_USERS, Fold, show_fold
from jobrec.history.reading import read_history
from jobrec.history.seekers import Seekers
from jobrec.history.tables import build_graphs, build_session_pairs
from jobrec.night import Night
from jobrec.sbert.pairs import read_pairs
from jobrec.sbert.store import Stored
from jobrec.signals import Signal
from jobrec.signals.words import Words

HELD_OUT_ONE_IN = 5
TRAINING_ROWS = 700_000
CANDIDATES_PER_USER = 300


class Rehearsed(NamedTuple):
    training: Examples
    """Every user, with a sample of the wrong candidates."""
    held_out: Examples
    """One user in five, with all candidates."""
    names: list[str]


def fit_fold(night: Night, database: Database, fold: Fold, words: Words | None, folder: Path) -> tuple[Ranker, Seekers]:
    show_fold(database, fold.until(night), fold.depth)
    build_graphs(database, folder)
    history, models = read_history(database), dict[str, Signal]()
    if (night.folder("train_jme") / "jme").exists():
        from jobrec.jme.fitting import fit_jme

        models["jme"], _ = fit_jme(database, history, night.settings.jme, folder / "jme")
    if transformer := night.facts("tune_sbert")["transformer"]:
        from jobrec.sbert.head import fit_head, place_jobs

        build_session_pairs(database, folder)
        pairs, vectors = read_pairs(database), Stored(night.output.transformers / transformer).open()
        head, _ = fit_head(pairs, vectors.read(pairs.keys), night.settings.sbert)
        models["sbert"] = place_jobs(database, head, vectors, folder / "sbert")
    return fit_ranker(history, models, words, night.settings), history.everyone


def label_fold(database: Database, ranker: Ranker, everyone: Seekers, folds: int, k: int) -> list[Rehearsed]:
    """Needs the views that `fit_fold` leaves."""
    hidden = rows_of(database.query("rehearsal/labels", most_users=MOST_USERS // folds), len(everyone.users))
    users = np.flatnonzero(np.diff(hidden.starts)).astype(np.int32)
    kept_share = TRAINING_ROWS / max(folds * len(users) * CANDIDATES_PER_USER, 1)

    def label(places: Ints, _: Seekers, candidates: Candidates) -> Rehearsed:
        batch = users[places]
        wanted = hidden.take(batch)
        labels = np.isin(ragged.pair_keys(*candidates.jobs), ragged.pair_keys(*wanted), assume_unique=True)
        names = list(candidates.features)
        rows = feature_rows(candidates.features, names)
        examples = Examples(batch, np.diff(wanted.starts), np.diff(candidates.jobs.starts), rows, labels)
        drawn = np.random.default_rng(batch[0]).random(len(labels)) < kept_share
        training = examples.only_rows(labels | drawn).where(examples.has_hit)
        return Rehearsed(training, examples.where(is_held_out(batch)), names)

    return list(ranker.in_batches(label, everyone.take(users), k, "rehearsing"))


def is_held_out(users: Ints) -> Bools:
    return users % HELD_OUT_ONE_IN == 0
