"""Which night a run builds, by Airflow's own timetable."""

from datetime import UTC, date, datetime, timedelta
from types import SimpleNamespace

import pytest

ZONES = ["UTC", "Asia/Tokyo", "America/Los_Angeles"]


def manual(logical_date=None, run_after="2026-06-01T12:00Z"):
    return SimpleNamespace(
        partition_key=None,
        logical_date=logical_date and datetime.fromisoformat(logical_date).astimezone(UTC),
        run_after=datetime.fromisoformat(run_after),
    )


def as_the_scheduler_sees_it(module):
    from airflow.serialization.serialized_objects import DagSerialization

    return DagSerialization.from_dict(DagSerialization.to_dict(module.dag))


@pytest.mark.parametrize(
    ("zone", "now", "day"),
    [
        ("Asia/Tokyo", "2026-03-01T14:59Z", 1),
        ("Asia/Tokyo", "2026-03-01T15:01Z", 2),
        ("America/Los_Angeles", "2026-03-02T00:00Z", 1),
        ("America/Los_Angeles", "2026-03-02T08:01Z", 2),
    ],
)
def test_a_plain_trigger_builds_today_in_the_boards_zone(load_dag, zone, now, day):
    assert load_dag(f"timezone = '{zone}'").run_date(manual(run_after=now)) == date(2026, 3, day)


@pytest.mark.parametrize(
    ("zone", "typed"),
    [
        *((zone, "2026-03-02T00:00Z") for zone in ZONES),  # how Airflow reads a bare date
        ("Asia/Tokyo", "2026-03-02T00:30+09:00"),
        ("America/Los_Angeles", "2026-03-02T23:30-08:00"),
    ],
)
def test_a_trigger_with_a_date_builds_that_date(load_dag, zone, typed):
    assert load_dag(f"timezone = '{zone}'").run_date(manual(typed)) == date(2026, 3, 2)


@pytest.mark.parametrize("hour", [0, 3, 16, 23])  # 16:00 in Los Angeles is midnight UTC
@pytest.mark.parametrize("zone", ZONES)
def test_a_backfill_builds_the_dates_as_typed(load_dag, zone, hour):
    module = load_dag(f"timezone = '{zone}'\nschedule.hour = {hour}")
    first, last = datetime(2026, 3, 1, tzinfo=UTC), datetime(2026, 3, 3, 23, 59, tzinfo=UTC)
    runs = as_the_scheduler_sees_it(module).iter_dagrun_infos_between(first, last)
    assert [module.run_date(run).day for run in runs] == [1, 2, 3]


@pytest.mark.parametrize(
    ("zone", "changes"),
    [
        ("America/Los_Angeles", ["2026-03-08", "2026-11-01"]),
        ("Europe/Berlin", ["2026-03-29", "2026-10-25"]),
        ("America/Santiago", ["2026-04-05", "2026-09-06"]),  # at midnight
    ],
)
def test_the_nights_when_clocks_change_have_one_run_each(load_dag, monkeypatch, zone, changes):
    for hour in range(24):
        module = load_dag(f"timezone = '{zone}'\nschedule.hour = {hour}")
        dag = as_the_scheduler_sees_it(module)
        for change in changes:
            now = datetime.fromisoformat(f"{change}T00:00Z") - timedelta(days=3)
            run, days = None, []
            for _ in range(6):
                monkeypatch.setattr("airflow.timetables.trigger.utcnow", lambda now=now: now)
                run = dag.next_dagrun_info(last_automated_run_info=run)
                days.append(module.run_date(run))
                now = run.run_after + timedelta(minutes=20)
            assert days == [days[0] + timedelta(days=later) for later in range(6)]
            assert days[0] < date.fromisoformat(change) < days[-1]


def test_the_night_waits_for_its_own_marker_until_the_deadline(load_dag, tmp_path):
    module = load_dag("[schedule]\nmarker = '{yesterday:%Y%m%d}.{date}'\nmarker_hours = 2")
    sensor = module.dag.get_task("wait_for_export")
    assert (sensor.downstream_task_ids, sensor.timeout, sensor.mode) == ({"extract"}, 7200, "reschedule")
    (tmp_path / "20260228.2026-03-01").touch()
    assert module.wait_for_export(manual("2026-03-01T00:00Z"))
    assert not module.wait_for_export(manual("2026-03-02T00:00Z"))
