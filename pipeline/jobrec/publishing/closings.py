"""Finds the jobs of a published night that have closed since."""

from pathlib import Path

import pyarrow as pa

from jobrec.database import Database
from jobrec.errors import JobrecError
from jobrec.layout import Output
from jobrec.progress import log
from jobrec.publishing.board_now import find_board, read_table
from jobrec.publishing.current import Current
from jobrec.publishing.revision import Revision
from jobrec.publishing.trimming import Trimmer


def find_closed_jobs(
    output: Output, current: Current, night: Revision, board: Path | None, trim: Trimmer, *, needs_board: bool
) -> int:
    """Write `closed_jobs.parquet` in the trimmer's folder, and count its rows."""
    database = trim.database
    newest = Revision.read(output, current.history[max(current.history)])
    database.view("newest_jobs", newest.paths(output, "jobs"))
    try:
        _ask_board(output, current, board, database, trim.folder)
    except JobrecError as error:
        if needs_board:
            raise
        # A broken board is a common reason for a rollback, so it must not prevent one.
        log.warning("%s\nGoing by the jobs of %s instead.", error, max(current.history))
        known = Revision.read(output, current.served).paths(output, "closed_jobs")
        database.view("known_closed", known or pa.table({"job_id": pa.array([], pa.string())}))
        database.query("publish/open_last_night").create_view("open_now")
    database.view("night_jobs", night.paths(output, "jobs"))
    return database.build("publish/closed_jobs", trim.folder)


def _ask_board(output: Output, current: Current, board: Path | None, database: Database, folder: Path) -> None:
    board, settings = find_board(output, current, board)
    read_table(board, settings, "jobs", database, folder)
    counts = database.row("publish/vanished_jobs")
    if counts["vanished"] > settings.gate.max_drop * counts["open_jobs"]:
        raise JobrecError(
            f"The table jobs lacks {counts['vanished']:,} of the {counts['open_jobs']:,} jobs that were open last "
            "night, which is over gate.max_drop. Check that its export has finished."
        )
    database.query("publish/open_on_board").create_view("open_now")
