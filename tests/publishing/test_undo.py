import itertools
import shutil
from datetime import datetime

import pytest

from jobrec.errors import JobrecError
from jobrec.publishing.erasure import forget
from jobrec.publishing.status import status
from jobrec.publishing.undo import refresh, release, rollback
from tests.publishing.nights import (
    DAY,
    JOBS,
    SEEN,
    USERS,
    as_tuples,
    ask,
    day,
    files_holding,
    lists_of,
    personal_lists,
    pointer,
    publish,
    write_board,
)


def plainly_trimmed(lists, closed, erased=()):
    kept = (row for row in as_tuples(lists) if row[2] not in closed and row[0] not in erased)
    return [
        (user, rank, job)
        for user, rows in itertools.groupby(kept, lambda row: row[0])
        for rank, (_, _, job) in enumerate(rows, 1)
    ]


@pytest.fixture
def output(tmp_path):
    publish(tmp_path, day(-1), lists=personal_lists(1))
    return publish(tmp_path)


def test_a_rollback_serves_neither_closed_jobs_nor_erased_users(tmp_path, output):
    forget(output, USERS[:1])
    write_board(tmp_path / "board", closed=[JOBS[1]], jobs=JOBS[:-1])

    assert rollback(output, None) == (day(-1), 2)

    assert (pointer(output)["run_date"], pointer(output)["held"]) == (str(day(-1)), True)
    assert lists_of(output, day(-1)) == plainly_trimmed(personal_lists(1), [JOBS[1], JOBS[-1]], USERS[:1])
    served = "where run_date = '2026-03-01'"
    assert ask(output, f"select rank, job_id from default_list {served} order by all limit 2") == [
        (1, JOBS[0]),
        (2, JOBS[2]),
    ]
    assert ask(output, f"select job_id, rank, similar_job_id from similar_jobs {served} order by all limit 3") == [
        (JOBS[0], 1, JOBS[2]),
        (JOBS[0], 2, JOBS[3]),
        (JOBS[2], 1, JOBS[3]),
    ]
    assert ask(output, f"select value, rank from default_list_by_attribute {served} order by all") == [
        (place, rank) for place in ("osaka", "tokyo") for rank in (1, 2)
    ]


def test_a_rollback_holds_until_it_is_released_and_spoils_no_history(tmp_path, output):
    write_board(tmp_path / "board", closed=JOBS[:5])
    rollback(output, day(-1))
    held = pointer(output)["revision"]

    publish(tmp_path, day(1))
    publish(tmp_path, day(-1), lists=personal_lists(1))
    assert pointer(output)["revision"] == held
    assert "jobrec release" in status(output, 1e9)["problems"][0]

    assert release(output) == (day(1), 5)
    assert lists_of(output, day(-1)) == as_tuples(personal_lists(1))
    assert pointer(publish(tmp_path, day(2)))["run_date"] == str(day(2))


def test_an_erasure_during_a_hold_cleans_both_copies_of_the_night(tmp_path, output):
    write_board(tmp_path / "board", closed=JOBS[:5])
    rollback(output, None)

    forget(output, USERS[:1])

    assert files_holding(output, USERS[0]) == []
    assert pointer(output)["held"]
    assert lists_of(output, day(-1)) == plainly_trimmed(personal_lists(1), JOBS[:5], USERS[:1])


@pytest.mark.parametrize("wreck", [shutil.rmtree, lambda board: write_board(board, jobs=JOBS[:6])])
def test_with_a_broken_board_a_rollback_goes_by_the_newest_night_and_a_refresh_refuses(tmp_path, wreck):
    publish(tmp_path, day(-1), lists=personal_lists(1))
    jobs = [{"job_id": job, "closed_at": datetime(2026, 3, 1, 9) if job == JOBS[0] else None} for job in (*JOBS, SEEN)]
    output = publish(tmp_path, jobs=jobs)
    write_board(tmp_path / "board", closed=JOBS[:2])
    refresh(output)
    wreck(tmp_path / "board")

    with pytest.raises(JobrecError, match=r"not a folder|lacks 54 of the 60"):
        refresh(output)
    rollback(output, None)

    assert lists_of(output, day(-1)) == plainly_trimmed(personal_lists(1), JOBS[:2])


def test_a_refresh_follows_the_board_both_ways_and_holds_nothing(tmp_path, output):
    def refreshed(closed):
        write_board(tmp_path / "board", closed=closed)
        assert refresh(output) == (DAY, len(closed))
        assert lists_of(output) == plainly_trimmed(personal_lists(), closed)
        return pointer(output)["revision"]

    published = pointer(output)["revision"]
    revisions = [refreshed(closed) for closed in ([], JOBS[:3], JOBS[:3], JOBS[1:2], JOBS, [])]

    assert (revisions[0], revisions[1], len(set(revisions))) == (published, revisions[2], 5)
    assert pointer(publish(tmp_path, day(1)))["run_date"] == str(day(1))


def test_a_rollback_needs_a_published_night(output):
    with pytest.raises(JobrecError, match="latest nights are 2026-03-01, 2026-03-02"):
        rollback(output, day(-9))
    rollback(output, None)
    with pytest.raises(JobrecError, match="No night before 2026-03-01"):
        rollback(output, None)
