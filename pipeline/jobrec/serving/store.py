"""Makes PostgreSQL hold the served night.

The store has two sides. One transaction fills the idle side and points the views at it, so every snapshot sees a whole
night. Renaming a new table into place would not do: to a snapshot from before, that table is empty.
"""

import time
from datetime import date
from typing import NamedTuple

from adbc_driver_postgresql import dbapi

from jobrec.database import query_text
from jobrec.errors import JobrecError
from jobrec.layout import Output
from jobrec.progress import log, track
from jobrec.publishing.current import require_current
from jobrec.publishing.revision import Revision, date_of
from jobrec.schemas import LISTS
from jobrec.serving.connection import ask, run, store_cursor
from jobrec.serving.packing import packed_lists
from jobrec.serving.served import read_served

PAUSE_SECONDS = 0.2
PATIENCE_SECONDS = 20.0
"""How long old readers may keep the idle side from being truncated."""
LOCK_TIMEOUT = "55P03"


class Loaded(NamedTuple):
    run_date: date
    revision: str
    changed: bool


def load(output: Output) -> Loaded:
    require_current(output)
    with store_cursor() as cursor:
        _wait_for_turn(cursor)
        if not ask(cursor, "exists")["found"]:
            run(cursor, "create")
        before = ask(cursor, "state")["revision"]
        # current.json is read in turn, or a loader that had waited could bring an older night back.
        revision = read_served(output, lambda revision: _hold(cursor, output, revision))
    return Loaded(date_of(revision), revision, revision != before)


def _wait_for_turn(cursor: dbapi.Cursor) -> None:
    if not ask(cursor, "take_turn")["taken"]:
        log.info("Waiting for another load to finish")
        while not ask(cursor, "take_turn")["taken"]:
            time.sleep(PAUSE_SECONDS)


def _hold(cursor: dbapi.Cursor, output: Output, revision: Revision) -> str:
    _empty_idle_side(cursor)
    state = ask(cursor, "state")
    if state["revision"] != revision.name:
        _fill_and_switch(cursor, output, revision, state["idle_side"])
        _empty_idle_side(cursor)
    return revision.name


def _fill_and_switch(cursor: dbapi.Cursor, output: Output, revision: Revision, side: int) -> None:
    cursor.executescript("begin")
    try:
        for file in track([file for file in revision.files if file.table in LISTS], "loading files"):
            with (output.revisions / revision.name / file.path).open("rb") as content:
                cursor.adbc_ingest("lists", packed_lists(content, file, side), "append", db_schema_name="jobrec_store")
    except (JobrecError, FileNotFoundError):
        cursor.executescript("rollback")
        raise
    run(cursor, "analyze")
    cursor.executemany(query_text("store/switch"), [(date_of(revision.name), revision.name)])
    cursor.executescript("commit")


def _empty_idle_side(cursor: dbapi.Cursor) -> None:
    """It may hold someone who has been erased since."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while ask(cursor, "state")["idle_side_used"] and not _truncated(cursor):
        if time.monotonic() > deadline:
            log.warning("A long transaction is open in the store. Old lists are deleted; a later load frees their room")
            run(cursor, "delete_idle")
            return
        time.sleep(PAUSE_SECONDS)


def _truncated(cursor: dbapi.Cursor) -> bool:
    if ask(cursor, "old_readers")["found"]:
        return False
    try:
        run(cursor, "truncate_idle")
    except dbapi.Error as error:
        if error.sqlstate != LOCK_TIMEOUT:
            raise
        return False
    return True
