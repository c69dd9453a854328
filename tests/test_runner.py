import subprocess
import sys
import types
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
import pytest
from pyarrow import parquet

from jobrec.errors import JobrecError, UnavailableError
from jobrec.publishing.outcomes import attempts
from jobrec.publishing.status import status
from jobrec.runner import begin_night, run_stage
from tests.publishing.nights import DAY, day, gated_night, pointer, publish

FULL = "/dev/full"
SLOW_STAGE = """
import sys, types
from datetime import date
from pathlib import Path
from jobrec.runner import begin_night, run_stage

sys.modules["jobrec.stages.index"] = types.SimpleNamespace(run=lambda night, into: (print(flush=True), input()))
run_stage(begin_night(Path(sys.argv[1], "board"), Path(sys.argv[1], "out"), date(2026, 3, 3)), "index")
"""


@pytest.fixture
def run_as_stage(tmp_path, monkeypatch):
    night = gated_night(tmp_path)

    def run(work):
        monkeypatch.setitem(
            sys.modules, "jobrec.stages.validate", types.SimpleNamespace(run=lambda _, into: work(into))
        )
        return run_stage(night, "validate")

    run.night = night
    return run


def last_night(output):
    return status(output, 1e9)["last_night"]


def test_a_failed_stage_leaves_no_result_and_a_retry_clears_the_failure(run_as_stage):
    night = run_as_stage.night

    def fail(into):
        (into / "half.parquet").touch()
        raise ValueError("cannot parse user-07")

    with pytest.raises(ValueError, match="cannot parse"):
        run_as_stage(fail)
    assert not list(night.work.glob("validate*"))
    assert [last_night(night.output)[key] for key in ("state", "stage")] == ["failed", "validate"]
    assert "user-07" not in last_night(night.output)["message"]

    run_as_stage(lambda into: {"auc": float("nan")})
    assert night.facts("validate")["auc"] is None
    assert last_night(night.output)["state"] == "running"


@pytest.mark.skipif(not Path(FULL).exists(), reason="needs a device that is always full")
@pytest.mark.parametrize(
    "write",
    [
        lambda file: file.write_text("text"),
        lambda file: np.save(file, np.ones(10_000)),
        lambda file: parquet.write_table(pa.table({"x": [1]}), file),
        lambda file: duckdb.connect().sql("select 1").write_parquet(str(file), use_tmp_file=False),
    ],
)
def test_a_full_disk_gets_a_clear_message_whichever_library_meets_it(run_as_stage, write):
    def work(into):
        (into / "file.npy").symlink_to(FULL)
        write(into / "file.npy")

    with pytest.raises(UnavailableError, match=r"The disk of .* is full"):
        run_as_stage(work)
    assert "is full" in last_night(run_as_stage.night.output)["message"]


def test_status_tells_a_running_night_from_a_killed_one(tmp_path):
    output = publish(tmp_path)
    before = pointer(output)
    with subprocess.Popen(
        [sys.executable, "-c", SLOW_STAGE, tmp_path], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as run:
        run.stdout.readline()
        while_running = status(output, 1e9)
        run.kill()

    assert (while_running["ok"], while_running["last_night"]["state"]) == (True, "running")
    assert status(output, 1e9)["problems"] == [f"The night of {day(1)} was killed in index."]
    assert pointer(output) == before

    publish(tmp_path, day(-5))
    assert not status(output, 1e9)["ok"], "a backfill hid the failure"
    publish(tmp_path, day(1))
    assert status(output, 1e9)["ok"]
    assert not list(output.work.iterdir())


def test_a_date_in_the_future_is_refused(tmp_path):
    with pytest.raises(JobrecError, match="in the future"):
        begin_night(tmp_path, tmp_path / "out", DAY.replace(year=2200))


def test_an_output_that_is_a_file_is_refused(tmp_path):
    (tmp_path / "out").touch()

    with pytest.raises(JobrecError, match="cannot be the output folder"):
        begin_night(tmp_path, tmp_path / "out", DAY)


def test_a_night_that_dies_on_its_settings_shows_in_the_status(tmp_path):
    output = publish(tmp_path)
    (tmp_path / "board" / "jobrec.toml").write_text("top_kk = 3")
    with pytest.raises(JobrecError, match="top_k"):
        begin_night(tmp_path / "board", output.root, DAY)
    assert attempts(output)[-1].outcome()[:2] == ("failed", "extract")
