"""`jobrec airflow` as a user meets it. The live tests cover the Airflow that it starts."""

import os
import signal
import socket
import subprocess
import sys

import psutil

from tests.postgres import free_port


def start(folder, *arguments):
    env = {name: value for name, value in os.environ.items() if not name.startswith("JOBREC_")}
    # A shell that is set up for another Airflow.
    env |= {"AIRFLOW_HOME": str(folder / "other"), "AIRFLOW__CORE__EXECUTOR": "NoSuchExecutor"}
    command = [sys.executable, "-m", "jobrec", "airflow", *arguments]
    return subprocess.Popen(command, cwd=folder, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


def test_ctrl_c_stops_every_process(tmp_path):
    with start(tmp_path, f"--port={free_port()}") as command:
        assert any("Airflow is ready" in line for line in command.stdout)
        family = psutil.Process(command.pid).children(recursive=True)
        command.send_signal(signal.SIGINT)
        assert "Traceback" not in command.stdout.read()
    assert len(family) >= 3
    assert not psutil.wait_procs(family, timeout=10)[1]
    assert [each.name for each in tmp_path.iterdir()] == [".local"]


def test_a_busy_port_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        with start(tmp_path, f"--port={port}") as command:
            assert f"Cannot use port {port}" in command.stdout.read()
    assert command.returncode == 2


def test_a_board_of_ones_own_needs_an_output(tmp_path, small_board):
    with start(tmp_path, small_board) as command:
        assert "JOBREC_OUTPUT" in command.stdout.read()
    assert command.returncode == 2
