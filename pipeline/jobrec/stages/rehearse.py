"""Learns the blend by finding hidden events again, then fits the quick signals on the whole night."""

import math
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from jobrec.blend.examples import Examples
from jobrec.blend.fitted import fit_ranker, open_signals, save_ranker, store_words
from jobrec.blend.rehearsal import Rehearsed, fit_fold, label_fold
from jobrec.history.folds import planned_folds, show_fold
from jobrec.history.reading import read_history
from jobrec.night import Facts, Night
from jobrec.progress import log, track
from jobrec.signals.words import Words


def run(night: Night, into: Path) -> Facts:
    with TemporaryDirectory(dir=into) as scratch:
        return _rehearse(night, store_words(night, Path(scratch)), into)


def _rehearse(night: Night, words: Words | None, into: Path) -> Facts:
    folds, parts = planned_folds(night), []
    for fold in track(folds, "rehearsal folds"):
        with night.database("index") as database, TemporaryDirectory(dir=into) as folder:
            fitted = fit_fold(night, database, fold, words, Path(folder))
            parts += label_fold(database, *fitted, len(folds), night.settings.top_k)
            del fitted

    with night.database("index", "preference_graph") as database:
        show_fold(database, night.cutoff)
        history = read_history(database)
    ranker = fit_ranker(history, open_signals(night, "train_jme", "tune_head"), words, night.settings)

    facts: Facts = {"kind": "fixed_weights", "folds": len(folds), "labelled_users": 0, "ndcg": None}
    if parts:
        from jobrec.blend.learning import learn_blend

        training, held_out, [names, *_] = zip(*parts, strict=True)
        rehearsed = Rehearsed(Examples.joined(training), Examples.joined(held_out), names)
        del parts, training, held_out
        blend, learned = learn_blend(rehearsed, ranker.blend)
        ranker = replace(ranker, blend=blend)
        facts |= learned | {"labelled_users": len(rehearsed.training.users)}
    if facts.get("trees"):
        facts["kind"] = "weeks" if folds[0].weeks else "last_jobs"
    else:
        log.info("The blend has fixed weights: there is one signal, or too few labels to learn from")
    save_ranker(ranker, history.everyone, into)
    return facts | {"shards": math.ceil(night.facts("index")["listed_users"] / night.settings.shard_users)}
