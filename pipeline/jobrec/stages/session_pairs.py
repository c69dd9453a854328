"""Finds the pairs of jobs that were viewed in one session."""

from pathlib import Path

from jobrec.history.folds import show_fold
from jobrec.history.tables import build_session_pairs
from jobrec.night import Facts, Night


def run(night: Night, into: Path) -> Facts:
    with night.database("index") as database:
        show_fold(database, night.cutoff)
        return build_session_pairs(database, into)
