"""Builds JME's two graphs: what users did to jobs, and the wishes and attributes that join them."""

from pathlib import Path

from jobrec.history.folds import show_fold
from jobrec.history.tables import build_graphs
from jobrec.night import Facts, Night


def run(night: Night, into: Path) -> Facts:
    with night.database("index") as database:
        show_fold(database, night.cutoff)
        return build_graphs(database, into)
