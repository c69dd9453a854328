import os

import pytest

from jobrec.topk.threads import count_threads


@pytest.mark.parametrize(("asked", "threads"), [("", 4), ("0", 4), ("1", 1), ("3,2", 3), ("64", 4)])
def test_threads_stay_within_the_cores_and_the_setting(monkeypatch, asked, threads):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 2, 4, 6}, raising=False)
    monkeypatch.setenv("OMP_NUM_THREADS", asked)
    assert count_threads(10**12) == threads
    assert count_threads(1000) == 1
