"""Extracts a board into a temporary folder, and tells what was found."""

import shutil
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from zoneinfo import ZoneInfo

from jobrec.board.estimate import estimate
from jobrec.board.extraction import Extraction, extract_board
from jobrec.board.problems import place
from jobrec.database import Database
from jobrec.errors import JobrecError
from jobrec.layout import Output
from jobrec.night import Facts, Night
from jobrec.settings import Settings
from jobrec.topk.threads import count_cores


def check_board(
    board: Path, settings: Settings, run_date: date | None, output: Path | None, rejected_file: Path | None
) -> tuple[list[str], list[str]]:
    """The lines of the summary, and the problems that would stop the night. `output` is only read."""
    with TemporaryDirectory(prefix="jobrec-check-") as temporary:
        today = datetime.now(ZoneInfo(settings.timezone)).date()
        night = Night(board.resolve(), Output(Path(temporary)), run_date or today, settings, "check")
        stored = Output(output.resolve()) if output else night.output
        extraction, lines = _extract(night, stored), []
        last = extraction.facts["last_event"]
        if not run_date and last and not extraction.facts["rows"]["events"]:
            night = replace(night, date=_local(last, settings).date() + timedelta(days=1))
            extraction = _extract(night, stored)
            lines.append("The log is too old for a night today, so this checks the day after it ends.")
        if rejected_file:
            try:
                shutil.copyfile(night.work / "rejected.parquet", rejected_file)
            except OSError as error:
                raise JobrecError(f"Cannot write {rejected_file}: {error.strerror}.") from None
        with night.database() as database:
            for file in night.work.glob("*.parquet"):
                database.view(file.stem, file)
            facts = extraction.facts | database.row("check/sizes")
            lines += [
                f"The board at the start of {night.date} ({settings.timezone})",
                *_tables(facts),
                *_contents(facts, settings, database),
                *_rejections(extraction, database),
                *_signals(facts, settings),
                *([] if extraction.problems else _estimate(facts, settings)),
            ]
    return lines, extraction.problems


def _extract(night: Night, stored: Output) -> Extraction:
    (night.work / "scratch").mkdir(parents=True)
    return extract_board(night, night.work, night.work / "scratch", stored)


def _local(time: datetime, settings: Settings) -> datetime:
    return time.replace(tzinfo=ZoneInfo("UTC")).astimezone(ZoneInfo(settings.timezone))


def _tables(facts: Facts) -> Iterator[str]:
    counts = ("files", "rows", "later", "ignored", "rejected")
    yield f"\n{'table':18}" + "".join(f"{name:>12}" for name in (*counts, "extracted"))
    for table, read in facts["read"].items():
        yield f"{table:18}" + "".join(f"{count:12,}" for count in (*map(read.get, counts), facts["rows"][table]))


def _contents(facts: Facts, settings: Settings, database: Database) -> Iterator[str]:
    yield ""
    if facts["first_event"]:
        first, last = (_local(facts[end], settings) for end in ("first_event", "last_event"))
        yield f"Events: from {first:%Y-%m-%d %H:%M} to {last:%Y-%m-%d %H:%M}"
        yield "  " + ", ".join(f"{count:,} {name}" for name, count in facts["events_by_type"].items())
    yield f"Users: {facts['users']:,}, of whom {facts['users_with_wishes']:,} have wishes"
    yield (
        f"Jobs: {facts['rows']['jobs']:,}, of which {facts['open_jobs']:,} are open, {facts['jobs_with_text']:,} "
        f"have text and {facts['jobs_with_attributes']:,} have attributes"
    )
    notes = {
        "events_of_unknown_jobs": "Events on jobs that are not in the jobs table, and count as closed",
        "jobs_from_archive": "Jobs from the archive",
        "repeated_job_rows": "Further rows of a job id that has one already",
        "shortened_descriptions": "Descriptions cut at the limit",
        "events_over_user_limit": "Events beyond the limit for one user",
        "merged_identities": "Anonymous ids joined to an account",
    }
    yield from (f"{text}: {facts[name]:,}" for name, text in notes.items() if facts[name])
    if empty := [name for (name,) in database.query("check/empty_columns").fetchall()]:
        yield f"Columns without a value: {', '.join(empty)}"


def _rejections(extraction: Extraction, database: Database) -> Iterator[str]:
    groups = [(table, group) for table, tally in extraction.tallies.items() for group in tally if group["rejected"]]
    if groups:
        yield "\nRejected (--rejected FILE saves the rows as Parquet)"
    for table, group in groups:
        yield f"  {table}: {group['rows']:,} {group['reason']}, first at {place(group)}"
    if names := database.query("check/unknown_events").fetchall():
        yield "  Unknown event names: " + ", ".join(f"{name!r} ({rows:,})" for name, rows in names)


def _signals(facts: Facts, settings: Settings) -> Iterator[str]:
    events = facts["rows"]["events"] - facts["events_by_type"].get("dismiss", 0)
    needs = {
        "jme": (events, "events"),
        "sbert": (facts["jobs_with_text"], "jobs with text"),
        "covisits": (facts["users_with_two_jobs"], "users who touched two jobs or more"),
        "words": (max(facts["jobs_with_text"], facts["jobs_with_attributes"]), "jobs with text or attributes"),
        "trend": (facts["events_of_last_week"], "events in the last week"),
    }
    yield "\nSignals"
    for name, (count, what) in needs.items():
        state = "off" if name not in settings.signals else "has data" if count else "no data"
        yield f"  {name:10}{state:10}{count:,} {what}"


def _estimate(facts: Facts, settings: Settings) -> Iterator[str]:
    cost = estimate(
        events=facts["rows"]["events"],
        jobs=facts["rows"]["jobs"],
        open_jobs=facts["open_jobs"],
        texts=facts["jobs_with_text"] if "sbert" in settings.signals else 0,
        users=min(facts["users"], settings.max_users),
    )
    cores = count_cores()
    minutes = max(1, cost.core_seconds / cores / 60)
    time = f"{minutes:,.0f} min" if minutes < 120 else f"{minutes / 60:,.0f} hours"
    yield (
        f"\nRough estimate of a first night on {cores} cores: {time}, {cost.memory_mib / 1024:,.1f} GiB of memory "
        f"(memory_gib is {settings.memory_gib:g}) and {cost.disk_mib / 1024:,.1f} GiB of disk. "
        "Later nights encode only new text."
    )
