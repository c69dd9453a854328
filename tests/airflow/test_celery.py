"""A night on two Celery workers, with real Redis and PostgreSQL. One worker is killed in the middle of a shard."""

import shutil
import subprocess
from contextlib import suppress

import psutil
import psycopg
import pytest

from jobrec.cli.options import app
from jobrec.demo.local_airflow import DAG_ID, LocalAirflow
from jobrec.layout import Output
from tests.airflow.live import errors, finished_runs, lists, task_instances, wait_for
from tests.postgres import free_port, postgres_url  # noqa: F401

SETTINGS = """
encoder = '{encoder}'
signals = ["sbert", "trend"]
top_k = 10
shard_users = 70

[sbert]
pairs = 32
shard_texts = 200
"""


@pytest.fixture
def redis_url(tmp_path):
    if not shutil.which("redis-server"):
        pytest.fail("This test needs Redis: `apt-get install redis-server`.")
    port = free_port()
    command = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL) as server:
        yield f"redis://127.0.0.1:{port}/0"
        server.terminate()


@pytest.fixture
def airflow_database(postgres_url):  # noqa: F811
    with psycopg.connect(postgres_url, autocommit=True) as connection:
        connection.execute("create database airflow")
    return postgres_url.removesuffix("postgres") + "airflow"


def running_stage(worker):
    """The name and the shard of the stage that a worker is in."""
    for process in worker.children(recursive=True):
        with suppress(psutil.NoSuchProcess, ValueError):
            command = process.cmdline()
            return command[command.index("stage") + 1], command[command.index("--shard") + 1]
    return None, None


def test_two_workers_share_the_shards_and_survive_a_kill(
    small_board, small_board_date, tiny_encoder, airflow_database, redis_url, tmp_path
):
    board, output = shutil.copytree(small_board, tmp_path / "board"), tmp_path / "output"
    (board / "jobrec.toml").write_text(SETTINGS.format(encoder=tiny_encoder))
    overrides = {
        "AIRFLOW__CELERY__BROKER_URL": redis_url,
        "AIRFLOW__CORE__DEFAULT_TASK_RETRY_DELAY": "1",
        "AIRFLOW__CORE__EXECUTOR": "CeleryExecutor",
        "AIRFLOW__DATABASE__SQL_ALCHEMY_CONN": airflow_database,
        "AIRFLOW__SCHEDULER__TASK_INSTANCE_HEARTBEAT_TIMEOUT": "20",
        "AIRFLOW__SCHEDULER__TASK_INSTANCE_HEARTBEAT_TIMEOUT_DETECTION_INTERVAL": "2",
        "AIRFLOW__SCHEDULER__USE_JOB_SCHEDULE": "False",
        "AIRFLOW__WORKERS__MIN_HEARTBEAT_INTERVAL": "1",
    }
    airflow = LocalAirflow(tmp_path / "airflow", board, output, port=free_port(), overrides=overrides)

    def worker(name):
        options = "--concurrency=1", "--skip-serve-logs", "--without-mingle", "--without-gossip"
        return airflow.started(name, "celery", "worker", *options, f"--pid={tmp_path / name}.pid")

    with airflow.serving(), worker("first") as first, worker("second") as second:
        workers, shard_workers = [psutil.Process(first.pid), psutil.Process(second.pid)], set()
        airflow.run("dags", "trigger", DAG_ID, "--logical-date", str(small_board_date))

        def worker_in_a_score_shard():
            for each in workers:
                stage, shard = running_stage(each)
                if stage:
                    shard_workers.add(each)
                if stage == "score" and any(Output(output).work.glob(f"*/score.{shard}.draft-*")):
                    return each
            assert "DagRun Finished" not in airflow.log("scheduler").read_text(), f"see {airflow.home}/logs"
            return None

        victim = wait_for(airflow, worker_in_a_score_shard, every=0.2)
        for process in victim, *victim.children(recursive=True):
            process.kill()
        [run] = finished_runs(airflow, 1)
        tasks = task_instances(airflow, run)

    assert run["state"] == "success", errors(airflow, run)
    assert shard_workers == set(workers)
    names = [task["task_id"] for task in tasks]
    assert (names.count("encode_jobs"), names.count("score")) == (2, 3)
    assert "score" in [task["task_id"] for task in tasks if task["try_number"] > 1]
    app(["run", str(board), f"--output={tmp_path / 'alone'}", f"--date={small_board_date}"], standalone_mode=False)
    assert lists(output) == lists(tmp_path / "alone")
