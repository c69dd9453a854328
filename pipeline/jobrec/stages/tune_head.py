"""Tunes the head on all of the night's pairs, and gives every job its text vector."""

from pathlib import Path

import numpy as np

from jobrec.history.folds import show_fold
from jobrec.night import Facts, Night
from jobrec.sbert.pairs import read_pairs
from jobrec.sbert.store import Stored


def run(night: Night, into: Path) -> Facts:
    tuning = night.facts("tune_sbert")
    if not tuning["transformer"]:
        return {}
    from jobrec.sbert.head import fit_head, place_jobs, save_encoder
    from jobrec.sbert.siamese import auc

    stored = Stored(night.output.transformers / tuning["transformer"])
    with night.database("index", "session_pairs") as database:
        show_fold(database, night.cutoff)
        pairs, vectors = read_pairs(database), stored.open()
        head, losses = fit_head(pairs, vectors.read(pairs.keys), night.settings.sbert)
        place_jobs(database, head, vectors, into / "sbert")
    save_encoder(stored.model, head, into / "encoder")
    facts = {"auc_base": tuning["auc_base"], "head_pairs": len(pairs.training), "losses": losses}
    test = dict(np.load(stored.test_file)) if stored.test_file.exists() else None
    # A held-out text has no vector if it left the board before a night got as far as encoding it.
    if test and np.isin(np.concatenate([test["left"], test["right"]]), vectors.keys).all():
        left, right = vectors.read(test["left"]), vectors.read(test["right"])
        facts["auc_transformer"] = auc(left, right, test["apart"])
        facts["auc_head"] = auc(head.apply(left), head.apply(right), test["apart"])
    return facts
