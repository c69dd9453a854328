"""Serves a published night less the jobs that have closed since: rollback, release and refresh."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import NamedTuple

from jobrec.errors import JobrecError
from jobrec.layout import Output
from jobrec.publishing.closings import find_closed_jobs
from jobrec.publishing.current import Current, commit, locked, require_current
from jobrec.publishing.disk import explaining_full_disk
from jobrec.publishing.revision import Revision, redraft
from jobrec.publishing.trimming import trimmer
from jobrec.publishing.upkeep import follow_commit


class Served(NamedTuple):
    run_date: date
    closed_jobs: int

    def __str__(self) -> str:
        return f"Serving {self.run_date}. Jobs left out because they have closed since: {self.closed_jobs:,}."


def rollback(output: Output, to: date | None, board: Path | None = None) -> Served:
    """`to` defaults to the night before the served one."""

    def choose(current: Current) -> tuple[date, bool]:
        day = to or max((day for day in current.history if day < current.run_date), default=None)
        if day is None:
            raise JobrecError(f"No night before {current.run_date} is published in {output.root}.")
        if day not in current.history:
            latest = ", ".join(map(str, sorted(current.history)[-7:]))
            raise JobrecError(f"{day} is not published in {output.root}. The latest nights are {latest}.")
        return day, True

    return _serve(output, board, choose, needs_board=False)


def release(output: Output, board: Path | None = None) -> Served:
    return _serve(output, board, lambda current: (max(current.history), False), needs_board=False)


def refresh(output: Output, board: Path | None = None) -> Served:
    return _serve(output, board, lambda current: (current.run_date, current.held), needs_board=True)


def _serve(
    output: Output, board: Path | None, choose: Callable[[Current], tuple[date, bool]], *, needs_board: bool
) -> Served:
    """Always starts from the night as it was published, so a job that is open again comes back."""
    with explaining_full_disk(output), locked(output), trimmer(output) as trim:
        before = require_current(output)
        day, held = choose(before)
        night = Revision.read(output, before.history[day])
        count = find_closed_jobs(output, before, night, board, trim, needs_board=needs_board)
        closed = trim.folder / "closed_jobs.parquet"
        with redraft(output, night) as draft:
            draft.trimmed = True
            draft.add("closed_jobs", closed.name, closed)
            served = Revision.read(output, before.served)
            unchanged = draft.files[closed.name] in served.files if served.trimmed else not count
            if unchanged and served.origin == night.origin:
                name = served.name
            else:
                trim.erase_from(draft)
                trim.close_in(draft, closed)
                name = draft.install().name
        after = replace(before, served=name, held=held)
        if after != before:
            commit(output, before, after)
        follow_commit(output, after)
    return Served(day, count)
