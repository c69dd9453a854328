import numpy as np
import pandas as pd
import pytest

from benchmarks.jme_protocol import judge, split


@pytest.fixture(scope="module")
def events():
    """User n views five jobs in turn, and applies to the last n % 5 of them."""
    rows = [
        (user, 5 * user + step, kind)
        for user in range(100)
        for step in range(5)
        for kind in ["view", "apply"][: 1 + (step >= 5 - user % 5)]
    ]
    return pd.DataFrame(rows, columns=["user_no", "job_no", "event_type"])


def kinds_on(trial, training):
    return set(training[training.job_no.isin(trial.jobs)].event_type)


def test_the_last_application_is_held_out_and_its_view_stays(events):
    training, validation, test = parts = split(events, "apply", 0)
    assert (test.jobs == 5 * test.users + 4).all()
    assert (validation.jobs == 5 * validation.users + np.where(validation.users % 5 == 2, 4, 3)).all()
    with_two = [[user for user in trial.users if user % 5 == 2] for trial in (validation, test)]
    assert all(with_two)
    assert sorted(with_two[0] + with_two[1]) == list(range(2, 100, 5))
    assert len(training) == len(events) - 2 * 40 - 20
    assert kinds_on(test, training) == {"view"}
    assert kinds_on(test, parts.without_traces().training) == set()


def test_the_rivals_are_99_untouched_jobs(events):
    test = split(events, "apply", 1).test
    for user, job, candidates in zip(test.users, test.jobs, test.candidates.values.reshape(-1, 100), strict=True):
        assert len(set(candidates)) == 100
        assert candidates[candidates // 5 == user].tolist() == [job]


def test_a_tie_is_no_win(events):
    test = split(events, "apply", 0).test
    is_answer = (test.candidates.values == np.repeat(test.jobs, 100)).astype(np.float32)
    assert judge(test, is_answer) == [1, 1, 1, 1]
    assert judge(test, -is_answer) == pytest.approx([0.01, 0, 0, 0])
    assert judge(test, 0 * is_answer)[0] < 0.15
