from datetime import date, timedelta

import numpy as np
import pytest

from jobrec.gate.volume import findings

MONDAY = date(2026, 3, 2)
# Monday to Sunday, so that the log ends on the Sunday before MONDAY.
OFFICE_WEEK = [900, 1000, 950, 900, 700, 60, 80]


def judge(views, applies=(), run_date=MONDAY, since=None):
    rows = [
        {"day": run_date - timedelta(len(counts) - place), "event_type": name, "events": int(count)}
        for name, counts in {"view": views, "apply": applies}.items()
        for place, count in enumerate(counts)
        if count
    ]
    return " ".join(findings(rows, run_date, 0.25, since))


@pytest.mark.parametrize("missing_days", [1, 2, 40])
@pytest.mark.parametrize("weeks", [2, 8])
def test_a_missing_export_makes_the_log_stale(missing_days, weeks):
    last = MONDAY - timedelta(missing_days + 1)

    assert f"stale: its last event is on {last}" in judge([30] * 7 * weeks + [0] * missing_days)


def test_a_day_is_judged_by_its_own_weekday():
    assert judge(OFFICE_WEEK * 5) == ""
    assert "has 80 events, and about 900 are usual on a Monday" in judge(
        [*OFFICE_WEEK * 5, 80], run_date=date(2026, 3, 3)
    )


def test_a_board_that_rests_on_sundays_is_not_stale_on_mondays():
    assert judge([500, 500, 500, 500, 500, 0, 0] * 5) == ""


def test_an_earlier_outage_does_not_excuse_the_next():
    assert "stale" in judge([400] * 21 + [0] + [400] * 6 + [0])


def test_a_holiday_passes():
    assert judge([1000] * 34 + [350], applies=[20] * 34 + [0]) == ""


def test_a_young_board_is_not_judged():
    assert judge([40, 40, 40, 0, 0]) == ""


@pytest.mark.parametrize(("visits", "events_a_visit"), [(0.5, 3), (3, 4), (10, 3), (200, 5)])
def test_chance_hardly_ever_refuses_a_night(visits, events_a_visit):
    random = np.random.default_rng(0)
    views = random.poisson(random.poisson(visits, 1035) * events_a_visit)
    applies = random.binomial(views, 0.1)

    refused = [bool(judge(views[end - 35 : end], applies[end - 35 : end])) for end in range(35, 1035)]

    assert sum(refused) <= 2


@pytest.mark.parametrize(("a_day", "silent_days"), [(20, 1), (3, 6)])
def test_a_usual_event_type_vanishes(a_day, silent_days):
    applies = [a_day] * (35 - silent_days) + [0] * silent_days

    assert "The event type apply has vanished" in judge([500] * 35, applies)


def test_a_new_normal_forgets_the_weeks_before_it():
    views, applies = [1000] * 30 + [100] * 10, [50] * 30 + [0] * 10

    assert "cut short" in judge(views, applies)
    assert judge(views, applies, since=MONDAY - timedelta(9)) == ""
    assert "stale" in judge([*views, 0], since=MONDAY - timedelta(10))


def test_a_log_that_stops_just_after_a_new_normal_is_stale():
    assert "stale" in judge([1000] * 34 + [0] * 10, since=MONDAY - timedelta(14))
