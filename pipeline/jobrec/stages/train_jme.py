"""Trains JME on the night's behaviours and wishes."""

from pathlib import Path

from jobrec.history.folds import show_fold
from jobrec.history.reading import read_history
from jobrec.night import Facts, Night
from jobrec.progress import log


def run(night: Night, into: Path) -> Facts:
    if "jme" not in night.settings.signals or not night.facts("preference_graph")["touches"]:
        log.info("JME is left out: it is not among the signals, or no user has touched a job")
        return {}
    from jobrec.jme.fitting import fit_jme

    with night.database("index", "preference_graph") as database:
        show_fold(database, night.cutoff)
        _, facts = fit_jme(database, read_history(database), night.settings.jme, into / "jme")
    return facts
