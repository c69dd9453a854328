import random
import re
import subprocess
import sys
from collections import Counter
from datetime import datetime, time, timedelta
from pathlib import Path

import duckdb
import pytest

from jobrec.publishing.erasure import forget
from jobrec.publishing.undo import release, rollback
from jobrec.schemas import REASONS
from tests.publishing.nights import DAY, JOBS, USERS, ask, day, files_holding, personal_lists, pointer, publish, ranked

ONE, TWO, THREE = USERS[:3]
COMPANIES = ["Acme", " ACME", "Birch", None]
OLDEST_CLIENT = "1.1.3"
CLIENT = """
import duckdb, sys
print(duckdb.__version__)
connection = duckdb.connect(sys.argv[1], read_only=True)
for query in sys.argv[2:]:
    print(len(connection.sql(query).fetchall()))
"""


def rows(output, query):
    with duckdb.connect(output.database, read_only=True) as connection:
        return connection.sql(query).to_arrow_table().to_pylist()


def at(offset, hour=12):
    return datetime.combine(day(offset), time()) + timedelta(hours=hour)


def touch(user, job, when, kind="view"):
    return {"user_id": user, "job_id": job, "event_type": kind, "occurred_at": when}


def tops(lists, top):
    return {(row["user_id"], row["job_id"]): row["rank"] for row in lists if row["rank"] <= top}


def lists_on(offset):
    """Two users leave and one comes."""
    return personal_lists(offset, USERS[:-1] if offset < 0 else USERS[2:])


@pytest.fixture(scope="module")
def output(tmp_path_factory):
    """Two nights with a gap between them."""
    root = tmp_path_factory.mktemp("analysts")
    jobs = [{"job_id": job, "title": f"Title {job}", "company": COMPANIES[at % 4]} for at, job in enumerate(JOBS)]
    jobs += [{"job_id": "unlisted", "company": "Cedar"}, {"job_id": "closed", "closed_at": at(-9)}]
    for offset in (-3, 0):
        output = publish(root, day(offset), lists=lists_on(offset), jobs=jobs, events=[touch(ONE, "closed", at(-10))])
    return output


def test_a_list_has_titles_and_words_for_every_reason(tmp_path):
    details = {"reason_job_id": "job-50", "reason_attribute": "location", "reason_value": "東京"}
    lists = [row | details | {"reason": why} for row, why in zip(ranked(JOBS, user_id="007"), REASONS, strict=False)]
    output = publish(tmp_path, lists=lists[::-1] + ranked(JOBS[9:], user_id="7"), users=["007", "7"])

    assert ask(output, "select rank, title, reason_text from user_list(?)", "007") == [
        (1, "Title of job-00", "Like a job you looked at: Title of job-50"),
        (2, "Title of job-01", "Viewed together with: Title of job-50"),
        (3, "Title of job-02", "Matches your wish: location is 東京"),
        (4, "Title of job-03", "Trending"),
        (5, "Title of job-04", "Newly posted"),
        (6, "Title of job-05", "Based on your activity or wishes"),
        (7, "Title of job-06", "Another open job"),
    ]
    assert ask(output, "select min(job_id) from user_list(7)") == [("job-09",)]


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("from user_list('nobody')", "This user has no list on 2026-03-02"),
        (f"select count(*) from user_list('{ONE}')", "This user has no list on 2026-03-02"),
        (f"from user_list('{THREE}', night := '2026-03-01')", "No night is published for 2026-03-01"),
        ("from exposure_spread(night := '2020-01-01')", "No night is published for 2020-01-01"),
        ("from night_changes(night := '2026-02-27')", "No night is published before 2026-02-27"),
    ],
)
def test_an_unknown_user_or_night_gets_a_message(output, query, message):
    with pytest.raises(duckdb.Error, match=message):
        ask(output, query)


def test_the_default_night_is_the_served_one_and_no_other_is_read(tmp_path):
    for offset in (0, -2, -1):
        output = publish(tmp_path, day(offset))
    served = f"select distinct run_date from user_list('{ONE}')"
    assert ask(output, served) == [(DAY,)]

    rollback(output, None)
    assert ask(output, served) == [(day(-1),)]
    assert ask(output, "select run_date, previous_date from night_changes()") == [(day(-1), day(-2))]

    release(output)
    [other] = [name for name in pointer(output)["nights"] if name.startswith(str(day(-1)))]
    for file in (output.revisions / other).glob("recommendations.*"):
        file.write_bytes(b"unreadable")
    assert ask(output, served) == [(DAY,)]
    assert ask(output, "select run_date from exposure_spread()") == [(DAY,)]


@pytest.mark.parametrize("top", [1, 10])
def test_changes_equal_a_plain_comparison_with_the_night_before_the_gap(output, top):
    before, now = tops(lists_on(-3), top), tops(lists_on(0), top)
    found = ask(output, f"select user_id, job_id, rank, previous_rank, change from list_changes(top := {top})")
    [summary] = rows(output, f"from night_changes(top := {top})")

    assert {row[:2]: row[2:4] for row in found} == {key: (now.get(key), before.get(key)) for key in before | now}
    same = before.items() & now.items()
    assert Counter(row[4] for row in found) == Counter(
        added=len(now.keys() - before),
        dropped=len(before.keys() - now),
        same=len(same),
        moved=len(now.keys() & before) - len(same),
    )
    stayed = set(USERS[2:-1])
    jobs_before, jobs_now = ({job for _, job in each} for each in (before, now))
    assert summary == {
        "run_date": DAY,
        "previous_date": day(-3),
        "users": 38,
        "users_added": 1,
        "users_dropped": 2,
        "lists_changed": len(stayed & {user for (user, _), _ in before.items() ^ now.items()}),
        "share_kept": pytest.approx(len(now.keys() & before) / (len(stayed) * top)),
        "jobs_added": len(jobs_now - jobs_before),
        "jobs_dropped": len(jobs_before - jobs_now),
    }


def test_exposure_equals_a_plain_count_over_all_open_jobs(output):
    listed = Counter(job for _, job in tops(lists_on(0), 3))
    places = sorted((listed[job] for job in (*JOBS, "unlisted")), reverse=True)
    by_company = [sum(listed[job] for job in JOBS[start::4]) for start in range(4)]

    assert dict(ask(output, "select job_id, places from exposure_by_job(top := 3)")) == {
        job: listed[job] for job in (*JOBS, "unlisted")
    }
    assert set(ask(output, "select company, open_jobs, places from exposure_by_company(top := 3)")) == {
        ("ACME", 30, by_company[0] + by_company[1]),
        ("Birch", 15, by_company[2]),
        (None, 15, by_company[3]),
        ("Cedar", 1, 0),
    }
    [spread] = rows(output, "select * exclude (run_date) from exposure_spread(top := 3)")
    assert spread == pytest.approx(
        {
            "open_jobs": 61,
            "listed_jobs": len(listed),
            "coverage": len(listed) / 61,
            "share_of_top_1_percent": places[0] / sum(places),
            "share_of_top_10_percent": sum(places[:7]) / sum(places),
            "gini": sum(abs(one - other) for one in places for other in places) / (2 * 61 * sum(places)),
        }
    )


def test_a_new_jobs_wait_is_counted_in_the_boards_time_zone(tmp_path):
    posted = {"old": at(-30), "quick": at(0, 13), "slow": at(0, 3), "never": at(0, 3), "undated": None, "back": at(-30)}
    listed = {0: ["old"], 1: ["quick", "back", "slow"], 3: ["slow", "undated", "never"]}
    for offset, top in listed.items():
        jobs = [{"job_id": job, "posted_at": when} for job, when in posted.items() if offset or job == "old"]
        lists = ranked(top, user_id=ONE)
        output = publish(tmp_path, day(offset), jobs=jobs, lists=lists, overrides=["timezone=Asia/Tokyo"])

    query = "select job_id, first_listed, nights_unlisted, hours_to_listing from first_listings(top := 2)"
    assert ask(output, query) == [
        ("never", None, 2, None),
        ("quick", day(1), 0, 2),
        ("slow", day(3), 1, 60),
        ("undated", day(3), 1, None),
    ]
    assert ask(output, f"from first_listings(since := '{day(1)}')") == []


def test_first_touches_go_by_local_days_and_leave_out_repeats_and_dismissals(tmp_path):
    events = [
        touch(ONE, "last-minute", at(-2, 14.99)),
        touch(ONE, "first-minute", at(-2, 15), "apply"),
        touch(ONE, "first-minute", at(-1, 3)),
        touch(ONE, "oldest", at(-15, 15)),
        *(touch(ONE, "again", when) for when in (at(-15, 14), at(-3))),
        touch(ONE, "long-ago", at(-3)),
        touch(ONE, "dismissed", at(-3), "dismiss"),
    ]
    old = [{"user_id": ONE, "job_id": "long-ago"}]
    output = publish(tmp_path, events=events, old_touches=old, overrides=["timezone=Asia/Tokyo"])

    assert ask(output, "select job_id, day from first_touches order by day") == [
        ("oldest", day(-14)),
        ("last-minute", day(-2)),
        ("first-minute", day(-1)),
    ]


def test_hit_rates_equal_a_plain_count_and_an_erasure_reaches_them(tmp_path):
    draw = random.Random(0)
    log = [touch(draw.choice([*USERS, "new"]), draw.choice(JOBS), at(draw.randrange(-5, 12))) for _ in range(300)]
    for offset in (0, 1, 6, 12):
        known = [event for event in log if event["occurred_at"] < at(offset, 0)]
        output = publish(tmp_path, day(offset), events=known, lists=personal_lists(offset))

    def plain(offset, users):
        first = {(event["user_id"], event["job_id"]): event["occurred_at"] for event in by_time[::-1]}
        touched = {key for key, when in first.items() if at(offset, 0) <= when < at(offset + 3, 0) and key[0] in users}
        active, hit = (
            {user for user, _ in each} for each in (touched, touched & tops(personal_lists(offset), 5).keys())
        )
        return len(active), len(hit), pytest.approx(len(hit) / len(active))

    by_time = sorted(log, key=lambda event: event["occurred_at"])
    query = "select active_users, users_with_hit, hit_rate from hit_rates(days := 3, top := 5) where complete"
    assert ask(output, query) == [plain(offset, USERS) for offset in (0, 1, 6)]
    assert ask(output, f"select run_date from hit_rates(since := '{day(6)}')") == [(day(6),), (day(12),)]

    forget(output, USERS[:10])
    assert files_holding(output, *USERS[:10]) == []
    assert ask(output, query) == [plain(offset, USERS[10:]) for offset in (0, 1, 6)]


def test_a_hit_rate_says_when_its_days_are_incomplete(tmp_path):
    def after(offset, *events):
        output = publish(tmp_path, day(offset), events=list(events), lists=ranked(JOBS[:2], user_id=ONE))
        return ask(output, "select hit_rate, complete, note from hit_rates(days := 2)")

    miss, other_miss, late_hit = touch(ONE, "job-30", at(0)), touch(TWO, "job-31", at(1)), touch(ONE, JOBS[0], at(0))
    assert after(0)[0] == (None, False, "waiting for 2 of the 2 days")
    assert after(1, miss)[0] == (0, False, "waiting for 1 of the 2 days")
    assert after(2, miss)[0] == (0, False, "no events are known for 1 of the 2 days")
    assert after(3, miss, other_miss)[0] == (0, False, "late events may be missing")
    assert after(5, miss, other_miss, late_hit)[0] == (1, True, None)

    after_a_gap = after(30, miss, other_miss, late_hit, touch(ONE, JOBS[1], at(5)))
    assert after_a_gap[0] == (1, True, None)
    assert after_a_gap[4] == (None, False, "no events are known for 2 of the 2 days")


def documented_queries():
    page = (Path(__file__).parents[2] / "docs" / "analysts.md").read_text(encoding="utf-8")
    return "".join(re.findall(r"```sql\n(.*?)```", page, re.DOTALL)).replace("'u1'", f"'{THREE}'").split(";")[:-1]


def test_every_macro_has_a_documented_query_that_runs(output):
    for query in documented_queries():
        ask(output, query)

    macros = ask(output, "select function_name from duckdb_functions() where schema_name = 'main' and not internal")
    assert {name for (name,) in macros} == set(re.findall(r"from (\w+)\(", " ".join(documented_queries())))


def test_the_oldest_client_gives_as_many_rows(output, tmp_path):
    """Macros are stored as parsed, so syntax that is new in DuckDB 2 would break only there."""
    install = ["install", "--retries=0", "--only-binary=:all:", f"--target={tmp_path}", f"duckdb=={OLDEST_CLIENT}"]
    if subprocess.run([sys.executable, "-m", "pip", *install], capture_output=True).returncode:
        pytest.skip(f"DuckDB {OLDEST_CLIENT} cannot be installed")
    queries = documented_queries()

    printed = subprocess.check_output(
        [sys.executable, "-c", CLIENT, output.database, *queries], cwd=tmp_path, text=True
    )

    assert printed.splitlines() == [OLDEST_CLIENT, *(str(len(ask(output, query))) for query in queries)]
