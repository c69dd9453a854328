"""The Compose file, as far as it can be checked without a Docker engine."""

import os
import re
import shutil
import subprocess
from importlib.metadata import version
from pathlib import Path

import yaml

DOCKER = Path(__file__).parents[2] / "docker"
VARIABLES = {
    "JOBREC_BOARD": "/srv/board",
    "JOBREC_OUTPUT": "/srv/lists",
    "JOBREC_UID": "1000",
    "JOBREC_API_SECRET": "a",
    "JOBREC_DB_PASSWORD": "b",
    "JOBREC_FERNET_KEY": "c",
}


def config(folder, variables):
    (folder / "env").write_text("".join(f"{name}={value}\n" for name, value in variables.items()))
    compose = ["docker-compose"] if shutil.which("docker-compose") else ["docker", "compose"]
    command = [*compose, f"--env-file={folder}/env", f"--file={DOCKER}/compose.yaml", "--profile=celery", "config"]
    return subprocess.run(command, env={"PATH": os.environ["PATH"]}, capture_output=True, text=True)


def test_the_file_is_valid_and_opens_one_port_on_loopback(tmp_path):
    result = config(tmp_path, VARIABLES)
    assert result.returncode == 0, result.stderr
    services = yaml.safe_load(result.stdout)["services"]
    assert {name for name, service in services.items() if "profiles" in service} == {"redis", "worker"}
    [port] = (port for service in services.values() for port in service.get("ports", ()))
    assert "127.0.0.1" in str(port)


def test_there_is_no_default_password(tmp_path):
    result = config(tmp_path, {**VARIABLES, "JOBREC_DB_PASSWORD": ""})
    assert result.returncode != 0
    assert "random letters and digits" in result.stderr


def test_the_image_holds_the_tested_airflow_and_copies_what_exists():
    recipe = (DOCKER / "Dockerfile").read_text()
    assert f"FROM apache/airflow:{version('apache-airflow')}-" in recipe
    copied = {name for names in re.findall(r"^COPY (.*) \S+$", recipe, re.MULTILINE) for name in names.split()}
    assert copied == set(re.findall(r"^!(.*)", (DOCKER / "Dockerfile.dockerignore").read_text(), re.MULTILINE))
    assert all((DOCKER.parent / name).exists() for name in copied)
