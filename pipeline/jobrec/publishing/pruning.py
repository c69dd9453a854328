"""Frees the disk. The caller holds the output's lock."""

import shutil
import time
from contextlib import suppress
from dataclasses import replace
from datetime import date, timedelta

from jobrec.layout import Output
from jobrec.publishing.contents import PARTS
from jobrec.publishing.current import Current
from jobrec.publishing.outcomes import DAY, Attempt, attempts
from jobrec.publishing.revision import Revision, date_of, redraft, scratch
from jobrec.settings.publishing import KeepSettings

GRACE_SECONDS = 3600
"""How long a replaced revision stays for those who are still reading it."""
OUTCOME_DAYS = 30


def within_retention(output: Output, current: Current, keep: KeepSettings) -> Current:
    """Leave out the nights that have expired, and the models of all but the newest."""
    days = sorted(current.history, reverse=True)
    if keep.published_days:
        recent = {day for day in days if days[0] - day < timedelta(keep.published_days)} | {current.run_date}
        current = replace(current, history={day: name for day, name in current.history.items() if day in recent})
    models = [part.name for part in PARTS.values() if part.model]
    for day in current.history.keys() - {current.run_date, *days[: keep.models]}:
        name = current.history[day]
        if any((output.revisions / name / model).exists() for model in models):
            with redraft(output, Revision.read(output, name)) as draft:
                for model in models:
                    draft.drop(model)
                current = current.with_successor(name, draft.install().name)
    return current


def replaced_revisions(output: Output, current: Current | None) -> list[str]:
    """Those that current.json no longer names, or that a killed process never got to name."""
    present = {folder.name for folder in output.revisions.glob("????-??-??_*")}
    return sorted(present - (current.revisions if current else set()))


def remove_revision(output: Output, name: str) -> None:
    with scratch(output) as folder:
        (output.revisions / name).rename(folder / name)


def prune_revisions(output: Output, current: Current) -> None:
    for name in replaced_revisions(output, current):
        if time.time() - (output.revisions / name).stat().st_mtime > GRACE_SECONDS:
            remove_revision(output, name)


def prune_reports(output: Output, current: Current) -> None:
    """A published night's page goes with the night. A stopped night's stays as long as its outcome."""
    for file in output.reports.glob("????-??-??.*"):
        with suppress(OSError, ValueError):  # A report never stops a night.
            day = date_of(file.name)
            expired = time.time() - file.stat().st_mtime > OUTCOME_DAYS * DAY
            if day not in current.history if file == output.report(day) else expired:
                file.unlink()


def prune_work(output: Output, keep: KeepSettings, superseded: date | None = None) -> None:
    """Remove the work of runs that have ended, unless a retry may still need it. None will for `superseded`."""
    for folder in output.work.glob("????-??-??_*"):
        attempt = Attempt(output, folder.name)
        state = attempt.outcome().state
        waits = keep.work if state == "published" else attempt.run_date != superseded
        if state == "running" or (
            waits and attempt.idle_seconds < keep.work_days * DAY and not attempt.erasure.exists()
        ):
            continue
        if attempt.erasure.exists():
            prune_parsed_files(output)
        with scratch(output) as trash:
            shutil.move(folder, trash)
    for attempt in attempts(output)[:-1]:
        if attempt.idle_seconds > OUTCOME_DAYS * DAY and not attempt.work.exists():
            shutil.rmtree(attempt.folder)


def prune_parsed_files(output: Output) -> None:
    """Not under a running extract: it either knows of the erasure, or its own end brings it here."""
    if not any(attempt.is_running("extract") for attempt in attempts(output)):
        shutil.rmtree(output.parsed_files, ignore_errors=True)
