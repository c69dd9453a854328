"""Stops the night when the extracted board is not fit to learn from."""

from pathlib import Path

from jobrec.errors import JobrecError
from jobrec.night import Facts, Night


def run(night: Night, into: Path) -> Facts:
    for table in ("events", "jobs"):
        if not night.facts("extract")["rows"][table]:
            raise JobrecError(f"The table {table} has no rows before {night.date}.")
    return {}
