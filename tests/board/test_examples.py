import json
import re
from datetime import datetime
from pathlib import Path

import pyarrow as pa
import pytest
from adbc_driver_postgresql import dbapi

from jobrec.errors import JobrecError, UnavailableError
from tests.postgres import PASSWORD, free_port, postgres_url  # noqa: F401

EXAMPLES = Path(__file__).parents[2] / "examples"
# In each log, a visitor views job 1, signs in as ann and applies to job 2.
VISIT = [("ann", "1", "view", datetime(2026, 3, 14, 5, 5)), ("ann", "2", "apply", datetime(2026, 3, 14, 5, 6))]


def example(name):
    return (EXAMPLES / name / "jobrec.toml").read_text(encoding="utf-8")


def visit(night):
    assert set(night.facts["rejected"].get("events", [])) <= {"placeholder id"}
    return night.rows("events", "user_id", "job_id", "event_type", "occurred_at")


@pytest.mark.parametrize("kind", ["parquet", "json"])
def test_ga4(board, kind):
    number = str if kind == "json" else int  # BigQuery writes INT64 into JSON as text.

    def event(name, minute, user, browser, job):
        parameters = [{"key": "ga_session_id", "value": {"int_value": number(1773464000)}}]
        return {
            "event_date": "20260314",
            "event_timestamp": number(1773464700_000000 + minute * 60_000000),
            "event_name": name,
            "event_params": parameters + [{"key": "job_id", "value": job}] * bool(job),
            "user_id": user,
            "user_pseudo_id": browser,
        }

    log = [
        event("view_job", 0, None, "1234567890.1773460000", {"int_value": number(1)}),
        event("scroll", 0, None, "1234567890.1773460000", None),
        event("apply_job", 1, "ann", "1234567890.1773460000", {"string_value": "2"}),
        event("view_job", 2, None, None, {"int_value": number(1)}),
    ]
    toml = example("ga4")
    if kind == "json":
        reader = re.search(r"(?s)#\s+(read_ndjson.*?\}\))", toml)[1].replace("\n#", "")
        toml = toml.replace("from read_parquet(getvariable('file'))", f"from {reader}")
        board.write({"ga4/events_20260314.json.gz": "\n".join(map(json.dumps, log))})
    else:
        board.write({"ga4/events_20260314-000000000000": pa.Table.from_pylist(log)})
    night = board.write({"jobrec.toml": toml}).extract()
    assert visit(night) == VISIT
    assert len(night.values("events", "session_id") - {None}) == 1
    assert night.facts["read"]["events"]["ignored"] == 1


def test_snowplow(board):
    def line(minute, **fields):
        places = {"event": 6, "user": 13, "title": 31, "path": 36, "category": 54, "action": 55, "label": 56}
        values = {16: "cookie", 124: "session", 125: f"2026-03-14 05:0{minute}:00.000"}
        values |= {places[name]: value for name, value in fields.items()}
        return "\t".join(values.get(place, "") for place in range(1, 132)) + "\n"

    log = (
        line(4, event="page_view", path="/about")
        + line(5, event="page_view", path="/jobs/1", title='"Nurse, nights')
        + line(5, event="page_ping", path="/jobs/1")
        + line(6, event="struct", user="ann", category="job", action="apply", label="2")
    )
    night = board.write({"jobrec.toml": example("snowplow"), "enriched/2026-03-14/part-0.gz": log}).extract()
    assert visit(night) == VISIT
    assert night.values("events", "session_id") == {"session"}


def test_segment(board):
    def call(kind, minute, **fields):
        return json.dumps(
            {"type": kind, "anonymousId": "cookie", "timestamp": f"2026-03-14T05:0{minute}:00.000Z", **fields}
        )

    log = [
        call("page", 4, name="Home"),
        call("track", 5, userId=None, event="Job Viewed", properties={"job_id": 1}),
        call("identify", 5, userId="ann", traits={}),
        call("track", 6, userId="ann", event="Application Submitted", properties={"job_id": "2"}),
        call("track", 7, userId="ann", event="Search Made", properties={}),
    ]
    board.write({"jobrec.toml": example("segment"), "segment-logs/source/1773446400000/1.gz": "\n".join(log)})
    assert visit(board.extract()) == VISIT


SITE = """
create table companies as select 1 as id, 'Acme' as name;
create table postings as
    select id::numeric, 'Nurse' as title, '<p>Nights</p>' as body, 1 as company_id, array['Tokyo', 'Osaka'] as cities,
        date '2026-03-01' as published_at, 'infinity'::timestamptz as expires_at
    from generate_series(1, 2) as id;
create table posting_views as
    select 'ann'::varchar(9) as member_id, 1::bigint as posting_id, timestamp '2026-03-14 05:05' as viewed_at;
create table applications as select 'ann' as member_id, 2 as posting_id, timestamp '2026-03-14 05:06' as created_at;
create table bookmarks (like applications);
create table desired_cities as
    select 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'::uuid as member_id, 'Tokyo'::char(9) as city, true as is_required
"""


@pytest.fixture(scope="module")
def site_url(postgres_url):  # noqa: F811
    url = postgres_url.removesuffix("postgres") + "site"
    for address, statements in ((postgres_url, "create database site"), (url, SITE)):
        with dbapi.connect(address, autocommit=True) as connection, connection.cursor() as cursor:
            for statement in statements.split(";"):
                cursor.execute(statement)
    return url


def test_postgresql(board, site_url, monkeypatch):
    monkeypatch.setenv("JOBREC_SOURCE_URL", site_url)
    night = board.write({"jobrec.toml": example("postgresql")}).extract()
    assert visit(night) == VISIT
    assert night.rows("jobs")[0] == ("1", "Nurse", "Nights", "Acme", datetime(2026, 3, 1), None)
    assert night.values("job_attributes", "value") == {"tokyo", "osaka"}
    assert night.rows("preferences", "user_id", "value", "required") == [
        ("a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11", "tokyo", True)
    ]
    assert not any(PASSWORD.encode() in file.read_bytes() for file in board.output.rglob("*") if file.is_file())


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("select * from nowhere", 'relation "nowhere" does not exist'),
        (
            "select member_id::int as user_id, 1 as job_id, 1 as event_type, 1 as occurred_at from applications",
            "invalid input syntax for type integer: …",
        ),
        (
            "delete from applications returning member_id as user_id, 1 as job_id, 1 as event_type, 1 as occurred_at",
            "read-only transaction",
        ),
    ],
)
def test_a_postgresql_query_that_fails(board, site_url, monkeypatch, query, message):
    monkeypatch.setenv("JOBREC_SOURCE_URL", site_url)
    with pytest.raises(JobrecError, match=f"events from PostgreSQL.*{message}"):
        board.parse("events", f"input.events.postgres={query}")


def test_a_failed_connection_can_be_retried_and_never_shows_the_url(board, site_url, monkeypatch):
    for url in (site_url.replace(PASSWORD, "hunter2"), f"postgresql://u:hunter2@127.0.0.1:{free_port()}", "hunter2"):
        monkeypatch.setenv("JOBREC_SOURCE_URL", url)
        with pytest.raises(UnavailableError, match="JOBREC_SOURCE_URL") as failure:
            board.parse("events", "input.events.postgres=select 1")
        assert "hunter2" not in str(failure.value)
