"""### Tonight's job lists

Each task runs one stage of `jobrec` on `JOBREC_BOARD`, and `publish` makes the night visible in `JOBREC_OUTPUT`.
Until then the last good night is served. `jobrec status` says which one that is.

| What you see | What to do |
|---|---|
| `wait_for_export` timed out | Its log names the missing marker. Clear the task when the export is there. |
| A task failed without a retry | Its error names the cause. Fix the board or `jobrec.toml`, then clear the whole run. |
| `gate` failed | The lists looked wrong. Its error says why, and how to overrule it. |
| A task failed after retries | Look for a full disk, a kill for memory or a timeout. Then clear that task. |
| `load` failed | The night is published, and the store still holds its old one. Clear `load` alone. |
| `load` was skipped | There is no connection `jobrec_store`. |

A plain trigger builds today's night in the board's time zone, and a trigger with a date builds that date's.
A backfill needs the end of its last day: `--from-date 2026-03-01 --to-date 2026-03-03T23:59`.
"""

import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
import tomllib
from collections import deque
from datetime import date, time, timedelta
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode
from zoneinfo import ZoneInfo, available_timezones

from airflow.sdk import DAG, Connection, CronPartitionTimetable, task, timezone
from airflow.sdk.exceptions import AirflowFailException, AirflowNotFoundException, AirflowSkipException

AFTER = {
    "extract": [],
    "validate": ["extract"],
    "index": ["validate"],
    "session_pairs": ["index"],
    "preference_graph": ["index"],
    "tune_sbert": ["session_pairs"],
    "encode_jobs": ["tune_sbert"],
    "tune_head": ["encode_jobs"],
    "train_jme": ["preference_graph"],
    "rehearse": ["tune_head", "train_jme"],
    "score": ["rehearse"],
    "job_lists": ["rehearse"],
    "gate": ["score", "job_lists"],
    "publish": ["gate"],
}
SHARDS_FROM = {"encode_jobs": "tune_sbert", "score": "rehearse"}
DEFAULTS: Any = {"hour": 3, "marker": "", "marker_hours": 6.0, "task_hours": 6.0, "shards_at_once": 2, "pool": ""}
BOARD, OUTPUT = (os.path.expanduser(os.getenv(name, "")) for name in ("JOBREC_BOARD", "JOBREC_OUTPUT"))  # noqa: PTH111


def read_settings() -> tuple[str, dict[str, Any]]:
    if not (BOARD and OUTPUT and Path(BOARD).is_dir()):
        raise ValueError("set JOBREC_BOARD to the board's folder and JOBREC_OUTPUT to the output's, in all of Airflow")
    file = Path(BOARD, "jobrec.toml")
    values = tomllib.loads(file.read_text(encoding="utf-8-sig")) if file.exists() else {}
    zone = {name.lower(): name for name in available_timezones()}.get(values.get("timezone", "UTC").strip().lower())
    schedule = {key: type(value)(values.get("schedule", {}).get(key, value)) for key, value in DEFAULTS.items()}
    numbers = [schedule[key] for key in ("marker_hours", "task_hours", "shards_at_once")]
    if not zone or schedule["hour"] not in range(24) or not all(0 < number <= 1000 for number in numbers):
        raise ValueError("`timezone` or a number in [schedule] is wrong; `jobrec check` says which")
    return zone, schedule


try:
    (ZONE, SCHEDULE), PROBLEM = read_settings(), None
except Exception as error:  # A DAG that fails to load just stops running. This one stays, and its tasks fail.
    ZONE, SCHEDULE, PROBLEM = "UTC", DEFAULTS, f"Cannot read the board's jobrec.toml: {error}"


def run_date(dag_run: Any) -> date:
    if dag_run.partition_key:
        return date.fromisoformat(dag_run.partition_key)
    # Airflow reads a bare date as midnight in its own zone, which may be the day before in the board's.
    if dag_run.logical_date and (typed := timezone.make_naive(dag_run.logical_date)).time() == time():
        return typed.date()
    return (dag_run.logical_date or dag_run.run_after).astimezone(ZoneInfo(ZONE)).date()


def database(role: str) -> dict[str, str]:
    """The connection `jobrec_<role>`, if there is one, as an environment variable with a libpq URI."""
    try:
        found = Connection.get(f"jobrec_{role}")
    except AirflowNotFoundException:
        return {}
    parts = found.login, found.password, found.host, found.port, found.schema
    user, password, host, port, name = (quote(str(part or ""), safe="") for part in parts)
    options = {key: value for key, value in found.extra_dejson.items() if not key.startswith(("cursor", "sqlalchemy"))}
    address = f"{user}{password and ':'}{password}@{host}{port and ':'}{port}/{name}"
    return {f"JOBREC_{role.upper()}_URL": f"postgresql://{address}?{urlencode(options, quote_via=quote)}".rstrip("?")}


def jobrec(arguments: list[str], secrets: dict[str, str]) -> str:
    """Run the command and return what it prints. It stays in the task's process group, which Airflow signals."""
    if PROBLEM:
        raise AirflowFailException(PROBLEM)
    command = [*shlex.split(os.getenv("JOBREC_COMMAND") or "jobrec"), *arguments, "--output", OUTPUT]
    print(shlex.join(command))
    env = os.environ | secrets | {"PATH": os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])}
    last_lines: deque[str] = deque(maxlen=50)
    with tempfile.TemporaryFile("w+") as printed:
        try:
            child = subprocess.Popen(command, env=env, stdout=printed, stderr=subprocess.PIPE, errors="replace")
        except FileNotFoundError:
            raise AirflowFailException(f"There is no {command[0]} here. Install it, or set JOBREC_COMMAND.") from None
        try:
            for line in child.stderr or ():
                # Airflow's own masking misses the copy of this line in the executor's log.
                last_lines.append(re.sub(r"postgresql://\S*@", "postgresql://***@", line))
                print(last_lines[-1], end="", flush=True)
            child.wait()
        finally:
            child.terminate()
        if child.wait():
            message = "".join(last_lines).rpartition("jobrec: ")[2].strip()
            raise (AirflowFailException if child.returncode == 2 else RuntimeError)(
                f"jobrec ended with code {child.returncode}: {message}"
            )
        printed.seek(0)
        return printed.read()


def stage(name: str, dag_run: Any = None, shard: int | None = None) -> list[int]:
    run = hashlib.sha256(dag_run.run_id.encode()).hexdigest()[:12]
    arguments = ["stage", name, BOARD, "--date", str(run_date(dag_run)), "--run", run]
    arguments += [] if shard is None else ["--shard", str(shard)]
    printed = jobrec(arguments, database("source") if name == "extract" else {})
    return list(range(json.loads(printed.splitlines()[-1])["shards"] or 0))


def wait_for_export(dag_run: Any = None) -> bool:
    day = run_date(dag_run)
    marker = Path(BOARD, SCHEDULE["marker"].format(date=day, yesterday=day - timedelta(days=1)))
    print(f"Looking for {marker}")
    return marker.exists()


def load() -> None:
    if not (store := database("store")) and not os.getenv("JOBREC_STORE_URL"):
        raise AirflowSkipException("There is no connection jobrec_store.")
    print(jobrec(["load"], store), end="")


with DAG(
    "jobrec_nightly",
    description=PROBLEM or "Job recommendations for every user",
    doc_md=__doc__,
    # Partitions, because Airflow then reads a backfill's dates in the board's zone.
    schedule=CronPartitionTimetable(f"0 {SCHEDULE['hour']} * * *", timezone=ZONE, key_format="%Y-%m-%d"),
    catchup=False,
    max_active_runs=1,
    default_args={
        "retries": 2,
        "execution_timeout": timedelta(hours=SCHEDULE["task_hours"]),
        "pool": SCHEDULE["pool"] or None,
        "max_active_tis_per_dag": 1,  # This binds a backfill too, which max_active_runs does not.
        "weight_rule": "upstream",  # Finish a night before starting more.
        "trigger_rule": "none_failed",  # A stage with no shards is skipped, and the night goes on.
    },
) as dag:
    tasks: dict[str, Any] = {}
    for name, earlier in AFTER.items():
        if name in SHARDS_FROM:
            mapped = task(task_id=name, max_active_tis_per_dag=SCHEDULE["shards_at_once"])(stage)
            tasks[name] = mapped.partial(name=name).expand(shard=tasks[SHARDS_FROM[name]])
        else:
            tasks[name] = task(task_id=name)(stage)(name)
        tasks[name] << [tasks[other] for other in earlier if other != SHARDS_FROM.get(name)]
    tasks["publish"] >> task(load)()
    if SCHEDULE["marker"]:
        seconds = SCHEDULE["marker_hours"] * 3600
        sensor = task.sensor(mode="reschedule", timeout=seconds, poke_interval=min(seconds, 60))
        sensor(wait_for_export)() >> tasks["extract"]
