"""What a report tells, read from as much of the night's work as there is."""

import json
import math
from collections import Counter
from datetime import date, timedelta
from pathlib import Path
from typing import Any

from jobrec.night import FACTS_FILE, Facts, Night
from jobrec.plan import STAGES

DAYS = 56
TOP = 10
MOST_LISTS = 100_000


def finished_stages(night: Night) -> dict[str, Facts]:
    """The facts of each stage that has some. Of a sharded one, only the seconds of its finished shards."""
    found = {}
    for name, stage in STAGES.items():
        files = night.work.glob(f"{name}.[0-9]*/{FACTS_FILE}" if stage.shards_from else f"{name}/{FACTS_FILE}")
        each = [json.loads(file.read_bytes()) for file in files if "draft" not in file.parent.name]
        if each:
            found[name] = {"seconds": sum(one["seconds"] for one in each)} if stage.shards_from else each[0]
    return found


def daily_events(night: Night) -> dict[date, int]:
    """Up to yesterday, with the days that have none, so that a stale log shows."""
    with night.database("extract") as database:
        rows = database.query("gate/daily_events").fetchall()
    counts: Counter[date] = Counter()
    for day, _, events in rows:
        counts[day] += events
    days = (night.date - timedelta(back) for back in range(DAYS, 0, -1))
    return {day: counts[day] for day in days if day >= min(counts, default=night.date)}


def exposure(night: Night) -> dict[str, Any] | None:
    """Of a large night, a few evenly spaced shards. None until all shards are scored."""
    files: list[Path] = [night.folder("score", shard) / "recommendations.parquet" for shard in night.shards("score")]
    if not files or not all(map(Path.exists, files)):
        return None
    index = night.facts("index")
    sample = files[:: math.ceil(index["listed_users"] / MOST_LISTS)]
    with night.database("extract") as database:
        database.view("recommendations", sample)
        spread = database.row("report/exposure", top=TOP, open_jobs=index["open_jobs"])
    return spread | {"top": TOP, "sampled": sample != files} if spread["places"] else None


def similar_jobs(night: Night) -> list[dict[str, Any]]:
    with night.database("extract", "job_lists") as database:
        return database.query("report/similar_jobs").to_arrow_table().to_pylist()
