"""A real PostgreSQL server on loopback, for the length of the test session."""

import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest

PASSWORD = "only-for-tests"


def find_programs():
    on_path = [Path(found).resolve()] if (found := shutil.which("initdb")) else []
    installed = on_path + sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), reverse=True)
    if not installed:
        pytest.fail("These tests need a PostgreSQL server: `apt-get install postgresql`, or put initdb on PATH.")
    return installed[0].parent


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@pytest.fixture(scope="session")
def postgres_url():
    """The URL of an empty database, for a superuser with a password."""
    programs, port = find_programs(), free_port()
    # PostgreSQL refuses to run as root, and pytest's own folders are closed to other users.
    owner = "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory(prefix="jobrec-postgres-") as folder:
        password = Path(folder, "password")
        password.write_text(PASSWORD)
        if owner:
            shutil.chown(folder, owner)
            shutil.chown(password, owner)

        def call(program, *arguments):
            command = [programs / program, "--pgdata=data", *arguments]
            subprocess.run(command, cwd=folder, user=owner, check=True, stdout=subprocess.DEVNULL)

        call("initdb", "-Ujobrec", "--pwfile=password", "--auth=scram-sha-256", "-EUTF8", "--no-locale", "--no-sync")
        options = f"-p {port} -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c fsync=off"
        call("pg_ctl", "start", "--wait", "--log=log", "-o", options)
        try:
            yield f"postgresql://jobrec:{PASSWORD}@127.0.0.1:{port}/postgres"
        finally:
            call("pg_ctl", "stop", "--mode=immediate")
