"""What is served, how the last run ended, and whether anyone needs to act."""

import json
from datetime import UTC, datetime
from typing import Any

from jobrec.layout import Output
from jobrec.night import start_of_day
from jobrec.publishing.current import Current, read_current
from jobrec.publishing.outcomes import Attempt, attempts
from jobrec.publishing.revision import Revision
from jobrec.publishing.views import views_are_current

ENDED_BADLY = {"refused": "was refused", "failed": "failed", "killed": "was killed"}


def status(output: Output, max_age_hours: float) -> dict[str, Any]:
    current = read_current(output)
    served = _served(output, current) if current else None
    runs = attempts(output)
    problems = _problems_of_serving(output, current, served, max_age_hours) if current and served else []
    if not current:
        problems.append(f"No night is published in {output.root}.")

    # A backfill that ran later must not hide tonight's failure.
    watched = {*runs[-1:], *sorted(runs, key=lambda run: run.run_date)[-1:]}
    for night in (_night(run) for run in runs if run in watched):
        if night["state"] in ENDED_BADLY:
            where = f" in {night['stage']}" if night["stage"] else ""
            problems.append(f"The night of {night['run_date']} {ENDED_BADLY[night['state']]}{where}.")
    return {
        "ok": not problems,
        "served": served,
        "last_night": _night(runs[-1]) if runs else None,
        "problems": problems,
    }


def describe(report: dict[str, Any]) -> str:
    lines = []
    if served := report["served"]:
        lines.append(
            f"Serving {served['run_date']} ({served['age_hours']:,.1f} hours old): "
            f"{served['recommendations']:,} recommendations. Nights published: {served['nights']:,}."
        )
    if night := report["last_night"]:
        where = f" in {night['stage']}" if night["stage"] else ""
        lines.append(f"Last run: {night['run_date']}, started {night['started_at']}, {night['state']}{where}.")
        lines += [f"  {line}" for line in (night["message"] or "").splitlines()]
    return "\n".join([*lines, *(f"Problem: {problem}" for problem in report["problems"])])


def _served(output: Output, current: Current) -> dict[str, Any]:
    revision = Revision.read(output, current.served)
    run = revision.run(output)
    began = start_of_day(current.run_date, json.loads(run["settings"])["timezone"]).replace(tzinfo=UTC)
    return {
        "run_date": str(current.run_date),
        "revision": current.served,
        "age_hours": round((datetime.now(UTC) - began).total_seconds() / 3600, 1),
        "held": current.held,
        "overruled": run["overruled"],
        "recommendations": sum(file.rows or 0 for file in revision.files if file.table == "recommendations"),
        "nights": len(current.history),
    }


def _problems_of_serving(output: Output, current: Current, served: dict[str, Any], max_age_hours: float) -> list[str]:
    problems = []
    if served["age_hours"] > max_age_hours:
        problems.append(f"The served night is more than {max_age_hours:g} hours old.")
    if current.held:
        problems.append(f"A rollback holds {current.run_date}. `jobrec release` serves the newest night.")
    if not Revision.read(output, current.served).is_whole(output):
        problems.append("Files of the served night are missing or cut short. Run its date again, or roll back.")
    if not views_are_current(output):
        problems.append(f"The views of {output.database.name} are missing or out of date. Run `jobrec repair`.")
    return problems


def _night(attempt: Attempt) -> dict[str, Any]:
    started = datetime.fromtimestamp(attempt.started_at, UTC).isoformat(timespec="seconds")
    return {"run_date": str(attempt.run_date), "started_at": started, **attempt.outcome()._asdict()}
