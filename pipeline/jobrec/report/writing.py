"""Writes a night's report. Nothing that goes wrong here touches the night."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from traceback import extract_tb

from jobrec import durable
from jobrec.night import Night
from jobrec.progress import log
from jobrec.publishing.current import require_current
from jobrec.publishing.outcomes import Outcome, outcome_of


def report_published(night: Night) -> None:
    """The caller holds the output's lock, so the night's work files stay."""
    with tolerated("The report"):
        # Earlier pages of this date tell of lists that are gone.
        for stopped in (False, True):
            night.output.report(night.date, stopped=stopped).unlink(missing_ok=True)
        current = require_current(night.output)
        if night.date in current.history:
            _write(night, night.output.report(night.date), Outcome("published"), current=current)


@contextmanager
def reporting_failure(night: Night, stage: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        with tolerated("The report"):
            # A failed validation leaves no facts, but its error has every result.
            results = getattr(error, "results", None)
            _write(night, night.output.report(night.date, stopped=True), outcome_of(error, stage), results=results)
        raise


@contextmanager
def tolerated(what: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        # The text of an unforeseen error can quote the board's rows.
        frame = extract_tb(error.__traceback__)[-1]
        cause = getattr(error, "strerror", None) or f"{type(error).__name__} at {frame.filename}:{frame.lineno}"
        log.warning("%s could not be made: %s", what, cause)


def _write(night: Night, file: Path, outcome: Outcome, **details: object) -> None:
    from jobrec.report.page import render

    page = render(night, outcome, **details)
    file.parent.mkdir(exist_ok=True)
    durable.write_text(file, page)
    log.info("Report: %s", file)
