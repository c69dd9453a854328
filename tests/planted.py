"""Small boards with a known pattern, and nights built on them in this process."""

import csv
import json
import random
from collections import defaultdict
from datetime import date, datetime, time, timedelta

import pyarrow.parquet as pq

from jobrec.plan import STAGES
from jobrec.runner import begin_night, run_stage

DAY = date(2026, 3, 2)
MIDNIGHT = datetime.combine(DAY, time())
QUICK = {"signals": ["covisits", "words", "trend"]}
# Each taste has two titles with no word in common, so only sessions can tell that they belong together.
TITLES = [("nurse", "carer"), ("driver", "courier"), ("chef", "baker"), ("engineer", "analyst")]
JOBS_PER_TASTE = 30


def ago(days, minutes=0):
    return MIDNIGHT - timedelta(days=days) + timedelta(minutes=minutes)


def event(user, job, at, kind="view", session=None):
    return {"user_id": user, "job_id": job, "event_type": kind, "occurred_at": at, "session_id": session}


def taste_of(name):
    """Ids read `job-2-17` and `user-2-5`."""
    return int(name.split("-")[1])


def planted_board(users_per_taste=40, visits=3, days=40, seed=0):
    """Users keep to the jobs of their taste, and wish for its trade."""
    draw = random.Random(seed)
    tables = {"jobs": [], "events": [], "preferences": []}
    for taste, titles in enumerate(TITLES):
        jobs = [f"job-{taste}-{number:02}" for number in range(JOBS_PER_TASTE)]
        for number, job in enumerate(jobs):
            title, company = f"{titles[number % 2]} {draw.randrange(1000)}", f"Company {draw.randrange(25)}"
            tables["jobs"].append({"job_id": job, "title": title, "company": company, "industry": f"trade {taste}"})
        for user in (f"user-{taste}-{number}" for number in range(users_per_taste)):
            tables["preferences"].append({"user_id": user, "attribute": "industry", "value": f"trade {taste}"})
            for _ in range(visits):
                start = draw.uniform(0.1, days)
                for minute, job in enumerate(draw.sample(jobs, 3)):
                    kinds = ["view", *draw.choice([[], [], ["favorite"], ["apply"]])]
                    tables["events"] += [event(user, job, ago(start, minute), kind) for kind in kinds]
    return tables


def without(rows, *columns):
    return [{name: value for name, value in row.items() if name not in columns} for row in rows]


def write_board(folder, tables):
    folder.mkdir(parents=True, exist_ok=True)
    for name, rows in tables.items():
        with (folder / f"{name}.csv").open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, list(dict.fromkeys(column for row in rows for column in row)))
            writer.writeheader()
            writer.writerows(rows)
    return folder


def build_night(folder, tables, settings=QUICK, until="job_lists", day=DAY):
    """Validation has tests of its own, and is slow."""
    overrides = [f"{key}={json.dumps(value, default=str)}" for key, value in settings.items()]
    night = begin_night(write_board(folder / "board", tables), folder / "out", day, overrides)
    for name in (name for name in STAGES if name != "validate"):
        for shard in night.shards(name):
            run_stage(night, name, shard)
        if name == until:
            break
    return night


def table(night, stage, name):
    return [row for shard in night.shards(stage) for row in _rows(night.folder(stage, shard), name)]


def _rows(folder, name):
    return pq.read_table(folder / f"{name}.parquet").to_pylist()


def lists(night):
    found = defaultdict(list)
    for row in table(night, "score", "recommendations"):
        found[row["user_id"]].append(row["job_id"])
    return dict(found)


def ids(night, kind):
    """User or job ids, by number."""
    return [row[f"{kind}_id"] for row in table(night, "index", f"{kind}_index")]


def share_in_taste(found, first=10):
    hits = [taste_of(job) == taste_of(owner) for owner, jobs in found.items() for job in jobs[:first]]
    return sum(hits) / len(hits)
