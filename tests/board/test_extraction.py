import os
import random
import subprocess
import sys
from datetime import date, datetime

import pyarrow.parquet as pq
import pytest

from jobrec.board import extraction
from jobrec.errors import JobrecError
from jobrec.schemas import BOARD
from tests.board.boards import DAY, EVENTS, HEADER, JOBS, views

FULL = {
    "jobs.csv": "job_id,title,company,posted_at,closed_at,location,Employment Type\n"
    '1,Nurse,Ａｃｍｅ Ltd,2026-03-01,,"[""Tokyo"", ""Osaka""]",Full time\n2,Welder,,,2026-03-20, tokyo ,\n',
    "job_attributes.csv": "job_id,attribute,value\n1,Location,TOKYO\n1,employment-type,full time\n2,level,\n",
    "preferences.csv": "user_id,attribute,value,valid_from,valid_to,required\nann,location,Tokyo,2026-03-01,,Yes\n",
    "job_requirements.csv": "job_id,attribute,value\n1,Licence.,RN\n",
    "user_attributes.csv": "user_id,attribute,value\nann,licence, rn\n",
    "blocked_companies.csv": "user_id,company\nbob,ACME Ltd\n",
    "identities.csv": "anonymous_id,user_id,linked_at\n",
}


def test_every_table_is_written_with_its_schema_and_plain_values(board):
    night = board.write(FULL).extract()
    for table, schema in BOARD.items():
        assert (night.arrow[table].schema.names, night.arrow[table].schema.types) == (schema.names, schema.types)
    assert night.rows("jobs", "job_id", "company") == [("1", "Acme Ltd"), ("2", None)]
    assert night.open_jobs == {"1"}, "a job that closes at the very start of the day is closed"
    assert night.rows("job_attributes") == [
        ("1", "employment_type", "full time"),
        ("1", "location", "osaka"),
        ("1", "location", "tokyo"),
        ("2", "location", "tokyo"),
    ]
    assert night.rows("preferences") == [("ann", "location", "tokyo", datetime(2026, 3, 1), None, True)]
    assert night.rows("job_requirements") == [("1", "licence", "rn")]
    assert night.rows("user_attributes") == [("ann", "licence", "rn")]
    assert night.rows("blocked_companies") == [("bob", "acme ltd")]
    assert night.facts["rejected"] == {}
    assert "ann" not in str(night.facts)


def test_the_day_is_cut_in_the_boards_zone_whatever_the_hosts(board):
    board.write({"events.csv": HEADER + "ann,1,view,2026-03-19 23:59\nbob,1,view,2026-03-20 00:01\n"})
    board.write({"jobrec.toml": 'timezone = "Asia/Tokyo"'})
    command = ["stage", "extract", board.folder, "--output", board.output, "--date", str(DAY), "--run", "host"]
    environment = os.environ | {"TZ": "America/Los_Angeles", "LC_ALL": "C"}
    subprocess.run([sys.executable, "-m", "jobrec", *command], env=environment, check=True)
    events = pq.ParquetFile(board.output / "work" / f"{DAY}_host" / "extract" / "events.parquet").read()
    assert [(row["user_id"], row["occurred_at"]) for row in events.to_pylist()] == [
        ("ann", datetime(2026, 3, 19, 14, 59))
    ]


def test_nothing_dated_later_changes_the_night_or_stops_it(board):
    before = board.write(FULL).extract()
    faulty = "cy,1,teleport,2026-03-21\n,1,view,2026-03-21\ncy,1,view,2026-03-21,extra\ncy,1,view,2099-01-01\n"
    after = board.write(
        {
            "events.csv": EVENTS
            + "cy,job-1,view,2026-03-20T00:00:00Z\n" * 300
            + "cy,1,view,25/03/2026\n"
            + faulty * 20,
            "jobs.csv": FULL["jobs.csv"].replace("2026-03-01,", "2026-03-01,2026-03-21")
            + "3,New,,2026-03-20,,Nara,\n1,Reposted,,2026-04-01,,Kobe,\n",
            "job_attributes.csv": FULL["job_attributes.csv"] + "3,level,senior\n",
            "job_requirements.csv": FULL["job_requirements.csv"] + "3,licence,b\n",
            "preferences.csv": FULL["preferences.csv"].replace(",,Yes", ",2026-03-22,Yes") + "cy,a,b,2026-03-25,,\n",
            "identities.csv": FULL["identities.csv"] + "bob,ann,2026-03-21\n",
        }
    ).extract()
    assert after.tables == before.tables | {"identities": [("bob", "ann")]}
    assert after.facts["rejected"] == {"events": {"implausible occurred_at": 20}}


def test_ids_that_look_like_numbers_stay_apart(board):
    ids = {"007", "7", "1e3", "NA", "9223372036854775807", "0"}
    late = "".join(f"{name},{name},view,2026-03-16\n" for name in ids)
    board.write(
        {"events.csv": HEADER + views(30_000, user="1") + late, "jobs.csv": JOBS + "".join(f"{i},x\n" for i in ids)}
    )
    night = board.extract()
    assert {(name, name) for name in ids} < set(night.rows("events", "user_id", "job_id"))
    assert night.open_jobs == ids | {"1", "2"}


def test_repeats_order_and_the_split_into_files_do_not_matter(board):
    rows = (EVENTS.removeprefix(HEADER) + views(20)).splitlines(keepends=True)
    before = board.write({"events.csv": HEADER + "".join(rows)}).extract()
    random.Random(0).shuffle(rows)
    first, rest = HEADER + "".join(rows[:9]), HEADER + "".join(rows[9:])
    board.write({"events.csv": None, "events/a.csv": first, "events/a copy.csv": first, "events/b.csv.gz": rest})
    assert board.extract().tables == before.tables


def test_only_changed_files_are_parsed_and_late_events_count(board):
    board.write({"events/monday.csv": HEADER + views(1), "events/gone.csv": HEADER}).extract()
    monday = board.folder / "events" / "monday.csv"
    stamp = monday.stat().st_mtime_ns
    board.write({"events/monday.csv": HEADER + views(1, user="late"), "events/gone.csv": None})
    os.utime(monday, ns=(stamp, stamp))
    night = board.extract(date(2026, 3, 21))
    assert night.values("events", "user_id") == {"ann", "bob", "late0"}
    assert (night.facts["read"]["events"]["files"], night.facts["read"]["events"]["unchanged_files"]) == (2, 1)
    assert len(list(night.night.output.parsed_files.glob("events.*"))) == 2
    assert board.extract(DAY, "input.event_names.view=favorite").values("events", "event_type") == {"favorite", "apply"}


def test_a_few_bad_rows_are_set_aside_with_their_reasons(board):
    bad = {
        ",1,view,2026-03-15": "no user_id",
        "cy,NULL,view,2026-03-15": "no job_id",
        "cy,1,teleport,2026-03-15": "unknown event_type",
        "cy,1,view,0000-00-00": "no occurred_at",
        "cy,1,view,1970-01-01": "implausible occurred_at",
        "cy,1,view,2099-01-01": "implausible occurred_at",
        "cy,1,view,yesterday": "unreadable occurred_at",
        "1.23457E+18,1,view,2026-03-15": "user_id rounded to a float",
        "c" * 257 + ",1,view,2026-03-15": "user_id too long",
        "cy,1,view,2026-03-15,x": "malformed row",
        "cy,1,vi": "malformed row",
    }
    night = board.write({"events.csv": HEADER + views(300) + "\n" + "\n".join(bad)}).extract()
    assert night.facts["rows"]["events"] == 300
    assert night.rows("rejected", "table", "file", "position", "reason") == [
        ("events", "events.csv", position, reason) for position, reason in enumerate(bad.values(), 303)
    ]
    kept = night.rows("rejected", "position", "user_id", "content")
    assert kept[-1] == (313, "cy", "cy,1,vi")
    assert '"event_type":"teleport"' in kept[2][2]


def test_too_many_bad_rows_stop_the_night_without_naming_a_user(board):
    board.write({"events.csv": HEADER + views(100) + views(6, user="secret").replace("view", "scroll")})
    with pytest.raises(JobrecError, match=r"events: 6 of 106 .*5%.*row 102 of events\.csv.*event_names") as failure:
        board.extract()
    assert "secret" not in str(failure.value)


def test_ignored_events_and_placeholder_ids_are_counted_and_stop_nothing(board):
    nobody = ["null", "undefined", "00000000-0000-0000-0000-000000000000", "(not set)", "kiosk"]
    log = EVENTS + ",,scroll,\n" * 50 + "".join(f"{name},1,view,2026-03-15\n" for name in nobody * 10)
    night = board.write({"events.csv": log}).extract(
        DAY, "input.event_names.scroll=ignore", "input.placeholder_ids=kiosk"
    )
    assert night.values("events", "user_id") == {"ann", "bob"}
    assert night.facts["read"]["events"]["ignored"] == 50
    assert night.facts["rejected"] == {"events": {"placeholder id": 50}}


def test_placeholder_session_ids_are_no_session(board):
    log = "session_id," + HEADER + "".join(f"{name},{views(1)}" for name in ("null", "0", "", "s1"))
    assert [row["session_id"] for row in board.write({"events.csv": log}).parse("events")] == [None, None, None, "s1"]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"events.csv": "", "jobs.csv": "job_id\n"}, "table events is empty.*\n.*table jobs is empty"),
        ({"events.csv": HEADER}, "table events is empty"),
        ({"events.csv": EVENTS.replace("2026", "2024")}, "stale, and ends on 2024-03-12"),
        ({"events.csv": HEADER + views(300, job="job-1")}, "say 'job-1' or the like where jobs says '1'"),
        ({"events.csv": HEADER + views(300, job="nurse")}, "0 of the newest 300 events name a job"),
        (
            {"events.csv": HEADER + views(2000).replace("03-15", "03-01") + views(300, job="JOB_001")},
            "written differently",
        ),
    ],
    ids=["no bytes", "header", "old", "prefix", "other ids", "prefix since yesterday"],
)
def test_a_board_that_cannot_be_right_stops_the_night(board, files, message):
    with pytest.raises(JobrecError, match=message):
        board.write(files).extract()
    assert not list((board.output / "archive").glob("[0-9]*"))


def test_a_first_night_runs_on_a_board_that_deletes_closed_jobs(board):
    night = board.write({"events.csv": EVENTS + "".join(views(3, job=str(job)) for job in range(10, 40))}).extract()
    assert (night.facts["rows"]["events"], night.facts["events_of_unknown_jobs"]) == (93, 90)


def test_one_job_id_in_several_rows_follows_one_rule(board):
    rows = [
        "1,Old,2026-01-01,2026-02-01,Nara\n",
        "1,Reopened,2026-03-01,,Tokyo\n",
        "1,Reopened,2026-03-01,,Osaka\n",
        "2,Still listed,,,\n",
        "2,Closed,,2026-03-15,\n",
    ]
    for order in (rows, rows[::-1]):
        night = board.write({"jobs.csv": "job_id,title,posted_at,closed_at,location\n" + "".join(order)}).extract()
        assert night.rows("jobs", "title", "closed_at") == [("Closed", datetime(2026, 3, 15)), ("Reopened", None)]
        assert night.values("job_attributes", "value") == {"tokyo", "osaka"}
        assert night.facts["repeated_job_rows"] == 3


def test_identities_join_a_visitor_to_one_account_and_never_two_accounts(board):
    log = "session_id," + HEADER + "".join(f"s1,{name},1,view,2026-03-15\n" for name in ("c1", "ann", "shared", "bob"))
    links = "anonymous_id,user_id\nc1,ann\nshared,ann\nshared,bob\nbob,ann\nc1,\nnull,ann\n"
    wishes = "user_id,attribute,value\nc1,location,nara\n"
    night = board.write({"events.csv": log, "identities.csv": links, "preferences.csv": wishes}).extract()
    assert night.rows("events", "user_id", "session_id") == [("ann", "s1"), ("bob", "s1"), ("shared", "s1")]
    assert night.values("preferences", "user_id") == {"ann"}
    assert len(night.rows("identities")) == 4


def test_events_beyond_the_window_or_a_users_limit_still_count_as_touches(board, monkeypatch):
    monkeypatch.setattr(extraction, "MOST_EVENTS_PER_USER", 2)
    old = "ann,7,apply,2024-01-01\nann,7,view,2024-01-01\ngone,1,view,2024-01-01\nann,8,view,2026-03-01\n"
    night = board.write({"events.csv": EVENTS + old + "bob,1,view,2026-03-12T10:00:00Z\n" * 5}).extract()
    assert night.rows("old_touches") == [("ann", "7", True), ("ann", "8", False)]
    assert (night.facts["rows"]["events"], night.facts["events_over_user_limit"]) == (3, 1)


def test_a_long_description_is_cut_and_counted(board):
    night = board.write({"jobs.csv": f"job_id,description\n1,{'語' * 3_000_000}\n"}).extract()
    assert night.values("jobs", "description") == {"語" * 20_000}
    assert night.facts["shortened_descriptions"] == 1


def test_long_texts_are_written_in_pieces_that_fit_in_memory(board):
    jobs = "job_id,description\n" + "".join(f"{job},{job}{'x' * 5000}\n" for job in range(10_000))
    file = board.write({"jobs.csv": jobs}).extract().night.folder("extract") / "jobs.parquet"
    assert pq.ParquetFile(file).num_row_groups > 1
