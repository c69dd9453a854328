from datetime import date

import duckdb
import pytest

from jobrec.demo import generate_board

END = date(2026, 3, 2)


def generate(folder, **changes):
    generate_board(folder, **{"users": 300, "jobs": 400, "days": 28, "end": END, **changes})
    database = duckdb.connect()
    for table in "events", "jobs", "preferences":
        database.read_parquet(str(folder / f"{table}.parquet")).create_view(table)
    return lambda query: database.sql(query).fetchall()[0]


def test_the_seed_decides_the_board(tmp_path):
    def files(name, seed):
        folder = generate_board(tmp_path / name, users=20, jobs=30, days=5, end=END, seed=seed, file_format="csv")
        return {file.name: file.read_bytes() for file in folder.iterdir()}

    assert files("a", 1) == files("b", 1) != files("c", 2)


@pytest.mark.parametrize("jobs", [3, 400])
def test_events_are_as_many_as_asked_and_meet_only_open_jobs(tmp_path, jobs):
    row = generate(tmp_path, jobs=jobs, events=5001)
    open_job = f"posted_at <= occurred_at and occurred_at < coalesce(closed_at, '{END}')"
    counts = row(f"select count(*), count(*) filter ({open_job}) from events left join jobs using (job_id)")
    assert counts == (5001, 5001)


def test_too_few_jobs_are_refused(tmp_path):
    with pytest.raises(ValueError, match="too few"):
        generate(tmp_path, jobs=2)


def test_every_day_is_busy_and_weekends_less_so(tmp_path):
    daily = "select occurred_at::date as day, count(*) as events from events group by all"
    days, weekend, monday = generate(tmp_path)(
        f"select count(*), max(events) filter (isodow(day) > 5), min(events) filter (isodow(day) = 1) from ({daily})"
    )
    assert days == 28
    assert monday / 2 < weekend < monday


def test_users_mostly_look_at_what_they_wish_for(tmp_path):
    row = generate(tmp_path)
    for attribute in "occupation", "location":
        joined = f"events join jobs using (job_id) join preferences using (user_id) where attribute = '{attribute}'"
        assert row(f"select avg((value = {attribute})::int) from {joined}")[0] > 0.65


def test_visitors_have_one_session_each(tmp_path):
    visitors, their_sessions, sessions = generate(tmp_path, one_visit_share=0.8)(
        "select count(distinct user_id) filter (user_id like 'v%'), "
        "count(distinct session_id) filter (user_id like 'v%'), count(distinct session_id) from events"
    )
    assert visitors == their_sessions == int(0.8 * sessions)
