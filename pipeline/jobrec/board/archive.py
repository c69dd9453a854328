"""Every job that the board's table has held, so that one that is deleted keeps its text and counts as closed.

Each night writes the archive anew, as a numbered folder that one rename puts in place. The caller holds the lock.
"""

import shutil
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import pyarrow as pa

from jobrec import durable
from jobrec.database import Database
from jobrec.night import Night
from jobrec.schemas import BOARD, TEXT

EMPTY = {
    "jobs": BOARD["jobs"].append(pa.field("listed", pa.bool_())).append(pa.field("last_seen", pa.date32())),
    "details": pa.schema({"job_id": TEXT, "requirement": pa.bool_(), "attribute": TEXT, "value": TEXT}),
}


def generation(archive: Path) -> int:
    """The number of the newest whole archive, or 0."""
    return max((int(folder.name) for folder in archive.glob("*") if folder.name.isdecimal()), default=0)


def draft_next(night: Night, database: Database, archive: Path, draft: Path) -> None:
    """Join the board's jobs with the archive's, as the views `known_jobs` and `known_details`."""
    draft.mkdir()
    newest = generation(archive)
    # A look ahead must not vouch for days that have not come.
    database.set(seen_on=min(night.date, datetime.now(ZoneInfo(night.settings.timezone)).date()))
    database.query("extract/listed_jobs").create_view("listed_jobs")
    for name, schema in EMPTY.items():
        former = archive / str(newest) / f"known_{name}.parquet"
        database.view(f"former_{name}", former if newest else schema.empty_table())
        database.build(f"extract/known_{name}", draft)


def commit(archive: Path, draft: Path) -> int:
    number = generation(archive) + 1
    # The archive may be on another disk than the work folder, where a move is a copy.
    near = Path(shutil.move(draft, durable.draft_of(archive / str(number))))
    for file in near.iterdir():
        durable.sync(file)
    durable.put_in_place(near, archive / str(number))
    for folder in archive.glob("[0-9]*"):
        if folder.name != str(number):
            shutil.rmtree(folder, ignore_errors=True)
    return number
