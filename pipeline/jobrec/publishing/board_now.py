"""Reads one table of the board as it stands at this moment, between two nights."""

import json
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from jobrec.board import problems
from jobrec.board.sources import Sources
from jobrec.board.tables import Kind, Table
from jobrec.database import Database
from jobrec.errors import JobrecError
from jobrec.layout import Output
from jobrec.ledger import Ledger
from jobrec.night import Night
from jobrec.publishing.current import Current
from jobrec.publishing.revision import Revision
from jobrec.settings import Settings, load_settings

KINDS = (Kind.JOB, Kind.PERSON, Kind.START, Kind.END)
"""Ids and times. Cleaning the texts would take most of the time."""


def find_board(output: Output, current: Current, board: Path | None) -> tuple[Path, Settings]:
    """By default the newest night's board. Without a jobrec.toml, it is read as that night read it."""
    run = Revision.read(output, current.history[max(current.history)]).run(output)
    board = board or Path(run["board"])
    settings = load_settings(board)
    if not (board / "jobrec.toml").exists():
        recorded = json.loads(run["settings"])
        settings = Settings.model_validate({name: recorded[name] for name in ("timezone", "input")})
    return board.resolve(), settings


def read_table(board: Path, settings: Settings, name: str, database: Database, folder: Path) -> None:
    """Show the table's usable rows as the view `board_rows`, with their times as `starts` and `ends`."""
    now = datetime.now(UTC).replace(tzinfo=None)
    night = Night(board, Output(folder), now.date(), settings, "now")
    night.work.mkdir(parents=True)
    table = Table.of(name, settings)
    table = replace(table, columns=tuple(column for column in table.columns if column.kind in KINDS))
    with night.database() as parsing:
        parsed = Sources(night, Ledger(night.output), night.output.parsed_files, parsing).parse(table)
    database.view("parsed", parsed.rows)
    database.query("extract/macros", cutoff=now)
    order = database.row("extract/date_order")
    if unclear := problems.unclear_dates(name, order):
        raise JobrecError(unclear)
    checked = database.connection.table_function("checked", ["parsed", not order["month_first"]])
    checked.filter("reason is null").create_view("board_rows")
