"""Checks of the lists themselves."""

import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pyarrow import parquet

from jobrec.database import Database
from jobrec.publishing.trimming import list_columns
from jobrec.resources import EXPECTATIONS
from jobrec.settings import Settings
from jobrec.validation import SuitesFailedError, run_suites
from jobrec.validation.results import describe

SAMPLE_USERS = 2000
TOP = 20
MOST_ALIKE = 0.95
# With fewer users or open jobs than this, lists can be alike or absent by chance.
FEW = 20


def faults(database: Database, files: Mapping[str, Sequence[Path]], own_suites: Path, folder: Path) -> list[str]:
    """What no night may have. `own_suites` are the operator's, named after the tables of lists."""
    found = []
    for table, shards in files.items():
        summaries = [_summarise(database, file, folder / f"{table}.{at}.parquet") for at, file in enumerate(shards)]
        found += [f"{table}: {text}" for text in _failures(database, EXPECTATIONS / "lists", {"lists": summaries})]
    found += _failures(database, own_suites, files)
    shutil.rmtree(folder)
    return found


def measure(database: Database) -> dict[str, Any]:
    return database.row("gate/coverage") | database.row("gate/sample", sample_users=SAMPLE_USERS, depth=TOP)


def seen_jobs(measures: Mapping[str, Any]) -> list[str]:
    if not measures["seen_jobs"]:
        return []
    return [f"recommendations: {measures['seen_jobs']:,} sampled rows list a job that the user has already touched."]


def doubts(measures: Mapping[str, Any], settings: Settings, open_jobs: int) -> list[str]:
    """What is wrong on nearly every board, so that an operator has to overrule it."""
    found = []
    due, unexplained = measures["due"], measures["unexplained"]
    if unexplained > (1 - settings.gate.min_coverage) * due and (open_jobs >= FEW or unexplained == due):
        found.append(f"{unexplained:,} of the {due:,} users who are due a list have none.")
    if measures["lacks_default_list"]:
        found.append("The default list is empty.")
    users, alike = measures["users"], measures["users_alike"]
    personal = set(settings.signals) != {"trend"}
    if personal and min(users, open_jobs) > FEW and alike >= MOST_ALIKE * users:
        found.append(f"Everyone would get the same list: {alike:,} of {users:,} sampled users do, seen jobs apart.")
    return found


def _summarise(database: Database, file: Path, summary: Path) -> Path:
    columns = parquet.read_schema(file).names
    database.view("source", file)
    job_column = "similar_job_id" if "similar_job_id" in columns else "job_id"
    summary.parent.mkdir(exist_ok=True)
    database.query("gate/lists", list_columns=list_columns(columns), job_column=[job_column]).write_parquet(
        str(summary)
    )
    return summary


def _failures(database: Database, suites: Path, tables: Mapping[str, Sequence[Path]]) -> list[str]:
    try:
        run_suites(suites, tables, database=database)
    except SuitesFailedError as error:
        return [describe(one) for one in error.results if not one["success"] and one["severity"] == "critical"]
    return []
