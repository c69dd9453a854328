"""Runs jobrec's suites, and the board's own, on all that was extracted."""

from datetime import timedelta
from pathlib import Path

from jobrec.night import Facts, Night
from jobrec.resources import EXPECTATIONS
from jobrec.schemas import BOARD
from jobrec.validation import run_suites


def run(night: Night, into: Path) -> Facts:
    night.facts("extract")
    tables = {name: night.folder("extract") / f"{name}.parquet" for name in BOARD}
    parameters = {"cutoff": night.cutoff, "window_start": night.cutoff - timedelta(days=night.settings.history_days)}
    with night.database() as database:
        results = run_suites([EXPECTATIONS, night.board / "expectations"], tables, parameters, database)
    return {"results": results, "warnings": sum(not result["success"] for result in results)}
