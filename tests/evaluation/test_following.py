from datetime import date, datetime, timedelta

import pytest

from jobrec.errors import JobrecError
from jobrec.evaluation import following
from jobrec.evaluation.following import GROUPS, read_following


def pairs(table, first="user_id"):
    return sorted(zip(table[first].to_pylist(), table["job_id"].to_pylist(), strict=True))


def noons(*days):
    return [f"u{day},a,view,{date(2026, 2, day)} 12:00" for day in days]


def test_answers_are_first_touches_of_jobs_that_were_open_by_the_boards_clock(night_before):
    rows = [
        "ann,b,view,2026-02-01 00:00",
        "ann,b,apply,2026-02-01 00:05",
        "ann,a,apply,2026-02-02 10:00",  # viewed before the history window
        "ann,late,view,2026-02-03 10:00",
        "ann,closed,view,2026-02-03 11:00",
        "bob,a,dismiss,2026-02-02 10:00",
        "bob,c,favorite,2026-02-02 10:00",  # closes later
        "eve,a,view,2026-02-07 23:59",
        "eve,b,view,2026-02-08 00:00",
        *(f"crawler,a,view,2026-02-04 11:{minute:02}" for minute in range(30)),
        *(f"crawler,gone{job},view,2026-02-04 10:00" for job in range(1001)),
    ]
    found = read_following(night_before(rows, "timezone=Asia/Tokyo", "history_days=5"), 7)

    assert {group: pairs(found.answers.filter(kept)) for group, kept in GROUPS.items()} == {
        "all": [("ann", "b"), ("bob", "c"), ("eve", "a")],
        "applications": [("ann", "b")],
        "returning users": [("ann", "b"), ("bob", "c")],
        "new users": [("eve", "a")],
        "new jobs": [("bob", "c")],
    }
    assert found.counts == {"findable": 3, "not_open": 2, "seen": 1, "users": 3, "open_jobs": 4, "new_jobs": 2}


def test_next_views_stay_within_a_session(night_before):
    visits = [("a", "10:00"), ("a", "10:01"), ("b", "10:02"), ("late", "10:03"), ("c", "10:04"), ("007", "12:00")]
    rows = [f"eve,{job},view,2026-02-02 {time}" for job, time in [*visits, ("a", "12:01")]]
    assert pairs(read_following(night_before(rows), 7).next_views, "list_id") == [("007", "a"), ("a", "b")]


def test_a_sample_keeps_whole_users(night_before, monkeypatch):
    monkeypatch.setattr(following, "MOST_USERS", 3)
    found = read_following(night_before([f"u{n},{job},view,2026-02-02 10:00" for n in range(9) for job in "ab"]), 7)
    assert (found.counts["users"], len(found.answers["user_id"].unique()), len(found.answers)) == (9, 3, 6)


@pytest.mark.parametrize(
    ("rows", "gap"),
    [
        (noons(1, 2, 3), None),
        (noons(1), "the log ends on 2026-02-01 at 12:00"),
        (noons(1, 3, 9), "only 2 of them have events"),
        (
            [f"eve,a,view,{datetime(2026, 2, 1) + timedelta(hours=hour)}" for hour in range(60)],
            "the log ends on 2026-02-03 at 11:00",
        ),
    ],
)
def test_it_says_when_the_days_are_incomplete(night_before, rows, gap):
    expected = gap and f"The 3 days from 2026-02-01 are incomplete: {gap}."
    assert read_following(night_before(rows), 3).incomplete == expected


def test_days_that_have_not_come_are_incomplete(night_before):
    days = (date.today() - date(2026, 2, 1)).days + 3
    assert "not over" in read_following(night_before(noons(1)), days).incomplete


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([], "no row in the 7 days from 2026-02-01.*2026-01-31 23:59"),
        (noons(8), "no row in the 7 days"),
        (["ann,a,view,2026-02-02 10:00"], "Nothing .* could have been on a list.* 1 that they had touched"),
        (["ann,b,click,2026-02-02 10:00"] * 9, "unknown event_type: 9"),
    ],
)
def test_without_anything_to_score_it_stops(night_before, rows, message):
    night = night_before(rows)
    with pytest.raises(JobrecError, match=message):
        read_following(night, 7)
