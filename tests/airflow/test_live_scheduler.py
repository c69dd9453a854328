"""Real nights on a live scheduler, in an Airflow that has none of jobrec's dependencies."""

import json
import shlex
import stat
import subprocess
import sys
import tempfile
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace
from zoneinfo import ZoneInfo

import psutil
import pytest

from jobrec.demo import generate_board
from jobrec.demo.local_airflow import DAG_ID, LocalAirflow
from jobrec.layout import Output
from tests.airflow import warm_jobrec
from tests.airflow.bare_environment import airflow_alone
from tests.airflow.live import errors, finished_runs, lists, task_instances, task_log
from tests.postgres import free_port

SETTINGS = """
timezone = "{zone}"
signals = ["covisits", "trend"]
top_k = 10

[schedule]
hour = {hour}
marker = "{{date}}.done"
marker_hours = 0.0001
"""


@pytest.fixture(scope="module")
def command():
    with tempfile.TemporaryDirectory() as folder:  # pytest's own folders can be too long for a socket's name
        arguments = [sys.executable, "-P", warm_jobrec.__file__, f"{folder}/socket"]
        with subprocess.Popen(arguments) as server:
            yield arguments
            server.terminate()


@pytest.fixture(scope="module")
def live(tmp_path_factory, command):
    """One Airflow does everything, because starting it is dear."""
    folder = tmp_path_factory.mktemp("live")
    board, output = folder / "a board", folder / "it's output"
    # A zone where it is not the date that it is in UTC, and where the day has an hour left.
    zone = "Etc/GMT+12" if datetime.now(UTC).hour < 11 else "Pacific/Kiritimati"
    now = datetime.now(ZoneInfo(zone))
    days = [now.date() - timedelta(days=ago) for ago in (3, 2, 1, 0)]
    generate_board(board, users=150, jobs=200, days=30, end=now.date())
    # Airflow still starts a run whose hour has only just passed.
    (board / "jobrec.toml").write_text(SETTINGS.format(zone=zone.lower(), hour=now.hour))
    for day in *days, "2001-01-01":
        (board / f"{day}.done").touch()

    overrides = {"JOBREC_COMMAND": shlex.join(command), "AIRFLOW__CORE__PARALLELISM": "4"}
    python = airflow_alone(folder / "env")
    airflow = LocalAirflow(folder / "airflow", board, output, port=free_port(), python=python, overrides=overrides)
    with airflow.serving():
        airflow.run("dags", "trigger", DAG_ID)
        airflow.run("dags", "trigger", DAG_ID, "--logical-date", "2001-01-01", "--run-id", "before_the_log")
        airflow.run("dags", "trigger", DAG_ID, "--logical-date", "2001-01-02", "--run-id", "no_marker")
        airflow.run("backfill", "create", f"--dag-id={DAG_ID}", f"--from-date={days[0]}", f"--to-date={days[2]}T23:59")
        runs = finished_runs(airflow, 7)
        tasks = {run["dag_run_id"]: {task["task_id"]: task for task in task_instances(airflow, run)} for run in runs}
        services = [psutil.Process(service.pid) for service in airflow.services.values()]
        processes = services + [child for service in services for child in service.children(recursive=True)]
        addresses = {each.laddr for one in processes for each in one.net_connections() if each.status == "LISTEN"}
        dags = [dag["dag_id"] for dag in airflow.get("dags")["dags"]]
    return SimpleNamespace(**locals())


def test_each_way_in_builds_the_right_dates(live):
    built = []
    for run in live.runs:
        if run["dag_run_id"] not in ("before_the_log", "no_marker"):
            assert run["state"] == "success", errors(live.airflow, run)
            log = task_log(live.airflow, run, "publish")
            built += [(run["run_type"], day) for day in live.days if f"--date {day} " in log]
    *past, today = live.days
    assert sorted(built) == [*(("backfill", day) for day in past), ("manual", today), ("scheduled", today)]
    assert json.loads(Output(live.output).current.read_bytes())["run_date"] == str(today)


def test_the_lists_equal_those_of_jobrec_run(live, command, tmp_path):
    for day in live.days:
        subprocess.run([*command, "run", live.board, f"--output={tmp_path}", f"--date={day}"], check=True)
    published = lists(live.output)
    assert {row[0] for row in published["recommendations"]} == set(live.days)
    assert published == lists(tmp_path)


@pytest.mark.parametrize(
    ("run_id", "task", "words"),
    [("before_the_log", "extract", "--date 2001-01-01 "), ("no_marker", "wait_for_export", "2001-01-02.done")],
)
def test_a_night_that_cannot_be_built_fails_once(live, run_id, task, words):
    [run] = (run for run in live.runs if run["dag_run_id"] == run_id)
    assert run["state"] == "failed"
    assert [each["try_number"] for each in live.tasks[run_id].values() if each["state"] == "failed"] == [1]
    assert words in task_log(live.airflow, run, task)


def test_airflow_had_nothing_of_jobrec(live):
    names = ["airflow", "jobrec", "duckdb", "great_expectations", "numba", "pyarrow", "sentence_transformers", "torch"]
    script = f"from importlib.util import find_spec; print(*filter(find_spec, {names}))"
    assert subprocess.check_output([live.airflow.python, "-I", "-c", script], text=True).split() == ["airflow"]


def test_the_local_airflow_is_private_and_leaves_nothing_running(live):
    assert live.addresses == {("127.0.0.1", live.airflow.port)}
    assert live.dags == [DAG_ID]
    assert not (live.airflow.home.stat().st_mode | live.airflow.password_file.stat().st_mode) & stat.S_IRWXO
    assert not [process for process in live.processes if process.is_running() and process.status() != "zombie"]
