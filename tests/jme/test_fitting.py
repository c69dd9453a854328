import numpy as np
import pytest

from jobrec.arrays import load
from jobrec.history.folds import show_fold
from jobrec.history.reading import read_history
from jobrec.jme import table as jme_table
from jobrec.jme.fitting import latest_touches, make_sampler
from jobrec.jme.recipes import RECIPES
from jobrec.signals.jme import Jme
from tests.planted import ago, build_night, ids, planted_board, share_in_taste, taste_of, without

NEW_JOBS = [f"job-{taste}-new{number}" for taste in range(4) for number in range(10)]
NEW_USERS = [f"user-{taste}-new" for taste in range(4)]


def nearest_jobs(folder, tables, recipe):
    """By the paper's score, the negated distance."""
    night = build_night(folder, tables, {"signals": ["jme"], "jme.recipe": recipe}, until="train_jme")
    jme, jobs = load(Jme, night.folder("train_jme") / "jme"), np.array(ids(night, "job"))
    distances = np.linalg.norm(jme.users[:, None] - jme.jobs, axis=2)
    return night, dict(zip(ids(night, "user"), jobs[distances.argsort(axis=1)].tolist(), strict=True))


def with_newcomers():
    tables = planted_board()
    tables["jobs"] += [{"job_id": job, "industry": f"trade {taste_of(job)}"} for job in NEW_JOBS]
    tables["preferences"] += [
        {"user_id": user, "attribute": "industry", "value": f"trade {taste_of(user)}"} for user in NEW_USERS
    ]
    return tables


@pytest.mark.parametrize("recipe", RECIPES)
def test_behaviours_alone_recover_the_planted_tastes_and_training_stops_early(tmp_path, recipe):
    tables = planted_board()
    tables = {"events": tables["events"], "jobs": without(tables["jobs"], "industry", "company")}
    night, found = nearest_jobs(tmp_path, tables, recipe)
    assert share_in_taste(found, 20) > 0.9
    assert night.facts("train_jme")["epochs"] < night.settings.jme.max_epochs


@pytest.mark.parametrize("recipe", RECIPES)
def test_users_and_jobs_without_events_are_placed_by_their_triples(tmp_path, recipe):
    _, found = nearest_jobs(tmp_path, with_newcomers(), recipe)
    assert share_in_taste({user: found[user] for user in NEW_USERS}) > 0.7
    new_jobs = {user: [job for job in jobs if job in NEW_JOBS] for user, jobs in found.items()}
    assert share_in_taste(new_jobs) > 0.8


def test_jobs_without_events_neither_flood_the_lists_nor_vanish(tmp_path):
    _, found = nearest_jobs(tmp_path, with_newcomers(), "jobrec")
    share_new = np.mean([job in NEW_JOBS for jobs in found.values() for job in jobs[:30]])
    assert 0.1 < share_new < 0.45  # They are a quarter of the catalogue.


def test_without_the_translation_losses_the_papers_recipe_cannot_place_a_wish(tmp_path, monkeypatch):
    monkeypatch.setattr(jme_table, "translation_loss", lambda triples: 0 * triples.heads)
    _, found = nearest_jobs(tmp_path, with_newcomers(), "paper")
    assert share_in_taste({user: [job for job in jobs if job in NEW_JOBS] for user, jobs in found.items()}) < 0.6


@pytest.mark.parametrize("recipe", RECIPES)
def test_negatives_were_open_at_the_time_and_never_touched(tmp_path, recipe):
    tables = planted_board(users_per_taste=10)
    for number, job in enumerate(tables["jobs"]):
        job |= [{}, {"posted_at": ago(20)}, {"closed_at": ago(20)}][number % 3]
    night = build_night(tmp_path, tables, until="preference_graph")
    with night.database("index", "preference_graph") as database:
        show_fold(database, night.cutoff)
        history = read_history(database)
        observed = latest_touches(history, 10_000)
        sampler = make_sampler(database, history, observed, RECIPES[recipe], np.random.default_rng(0))
    batch, count = sampler.batch(observed), len(observed.users)
    job_of_row = {row: job for job, row in enumerate(sampler.graph.behaviour_rows[40:])}
    negatives = [job_of_row[row] for row in batch.sums.columns[batch.sums.starts[2 * count : -1]]]
    drawn = np.argwhere(batch.allowed if batch.allowed.ndim == 2 else np.diag(batch.allowed))
    touched = set(zip(observed.users, observed.jobs, strict=True))

    assert len(drawn) >= count
    for touch, at in drawn:
        assert (observed.users[touch], negatives[at]) not in touched
        assert negatives[at] % 3 != (1 if observed.days_ago[touch] > 20 else 2)
