"""An installed jobrec runs a night far from the checkout. Its dependencies are borrowed, not downloaded."""

import json
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import venv
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
SHIPPED = ("dags", "expectations", "pipeline", "sql")


def call(*command, cwd):
    result = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture
def source(tmp_path):
    """A copy of the working tree, less what git ignores."""
    folder = tmp_path / "source"
    for name in SHIPPED:
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in "pyproject.toml", "README.md", ".gitignore":
        shutil.copy(ROOT / name, folder)
    return folder


def wheel(source):
    call(sys.executable, "-m", "build", "--no-isolation", cwd=source)  # by way of the sdist
    [file] = source.glob("dist/*.whl")
    return file


def git_url(source):
    call("git", "init", cwd=source)
    call("git", "add", ".", cwd=source)
    identity = "-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"
    call("git", *identity, "commit", "--message=All", cwd=source)
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("package", [wheel, git_url])
def test_an_install_runs_a_night_outside_the_checkout(package, source, small_board, small_board_date, tmp_path):
    env = tmp_path / "env"
    venv.create(env, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": env}))
    # A folder named in a .pth file is not searched for more of them, so the checkout stays out of reach.
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    options = "--no-deps", "--no-index", "--no-build-isolation", "--ignore-installed"
    call(env / "bin/python", "-m", "pip", "install", *options, package(source), cwd=tmp_path)
    shutil.rmtree(source)

    where = call(env / "bin/python", "-c", "from jobrec.resources import SQL; print(SQL)", cwd=tmp_path)
    assert Path(where.strip()) == packages / "jobrec" / "sql"
    assert call(env / "bin/jobrec", "dag", cwd=tmp_path) == (ROOT / "dags" / "jobrec_nightly.py").read_text()
    night = small_board, f"--date={small_board_date}", "--output=out", "--set", 'signals=["covisits", "trend"]'
    call(env / "bin/jobrec", "run", *night, cwd=tmp_path)
    assert json.loads((tmp_path / "out" / "current.json").read_bytes())["run_date"] == str(small_board_date)


def test_every_dependency_has_a_pin_that_fits():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    groups = project["dependencies"], *project["optional-dependencies"].values()
    lines = [line for line in (ROOT / "constraints.txt").read_text().splitlines() if not line.startswith("#")]
    pins = {canonicalize_name(pin.name): next(iter(pin.specifier)).version for pin in map(Requirement, lines)}
    for wanted in (Requirement(line) for group in groups for line in group):
        pin = pins.get(canonicalize_name(wanted.name))
        assert pin and pin in wanted.specifier and "+" not in pin, f"{wanted}: run `make constraints`"
