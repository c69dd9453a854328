"""Chooses which events the rehearsal hides."""

from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple

from jobrec.database import Database
from jobrec.night import Night

MOST_WEEKS = 8
DEEPEST_LAST_JOB = 3
MOST_USERS = 20_000
ENOUGH_USERS = 10_000
# Hiding last jobs also breaks up the sessions that the transformer learns from.
LEAST_HISTORY_LEFT = {"weeks": 0.3, "last_jobs": 0.5}


class Fold(NamedTuple):
    """A view of the log with its last weeks hidden, or each user's last jobs. The default hides nothing."""

    weeks: int = 0
    depth: int = 0

    def until(self, night: Night) -> datetime:
        return night.cutoff - timedelta(weeks=self.weeks)


def show_fold(database: Database, until: datetime, depth: int = 0) -> None:
    """Make the views `known_events` and `wishes`, on which every signal's queries stand."""
    database.set(until=until, depth=depth)
    for name in ("known_events", "wishes"):
        database.query(f"history/{name}").create_view(name)


def plan_folds(database: Database, into: Path, sealed_at: datetime | None) -> list[Fold]:
    """Pick the folds, each of which hides all that the ones before it hide. Nothing before `sealed_at` is hidden.

    Past weeks are the truest rehearsal of a night, but they have no labels on a board whose users never return.
    """
    database.set(sealed_at=sealed_at or datetime.min)
    database.build("rehearsal/first_touches", into)
    database.build("rehearsal/last_jobs", into, deepest=DEEPEST_LAST_JOB, most_users=MOST_USERS)
    choices = database.query("rehearsal/choices", rehearsal_weeks=MOST_WEEKS).to_arrow_table().to_pylist()
    weeks, week_users = _until_enough(choices, "weeks")
    depths, depth_users = _until_enough(choices, "last_jobs")
    if week_users >= min(1000, depth_users / 3):
        return [Fold(weeks=step) for step in weeks]
    return [Fold(depth=step) for step in depths]


def _until_enough(choices: list[dict[str, Any]], kind: str) -> tuple[list[int], int]:
    steps, users = [], 0
    for choice in choices:
        usable = choice["kind"] == kind and choice["users"] and choice["history_left"] >= LEAST_HISTORY_LEFT[kind]
        if usable and users < ENOUGH_USERS:
            steps.append(choice["step"])
            users += choice["users"]
    return steps, users


def planned_folds(night: Night) -> list[Fold]:
    return [Fold(*fold) for fold in night.facts("index")["folds"]]
