"""Compares a night that would be served with the last good one."""

import json
import re
from collections.abc import Mapping
from datetime import date
from math import hypot, sqrt
from typing import Any

from jobrec.night import Night
from jobrec.publishing.current import read_current
from jobrec.publishing.revision import Revision

DEVIATIONS = 3
# An event type that has this many events a week is not gone by chance.
USUAL_WEEK = 50
COUNTS = re.compile(r"[\d,]+")


def baseline(night: Night, since: date | None) -> tuple[date, dict[str, Any]] | None:
    """The served night's row of `runs`, or the last before it that was not let through just once."""
    current = read_current(night.output)
    if current is None or night.date < current.run_date:
        return None
    for day in sorted(current.history, reverse=True):
        if (since or date.min) <= day <= current.run_date:
            run = Revision.read(night.output, current.history[day]).run(night.output)
            if run["overruled"] != "once":
                return day, run
    return None


def not_yet_accepted(night: Night, since: date | None, doubts: list[str]) -> list[str]:
    """Leave out the doubts that the night of the new normal had too, whatever their counts."""
    current = read_current(night.output)
    if current is None or since is None or since == night.date or since not in current.history:
        return doubts
    accepted = Revision.read(night.output, current.history[since]).run(night.output)["overruled_findings"] or []
    kinds = {COUNTS.sub("", text) for text in accepted}
    return [text for text in doubts if COUNTS.sub("", text) not in kinds]


def findings(night: Night, day: date, last: Mapping[str, Any], week_by_type: Mapping[str, int]) -> list[str]:
    """`week_by_type` has every event type of the log."""
    settings, last_settings = night.settings, json.loads(last["settings"])
    least = 1 - settings.gate.max_drop
    counted = {"open_jobs": "open jobs"}
    if settings.history_days >= last_settings["history_days"]:
        counted["users"] = "users"
    found, index = [], night.facts("index")
    for fact, noun in counted.items():
        now, before = index.get(fact), last[fact]
        if now is not None and before and now < least * before and before - now > DEVIATIONS * sqrt(before):
            found.append(f"There are {now:,} {noun}, against {before:,} on {day}.")

    closed_before, closed_now = (last["jobs"] or 0) - (last["open_jobs"] or 0), index["jobs"] - index["open_jobs"]
    reopened = min(closed_before - closed_now, index["open_jobs"] - (last["open_jobs"] or 0))
    if reopened > max(closed_before / 2, DEVIATIONS * sqrt(index["open_jobs"])):
        found.append(f"About {reopened:,} jobs that were closed on {day} are open again. Check closed_at.")

    rehearsal = night.facts("rehearse")
    now, before = rehearsal.get("ndcg"), last["ndcg"]
    alike = rehearsal.get("kind") == last["rehearsal"] and set(settings.signals) == set(last_settings["signals"])
    if alike and now is not None and before is not None:
        error = hypot(rehearsal.get("ndcg_error") or 0, last["ndcg_error"] or 0)
        if now < least * before and before - now > DEVIATIONS * error:
            found.append(f"The rehearsal's nDCG is {now:.4f}, against {before:.4f} on {day}.")

    # A type that is gone from the whole export leaves no trace in the log itself.
    for name, events in json.loads(last["facts"])["gate"].get("week_by_type", {}).items():
        if settings.gate.min_volume and events >= USUAL_WEEK and name not in week_by_type:
            found.append(f"The event type {name} has vanished: it had {events:,} events in the week before {day}.")
    return found
