"""How a task treats its child process. Small programs play jobrec's part, to end in each way on demand."""

import json
import os
import shlex
import sys

import psutil
import pytest
from psycopg.conninfo import conninfo_to_dict


@pytest.fixture
def with_program(load_dag, monkeypatch):
    def load(program):
        monkeypatch.setenv("JOBREC_COMMAND", shlex.join([sys.executable, "-c", f"import os, sys, time\n{program}"]))
        return load_dag()

    return load


def test_bad_input_fails_without_a_retry_and_with_the_message(with_program):
    module = with_program("sys.stderr.write('reading\\njobrec: events has no user_id.\\nAdd it.\\n'); sys.exit(2)")
    with pytest.raises(module.AirflowFailException, match=r"code 2: events has no user_id\.\nAdd it\.$"):
        module.jobrec([], {})


@pytest.mark.parametrize("program", ["1 / 0", "sys.exit(75)", "os.kill(os.getpid(), 9)"])
def test_other_failures_are_retried(with_program, program):
    with pytest.raises(RuntimeError, match="jobrec ended with code"):
        with_program(program).jobrec([], {})


def test_a_missing_command_names_the_variable(load_dag, monkeypatch, tmp_path):
    monkeypatch.setenv("JOBREC_COMMAND", str(tmp_path / "absent"))
    module = load_dag()
    with pytest.raises(module.AirflowFailException, match="JOBREC_COMMAND"):
        module.jobrec([], {})


def test_a_timeout_ends_the_child(with_program):
    module = with_program("time.sleep(600)")
    from airflow.sdk.exceptions import AirflowTaskTimeout
    from airflow.sdk.execution_time.timeout import timeout

    before = set(psutil.Process().children())
    with pytest.raises(AirflowTaskTimeout), timeout(0.5):
        module.jobrec([], {})
    assert not psutil.wait_procs(set(psutil.Process().children()) - before, timeout=30)[1]


def test_the_child_is_in_the_group_that_airflow_signals_when_a_task_is_cleared(with_program):
    assert int(with_program("print(os.getpgrp())").jobrec([], {})) == os.getpgrp()


@pytest.mark.parametrize("host", ["127.0.0.1", "::1", "/run/my postgres"])
def test_a_connection_reaches_the_command_as_libpq_reads_it(with_program, monkeypatch, capsys, host):
    fields = {"host": host, "port": 5433, "login": "a@b", "password": "s3cret /+:@%?", "schema": "my board"}
    extra = {"options": "-c search_path=jobs", "connect_timeout": 5, "cursor": "dictcursor"}
    monkeypatch.setenv("AIRFLOW_CONN_JOBREC_SOURCE", json.dumps({"conn_type": "postgres", **fields, "extra": extra}))
    module = with_program("url = os.environ['JOBREC_SOURCE_URL']; print(url); print('No', url, file=sys.stderr)")
    assert conninfo_to_dict(module.jobrec([], module.database("source")).strip()) == {
        "host": host,
        "port": "5433",
        "user": "a@b",
        "password": fields["password"],
        "dbname": "my board",
        "options": "-c search_path=jobs",
        "connect_timeout": "5",
    }
    log = capsys.readouterr().out
    assert "No postgresql://***@" in log
    assert "s3cret" not in log


def test_load_runs_only_with_a_store(with_program, monkeypatch, tmp_path):
    module = with_program(
        f"open({str(tmp_path / 'call')!r}, 'w').write(sys.argv[1] + ' ' + os.environ['JOBREC_STORE_URL'])"
    )
    monkeypatch.delenv("JOBREC_STORE_URL", raising=False)
    with pytest.raises(module.AirflowSkipException):
        module.load()
    monkeypatch.setenv("AIRFLOW_CONN_JOBREC_STORE", "postgres://site@127.0.0.1/lists")
    module.load()
    assert (tmp_path / "call").read_text() == "load postgresql://site@127.0.0.1/lists"
