"""Makes the tables of `schemas.BOARD` from a board's parsed rows, as they stood at the start of the run date."""

from dataclasses import dataclass, field
from pathlib import Path

from jobrec.board import archive, problems
from jobrec.board.parser import IGNORED, LONGEST_DESCRIPTION
from jobrec.board.sources import Parsed, Sources
from jobrec.board.tables import COLUMNS, Table
from jobrec.database import Database
from jobrec.layout import Output
from jobrec.ledger import Ledger
from jobrec.night import Facts, Night

MOST_EVENTS_PER_USER = 100_000


@dataclass
class Extraction:
    facts: Facts = field(default_factory=lambda: {"read": {}, "rejected": {}, "rows": {}})
    tallies: dict[str, problems.Tally] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    """Why the night must not go on."""
    newly_linked: set[str] = field(default_factory=set)

    def note(self, *problems: str | None) -> None:
        self.problems += filter(None, problems)


def extract_board(night: Night, into: Path, scratch: Path, stored: Output) -> Extraction:
    """`stored` gives the ledger and the archive, and is only read. The next archive is left in `scratch/archive`."""
    extraction = Extraction()
    with night.database() as database:
        sources = Sources(night, Ledger(stored), night.output.parsed_files, database)
        parsed = {name: sources.parse(Table.of(name, night.settings)) for name in COLUMNS}
        extraction.newly_linked = sources.erasure.newly_linked
    with night.database() as database:
        database.connection.execute("set preserve_insertion_order = false")
        database.set(history_days=night.settings.history_days, most_events=MOST_EVENTS_PER_USER)
        database.query("extract/macros")
        for name, table in parsed.items():
            _check(name, table, night, database, extraction)
        database.build("extract/rejected", into)
        rows = extraction.facts["rows"]

        database.build("extract/accounts", scratch)
        database.query("extract/log").create_view("log")
        database.build("extract/overactive_users", scratch)
        for name in ("identities", "events", "preferences", "old_touches", "user_attributes", "blocked_companies"):
            rows[name] = database.build(f"extract/{name}", into)

        archive.draft_next(night, database, stored.archive, scratch / "archive")
        database.build("extract/touched_archive", scratch)
        database.query("extract/job_rows").create_view("job_rows")
        database.build("extract/repeated_jobs", scratch)
        for name in ("jobs", "job_attributes", "job_requirements"):
            rows[name] = database.build(f"extract/{name}", into)

        extraction.facts |= _summary(database)
        if not extraction.problems:
            match = database.row("extract/id_match")
            extraction.note(problems.log_too_old(extraction.facts, night), problems.ids_differ(match))
    return extraction


def _check(name: str, parsed: Parsed, night: Night, database: Database, extraction: Extraction) -> None:
    """Show a table as the view `checked_<name>`, and count what became of its rows."""
    database.view(f"parsed_{name}", parsed.rows)
    database.connection.view(f"parsed_{name}").create_view("parsed")
    order = database.row("extract/date_order")
    checked = database.connection.table_function("checked", [f"parsed_{name}", not order["month_first"]])
    checked.create_view(f"checked_{name}")
    checked.create_view("checked_rows")
    tally = extraction.tallies[name] = database.query("extract/tally").to_arrow_table().to_pylist()
    extraction.note(
        problems.unclear_dates(name, order)
        or problems.too_many_rejected(name, tally, night.settings.input.max_rejected_share)
        or problems.nothing_usable(name, tally, night)
    )
    if not parsed.files:
        return
    rejected: dict[str, int] = {}
    for group in tally:
        if group["rejected"]:
            rejected[group["reason"]] = rejected.get(group["reason"], 0) + group["rows"]
    if rejected:
        extraction.facts["rejected"][name] = rejected
    kept = [group for group in tally if not group["rejected"]]
    extraction.facts["read"][name] = {
        "files": parsed.files,
        "unchanged_files": parsed.unchanged_files,
        "rows": sum(group["rows"] for group in tally),
        "later": sum(group["rows"] for group in kept if group["later"]),
        "ignored": sum(group["rows"] for group in kept if group["reason"] == IGNORED and not group["later"]),
        "rejected": sum(rejected.values()),
    }


def _summary(database: Database) -> Facts:
    facts = database.row("extract/summary", longest_description=LONGEST_DESCRIPTION)
    facts["events_by_type"] = {entry["key"]: entry["value"] for entry in facts["events_by_type"] or []}
    facts["last_event"] = facts["last_event"] or database.row("extract/last_logged")["last_logged"]
    return facts
