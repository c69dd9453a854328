import numpy as np
import pytest

from jobrec.blend.rehearsal import fit_fold
from jobrec.history.folds import planned_folds
from jobrec.signals.words import read_words
from tests.planted import build_night, ids, lists, planted_board, share_in_taste, table, taste_of


def arrays_of(bundle):
    return [array for part in bundle for array in (arrays_of(part) if isinstance(part, tuple) else [np.array(part)])]


def fitted_arrays(night, fold, folder):
    folder.mkdir()
    with night.database("index") as database:
        ranker, everyone = fit_fold(night, database, fold, read_words(database), folder)
        assert len(ranker.signals) == 5
        return arrays_of((*ranker.signals.values(), ranker.traits, everyone))


@pytest.mark.parametrize("visits", [1, 4], ids=["last jobs", "weeks"])
def test_no_signal_sees_its_rehearsal_labels(tmp_path, tiny_encoder, visits):
    """Swap every hidden job for one of another taste: each signal, the transformer too, stays as it was."""
    tables, settings = planted_board(visits=visits), {"encoder": tiny_encoder, "sbert.pairs": 96, "jme.max_epochs": 3}
    night = build_night(tmp_path / "real", tables, settings, until="train_jme")
    fold, users, jobs = planned_folds(night)[0], ids(night, "user"), ids(night, "job")
    last_jobs = table(night, "index", "last_jobs")
    hidden = {(users[row["user_no"]], jobs[row["job_no"]]) for row in last_jobs if row["depth"] == fold.depth}
    swapped = [
        each
        for each in tables["events"]
        if each["occurred_at"] >= fold.until(night) or (each["user_id"], each["job_id"]) in hidden
    ]
    for each in swapped:
        each["job_id"] = f"job-{(taste_of(each['job_id']) + 1) % 4}-{each['job_id'][-2:]}"
    other = build_night(tmp_path / "swapped", tables, settings, until="train_jme")

    assert len(swapped) > 100 and bool(fold.weeks) == (visits > 1)
    assert night.facts("tune_sbert")["tuning_pairs"] > 0
    real, changed = fitted_arrays(night, fold, tmp_path / "a"), fitted_arrays(other, fold, tmp_path / "b")
    assert all(np.array_equal(*pair) for pair in zip(real, changed, strict=True))


def test_the_blend_learns_to_trust_the_signals_that_find_the_hidden_jobs(tmp_path):
    night = build_night(tmp_path, planted_board(users_per_taste=80), until="score")
    facts = night.facts("rehearse")
    assert facts["kind"] == "weeks"
    assert facts["ndcg"] > facts["signal_ndcg"]["trend"] + 3 * facts["ndcg_error"]
    assert sum(facts["weights"].values()) == pytest.approx(1, abs=0.01)
    assert share_in_taste(lists(night)) > 0.95
