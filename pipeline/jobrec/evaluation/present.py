"""Reads the lists that a board serves today, with the reader of its tables."""

import re
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from jobrec.board import problems
from jobrec.board.sources import Sources
from jobrec.board.tables import Column, Kind, Table
from jobrec.errors import JobrecError
from jobrec.evaluation.following import Following
from jobrec.ledger import Ledger
from jobrec.night import Night
from jobrec.settings.input import TableSource

NEEDED = {"user_id": Kind.PERSON, "job_id": Kind.JOB}
OPTIONAL = {"rank": Kind.VALUE, "score": Kind.VALUE, "run_date": Kind.START}
FORM = "It needs the columns user_id, job_id, and rank or score; [input] in jobrec.toml sets encoding and date_format."


def read_present(night: Night, path: Path, following: Following) -> pa.Table:
    """The lists of the users who are scored, in the form of `scoring`."""
    if not path.exists():
        raise JobrecError(f"--present: there is no file or folder {path}.")
    try:
        lists = _read(night, path, following.answers)
    except JobrecError as error:
        # The reader's advice is about a table's own section of the settings, and these lists have none.
        cause = re.sub(r"\. [^.]*\[input\.lists.*", ".", str(error))
        raise JobrecError(f"--present {path}: {cause} {FORM}") from None
    if not len(lists):
        raise JobrecError(
            f"--present {path}: none of the {len(following.answers['user_id'].unique()):,} users who are scored has "
            f"a list for {night.date} or an earlier date. Check run_date, and that user_id is written as in events."
        )
    if not pc.any(pc.is_in(lists["job_id"], following.catalogue["job_id"])).as_py():
        raise JobrecError(
            f"--present {path}: none of its {len(lists['job_id'].unique()):,} jobs is open on {night.date}. "
            "Check that job_id is written as in jobs."
        )
    return lists


def _read(night: Night, path: Path, answers: pa.Table) -> pa.Table:
    reading = night.settings.input.model_copy(update={"events": TableSource(path=(str(path.resolve()),))})
    columns = (Column(name, kind, name in NEEDED, name, False) for name, kind in (NEEDED | OPTIONAL).items())
    table = Table("lists", reading.source("events", night.settings.timezone), tuple(columns))
    with night.database() as database:
        parsed = Sources(night, Ledger(night.output), night.output.parsed_files, database).parse(table)
        database.view("parsed", parsed.rows)
        order = database.row("extract/date_order")
        if unclear := problems.unclear_dates("lists", order):
            raise JobrecError(unclear)
        database.query("extract/macros")
        database.connection.table_function("checked", ["parsed", not order["month_first"]]).create_view("checked_lists")
        database.query("evaluation/present_rows").create_view("present_rows")
        # A row that is set aside would move the jobs below it up, so none is.
        if faults := database.query("evaluation/present_faults").to_arrow_table().to_pylist():
            found = (f"{each['reason']}: {each['rows']:,}, first at {problems.place(each)}" for each in faults)
            raise JobrecError(f"some rows cannot be used ({'; '.join(found)}).")
        database.view("answers", answers)
        return database.query("evaluation/present_lists").to_arrow_table()
