"""Nights whose stage folders are made by hand, so that the gate and publishing are tested without training."""

import csv
import json
import random
import uuid
from datetime import date, datetime, time, timedelta

import duckdb
import pyarrow as pa
from pyarrow import parquet

from jobrec.night import FACTS_FILE
from jobrec.runner import begin_night, run_stage
from jobrec.schemas import BOARD, LISTS

DAY = date(2026, 3, 2)
USERS = [f"user-{number:02}" for number in range(40)]
JOBS = [f"job-{number:02}" for number in range(60)]
SEEN = "job-seen"
LENGTH = 10


def day(offset):
    return DAY + timedelta(offset)


def ranked(jobs, column="job_id", **key):
    return [{**key, "rank": rank, column: job, "score": 1 / rank} for rank, job in enumerate(jobs, 1)]


def personal_lists(seed=0, users=USERS):
    return [row for user in users for row in ranked(random.Random(f"{seed}{user}").sample(JOBS, LENGTH), user_id=user)]


def log_of(end, counts, event_type="view"):
    """Events on the days before `end`, the last count being yesterday's."""
    return [
        {
            "user_id": USERS[number % len(USERS)],
            "job_id": SEEN,
            "event_type": event_type,
            "occurred_at": datetime.combine(end - timedelta(len(counts) - place), time(12)),
        }
        for place, count in enumerate(counts)
        for number in range(count)
    ]


def write_board(folder, closed=(), jobs=JOBS):
    folder.mkdir(exist_ok=True)
    with (folder / "jobs.csv").open("w", newline="") as file:
        rows = [(job, f"Title of {job}", "2026-03-01 10:00:00" if job in closed else "") for job in (*jobs, SEEN)]
        csv.writer(file).writerows([("job_id", "title", "closed_at"), *rows])
    (folder / "events.csv").write_text(f"user_id,job_id,event_type,occurred_at\nsomeone,{SEEN},view,2026-02-20 12:00\n")
    return folder


def write_stage(night, stage, shard=None, facts=None, **tables):
    folder = night.folder(stage, shard)
    folder.mkdir(exist_ok=True)
    for name, rows in tables.items():
        table = rows if isinstance(rows, pa.Table) else pa.Table.from_pylist(rows, (BOARD | LISTS).get(name))
        parquet.write_table(table, folder / f"{name}.parquet")
    (folder / FACTS_FILE).write_text(json.dumps({"seconds": 1.0, **(facts or {})}))


def scored_night(
    root, run_date=DAY, *, lists=None, shards=2, overrides=(), run=None, index=None, rehearse=None, users=USERS, **board
):
    """A night as it stands before the gate, in `root/out`."""
    folder = root / "board" if (root / "board").exists() else write_board(root / "board")
    night = begin_night(folder, root / "out", run_date, overrides, run)
    tables = {
        **{name: [] for name in BOARD},
        "jobs": [{"job_id": job, "title": f"Title of {job}"} for job in (*JOBS, SEEN)],
        "events": log_of(run_date, [len(USERS)]),
        **board,
    }
    write_stage(night, "extract", **tables)
    counts = {"users": len(users), "listed_users": len(users), "jobs": len(JOBS) + 1, "open_jobs": len(JOBS) + 1}
    write_stage(night, "index", facts=counts | (index or {}), listed_users=pa.table({"user_id": users}))
    write_stage(night, "rehearse", facts={"shards": shards, "kind": "weeks", **(rehearse or {})})
    lists = personal_lists(users=users) if lists is None else lists
    for shard in range(shards):
        mine = set(users[shard::shards])
        write_stage(night, "score", shard, recommendations=[row for row in lists if row["user_id"] in mine])
    write_stage(
        night,
        "job_lists",
        similar_jobs=[
            row
            for at, job in enumerate(JOBS[:5])
            for row in ranked(JOBS[at + 1 : at + 4], "similar_job_id", job_id=job)
        ],
        default_list=ranked(JOBS[:LENGTH]),
        default_list_by_attribute=[
            *ranked(JOBS[:3], attribute="location", value="tokyo"),
            *ranked(JOBS[1:4], attribute="location", value="osaka"),
        ],
    )
    return night


def gated_night(root, run_date=DAY, **details):
    """A night that counts as having passed the gate."""
    night = scored_night(root, run_date, **details)
    write_stage(night, "gate", facts={"passage": uuid.uuid4().hex})
    return night


def publish(root, run_date=DAY, **details):
    night = gated_night(root, run_date, **details)
    run_stage(night, "publish")
    return night.output


def ask(output, query, *parameters):
    with duckdb.connect(output.database, read_only=True) as connection:
        return connection.execute(query, parameters).fetchall()


def pointer(output):
    return json.loads(output.current.read_text())


def lists_of(output, run_date=DAY):
    return ask(output, "select user_id, rank, job_id from recommendations where run_date = ? order by all", run_date)


def as_tuples(lists):
    return sorted((row["user_id"], row["rank"], row["job_id"]) for row in lists)


def files_holding(output, *ids):
    """Parquet is compressed, so its rows are searched, and its bytes too."""
    found = []
    for file in output.root.rglob("*"):
        if file.is_file():
            content = file.read_bytes()
            if file.suffix == ".parquet":
                content += str(parquet.read_table(file).to_pylist()).encode()
            if any(name.encode() in content for name in ids):
                found.append(str(file.relative_to(output.root)))
    return found
