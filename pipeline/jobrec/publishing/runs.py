"""A night's row of the view `runs`."""

import json
import platform
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pyarrow as pa
from pyarrow import parquet

from jobrec.night import FACTS_FILE, Facts, Night
from jobrec.plan import STAGES
from jobrec.schemas import TEXT, TIME

COUNT, REAL = pa.int64(), pa.float64()
LIBRARIES = ("jobrec", "duckdb", "great-expectations", "lightgbm", "numba", "sentence-transformers", "torch")

# The facts that have a column of their own, by stage.
TYPED_FACTS = {
    "index": dict.fromkeys(("users", "listed_users", "jobs", "open_jobs", "events", "sessions", "crawlers"), COUNT),
    "tune_sbert": {"transformer": TEXT},
    "tune_head": dict.fromkeys(("auc_base", "auc_transformer", "auc_head"), REAL),
    "rehearse": {"labelled_users": COUNT, "ndcg": REAL, "ndcg_error": REAL},
    "job_lists": {"similar_jobs_left_out": COUNT},
    "gate": {"users_with_list": COUNT, "overruled": TEXT, "overruled_findings": pa.list_(TEXT)},
}
SCHEMA = pa.schema(
    {
        "run": TEXT,
        "published_at": TIME,
        "board": TEXT,
        **{name: kind for facts in TYPED_FACTS.values() for name, kind in facts.items()},
        "rehearsal": TEXT,
        "rejected_rows": COUNT,
        "seconds": REAL,
        **dict.fromkeys(("stage_seconds", "facts", "settings", "versions"), pa.json_()),
    }
)


def write_run(night: Night, file: Path, rejected_rows: int) -> None:
    by_shard = {name: _facts_by_shard(night, name) for name in STAGES if name != "publish"}
    facts: dict[str, Any] = {
        name: each if STAGES[name].shards_from else each[0] for name, each in by_shard.items() if each
    }
    seconds = {name: round(sum(one["seconds"] for one in each), 2) for name, each in by_shard.items() if each}
    versions = {"python": platform.python_version(), **{name: version(name) for name in LIBRARIES}}
    row = {
        "run": night.run,
        "published_at": datetime.now(UTC).replace(tzinfo=None),
        "board": str(night.board),
        **{name: facts.get(stage, {}).get(name) for stage, names in TYPED_FACTS.items() for name in names},
        "rehearsal": facts["rehearse"].get("kind"),
        "rejected_rows": rejected_rows,
        "seconds": round(sum(seconds.values()), 2),
        "stage_seconds": json.dumps(seconds),
        "facts": json.dumps(facts),
        "settings": night.settings.model_dump_json(),
        "versions": json.dumps(versions),
    }
    parquet.write_table(pa.Table.from_pylist([row], SCHEMA), file)


def _facts_by_shard(night: Night, stage: str) -> list[Facts]:
    if not (night.folder(STAGES[stage].shards_from or stage) / FACTS_FILE).exists():
        return []
    return [night.facts(stage, shard) for shard in night.shards(stage)]
