"""One suite that every signal passes."""

from typing import get_args

import numpy as np
import pytest

from jobrec.blend.fitted import alone, open_ranker
from jobrec.history.seekers import Seekers
from jobrec.settings.model import SignalName
from jobrec.topk import Rows, allows
from tests.planted import ago, build_night, ids, planted_board, share_in_taste

K = 12
every_signal = pytest.mark.parametrize("name", get_args(SignalName))
personal_signals = pytest.mark.parametrize("name", ["jme", "sbert", "covisits", "words"])


@pytest.fixture(scope="module")
def night(tmp_path_factory, tiny_encoder):
    tables = planted_board()
    for job in tables["jobs"][::7]:
        job["closed_at"] = ago(0.05)
    tables["blocked_companies"] = [{"user_id": f"user-0-{n}", "company": f"Company {n}"} for n in range(25)]
    for wish in tables["preferences"][::3]:
        wish["required"] = True
    settings = {"encoder": tiny_encoder, "sbert.learning_rate": 0.003}
    return build_night(tmp_path_factory.mktemp("signals"), tables, settings, until="rehearse")


@every_signal
def test_the_top_equals_brute_force_over_the_allowed_jobs_with_ties_by_id(night, name):
    ranker, everyone = open_ranker(night)
    signal, users, jobs = ranker.signals[name], len(everyone.users), everyone.job_count
    all_jobs = Rows(np.arange(users + 1) * jobs, np.tile(np.arange(jobs, dtype=np.int32), users))
    scores, top = signal.scores(everyone, all_jobs).reshape(users, jobs), signal.top(everyone, K)

    for user in range(users):
        allowed = [job for job in range(jobs) if allows(everyone.mask, user, job)]
        best = sorted(allowed, key=lambda job: (-scores[user, job], job))[:K]
        found = top.items[user][top.items[user] >= 0]
        assert set(found) <= set(allowed)
        assert len(found) == len(best) or not scores[user, best[len(found) :]].any()
        # Sums taken in another order may swap two jobs whose scores differ in the last digit.
        np.testing.assert_allclose(scores[user, found], scores[user, best[: len(found)]], rtol=1e-5)
        np.testing.assert_allclose(top.scores[user, : len(found)], scores[user, found], rtol=1e-5)
        assert (np.diff(found)[np.diff(top.scores[user, : len(found)]) == 0] > 0).all() or name == "jme"


@every_signal
def test_a_users_top_does_not_depend_on_the_batch(night, name):
    ranker, everyone = open_ranker(night)
    some = np.array([90, 3, 41], np.int32)
    whole, part = ranker.signals[name].top(everyone, K), ranker.signals[name].top(everyone.take(some), K)
    assert np.array_equal(whole.items[some], part.items) and np.array_equal(whole.scores[some], part.scores)


@personal_signals
def test_served_alone_it_recovers_the_planted_tastes(night, name):
    ranker, everyone = open_ranker(night)
    found, jobs = alone(ranker, name).recommend(everyone, 10, night.settings.rules), np.array(ids(night, "job"))
    assert (
        share_in_taste(dict(zip(ids(night, "user"), np.split(jobs[found.jobs], found.starts[1:-1]), strict=True))) > 0.9
    )


@personal_signals
def test_one_view_is_enough_and_none_gives_nothing(night, name):
    ranker, everyone = open_ranker(night)
    visitors = Seekers.visitors(np.array([0, 1, 1]), np.array([31], np.int32), everyone.mask)
    after_one_view, after_none = ranker.signals[name].top(visitors, 5).items
    assert share_in_taste({"job-1-01": np.array(ids(night, "job"))[after_one_view]}) >= 0.8
    assert 31 not in after_one_view
    assert (after_none == -1).all()
