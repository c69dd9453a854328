"""Reads what users did in the days after a night."""

import shutil
from dataclasses import replace
from datetime import datetime, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

import pyarrow as pa
import pyarrow.compute as pc

from jobrec.board.extraction import extract_board
from jobrec.board.problems import log_too_old
from jobrec.errors import JobrecError
from jobrec.night import Facts, Night

MOST_USERS = 20_000
GROUPS = {
    "all": pc.scalar(True),
    "applications": pc.field("applied"),
    "returning users": ~pc.field("new_user"),
    "new users": pc.field("new_user"),
    "new jobs": pc.field("new_job"),
}
"""Each keeps some of the answers."""


class Following(NamedTuple):
    """The tables are in the forms of `scoring`."""

    answers: pa.Table
    next_views: pa.Table
    catalogue: pa.Table
    counts: dict[str, int]
    incomplete: str | None


def read_following(night: Night, days: int) -> Following:
    """Needs the night's extract."""
    # A day more, because the clocks may change.
    settings = night.settings.model_copy(update={"history_days": days + 1})
    later = replace(night, date=night.date + timedelta(days=days), settings=settings, run="following")
    incomplete = _extract(night, later)
    with night.database("extract") as database:
        database.view("following_events", later.work / "following_events.parquet")
        database.query("evaluation/earlier_touches").create_view("earlier_touches")
        database.build("evaluation/catalogue", later.work)
        database.build("evaluation/later_touches", later.work)
        counts = database.row("evaluation/counts")
        if not counts["findable"]:
            raise JobrecError(
                f"Nothing in the {days} days from {night.date} could have been on a list: users touched "
                f"{counts['not_open']:,} jobs that were not open at its start, and {counts['seen']:,} that they had "
                "touched before. Choose an earlier --date or more --days."
            )
        answers, next_views = (
            database.query(f"evaluation/{name}", most_users=MOST_USERS).to_arrow_table()
            for name in ("answers", "next_views")
        )
        return Following(
            answers, next_views, database.connection.view("catalogue").to_arrow_table(), counts, incomplete
        )


def _extract(night: Night, later: Night) -> str | None:
    """Write `following_events`, and say in what way the days are incomplete, if they are."""
    days, scratch = (later.date - night.date).days, later.work / "scratch"
    shutil.rmtree(later.work, ignore_errors=True)
    scratch.mkdir(parents=True)
    extraction = extract_board(later, later.work, scratch, night.output)
    with later.database() as database:
        database.view("events", later.work / "events.parquet")
        span = database.row("evaluation/span", since=night.cutoff)
        if set(extraction.problems) - {log_too_old(extraction.facts, later)}:
            raise JobrecError("\n".join([f"The days from {night.date} on cannot be read.", *extraction.problems]))
        if not span["last_event"]:
            raise JobrecError(
                f"The table events has no row in the {days} days from {night.date}, so there is nothing to score the "
                f"lists on. The last event before them is at {extraction.facts['last_event']} UTC. "
                f"Choose a --date at least {days} days before the log ends."
            )
        database.query("evaluation/later_users").create_view("user_index")
        database.query("evaluation/later_jobs").create_view("job_index")
        database.build("sessions/sessions", scratch)
        database.query("index/crawlers").create_view("crawlers")
        database.build("evaluation/following_events", later.work)
    gap = _gap(later, days, span, log_goes_on=bool(extraction.facts["read"]["events"]["later"]))
    return gap and f"The {days} days from {night.date} are incomplete: {gap}."


def _gap(later: Night, days: int, span: Facts, log_goes_on: bool) -> str | None:
    if later.date > datetime.now(ZoneInfo(later.settings.timezone)).date():
        return f"they are not over, and the log ends on {span['last_event']:%Y-%m-%d at %H:%M}"
    # A silence that is longer than any before it means that the export stops there.
    if span["ends_in_silence"] and not log_goes_on:
        return f"the log ends on {span['last_event']:%Y-%m-%d at %H:%M}"
    if span["days_with_events"] < days:
        return f"only {span['days_with_events']} of them have events"
    return None
