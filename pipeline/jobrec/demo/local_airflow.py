"""An Airflow for one person: all its state in one private folder, and one port, on loopback."""

import json
import os
import secrets
import shlex
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

import psutil

from jobrec.errors import JobrecError
from jobrec.resources import DAGS

DAG_ID = "jobrec_nightly"
SECONDS_TO_START = 300
SECONDS_TO_STOP = 10


class LocalAirflow:
    def __init__(
        self,
        home: Path,
        board: Path,
        output: Path,
        *,
        port: int = 8080,
        python: Path = Path(sys.executable),
        overrides: Mapping[str, str] | None = None,
    ) -> None:
        self.home = home.resolve()
        self.port = port
        self.url = f"http://127.0.0.1:{port}"
        self.python = python
        self.password_file = self.home / "password.json"
        self.services: dict[str, subprocess.Popen[bytes]] = {}
        self.variables = {
            "JOBREC_BOARD": str(board.resolve()),
            "JOBREC_OUTPUT": str(output.resolve()),
            "JOBREC_COMMAND": shlex.join([sys.executable, "-m", "jobrec"]),
            "AIRFLOW_HOME": str(self.home),
            "AIRFLOW__API__HOST": "127.0.0.1",
            "AIRFLOW__API__PORT": str(port),
            "AIRFLOW__API__BASE_URL": self.url,
            "AIRFLOW__CORE__DAGS_FOLDER": str(DAGS),
            "AIRFLOW__CORE__DAGS_ARE_PAUSED_AT_CREATION": "False",
            "AIRFLOW__CORE__DEFAULT_TASK_RETRY_DELAY": "30",
            "AIRFLOW__CORE__LOAD_EXAMPLES": "False",
            "AIRFLOW__CORE__PARALLELISM": "2",
            "AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_PASSWORDS_FILE": str(self.password_file),
            # With SQLite's usual five seconds, a busy machine meets "database is locked".
            "AIRFLOW__DATABASE__SQL_ALCHEMY_CONN": f"sqlite:///{self.home}/airflow.db?timeout=60",
            **(overrides or {}),
        }

    def prepare(self) -> None:
        self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not self.password_file.exists():
            self.password_file.touch(mode=0o600)
            self.password_file.write_text(json.dumps({"admin": secrets.token_urlsafe(12)}))
        exports = (f"export {name}={shlex.quote(value)}\n" for name, value in self.variables.items())
        (self.home / "env.sh").write_text("".join(exports), encoding="utf-8")
        self.run("db", "migrate")

    def log(self, name: str) -> Path:
        return self.home / f"{name}.log"

    @contextmanager
    def started(self, name: str, *arguments: str) -> Iterator[subprocess.Popen[bytes]]:
        """Run `airflow ARGUMENTS` for the length of the block, and leave none of its processes behind."""
        # The caller's shell may be set up for another Airflow, whose database must stay untouched.
        inherited = {key: value for key, value in os.environ.items() if not key.startswith("AIRFLOW")}
        with self.log(name).open("wb") as log:
            process = subprocess.Popen(
                [self.python, "-m", "airflow", *arguments],
                env=inherited | self.variables | {"no_proxy": f"127.0.0.1,{os.getenv('no_proxy', '')}"},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        try:
            yield process
        finally:
            _stop(process)

    def run(self, *arguments: str) -> None:
        with self.started("command", *arguments) as process:
            if process.wait():
                raise JobrecError(f"`airflow {shlex.join(arguments)}` failed: see {self.log('command')}.")

    @contextmanager
    def serving(self) -> Iterator[None]:
        """Start the services, and enter the block once the DAG can be triggered."""
        try:
            socket.create_server(("127.0.0.1", self.port)).close()
        except OSError as error:
            raise JobrecError(f"Cannot use port {self.port}: {error.strerror}. Choose another.") from None
        self.prepare()
        with ExitStack() as stack:
            # The scheduler's log server would listen on every interface. Logs are read from the folder instead.
            for command in ["api-server"], ["dag-processor"], ["scheduler", "--skip-serve-logs"]:
                self.services[command[0]] = stack.enter_context(self.started(command[0], *command))
            self._wait_until_ready()
            yield

    def check_services(self) -> None:
        for name, process in self.services.items():
            if process.poll() is not None:
                raise JobrecError(f"Airflow's {name} has stopped: see {self.log(name)}.")

    def get(self, path: str) -> Any:
        """Read from the REST API."""
        login = {"username": "admin", "password": json.loads(self.password_file.read_bytes())["admin"]}
        token = self._request("POST", "/auth/token", json.dumps(login), {"Content-Type": "application/json"})
        return self._request("GET", f"/api/v2/{path}", None, {"Authorization": f"Bearer {token['access_token']}"})

    def _request(self, method: str, path: str, body: str | None, headers: dict[str, str]) -> Any:
        connection = HTTPConnection("127.0.0.1", self.port, timeout=60)
        try:
            connection.request(method, path, body, headers)
            response = connection.getresponse()
            if response.status >= 400:
                raise ConnectionError(f"Airflow answered {path} with {response.status}")
            return json.load(response)
        finally:
            connection.close()

    def _wait_until_ready(self) -> None:
        deadline = time.monotonic() + SECONDS_TO_START
        while time.monotonic() < deadline:
            self.check_services()
            with suppress(OSError):
                if self.get(f"dags/{DAG_ID}") and self.get("monitor/health")["scheduler"]["status"] == "healthy":
                    return
            time.sleep(1)
        raise JobrecError(f"Airflow was not ready within {SECONDS_TO_START} seconds: see the logs in {self.home}.")


def _stop(process: subprocess.Popen[bytes]) -> None:
    if process.poll() is not None:
        return
    # Tasks have process groups of their own, so one signal to the service's group would miss them.
    family = [psutil.Process(process.pid), *psutil.Process(process.pid).children(recursive=True)]
    for end in psutil.Process.terminate, psutil.Process.kill:
        for member in family:
            with suppress(psutil.NoSuchProcess):
                end(member)
        _, family = psutil.wait_procs(family, timeout=SECONDS_TO_STOP)
    process.wait()
