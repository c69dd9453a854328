"""What the tests on a live Airflow share."""

import time

import duckdb

from jobrec.demo.local_airflow import DAG_ID
from jobrec.layout import Output
from jobrec.schemas import LISTS

SECONDS_OF_PATIENCE = 900


def wait_for(airflow, condition, every=2):
    deadline = time.monotonic() + SECONDS_OF_PATIENCE
    while not (result := condition()):
        airflow.check_services()
        assert time.monotonic() < deadline, f"gave up waiting: see the logs in {airflow.home}"
        time.sleep(every)
    return result


def finished_runs(airflow, count):
    def all_ended():
        runs = airflow.get(f"dags/{DAG_ID}/dagRuns?order_by=id")["dag_runs"]
        return len(runs) >= count and all(run["state"] in ("success", "failed") for run in runs) and runs

    return wait_for(airflow, all_ended)


def task_instances(airflow, run):
    return airflow.get(f"dags/{DAG_ID}/dagRuns/{run['dag_run_id']}/taskInstances")["task_instances"]


def task_log(airflow, run, task="*"):
    files = airflow.home.glob(f"logs/dag_id={DAG_ID}/run_id={run['dag_run_id']}/task_id={task}/**/*.log")
    return "".join(file.read_text() for file in files)


def errors(airflow, run):
    return [line for line in task_log(airflow, run).splitlines() if "exc_value" in line]


def lists(output):
    with duckdb.connect(Output(output).database, read_only=True) as database:
        tables = {name: database.view(name).order("all").fetchall() for name in LISTS}
    assert tables["recommendations"]
    return tables
