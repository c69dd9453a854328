"""The links between ids, gathered over all nights, so that an erasure finds a link that the board has dropped."""

from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa

from jobrec import durable
from jobrec.database import Database
from jobrec.layout import Output
from jobrec.publishing.revision import scratch
from jobrec.schemas import BOARD


def remember_identities(output: Output, database: Database, *files: Path) -> None:
    """Add the links of these files, and drop those of erased ids. The database knows `is_erased`."""
    _show_links(output, database, files)
    with scratch(output) as folder:
        if database.build("publish/identities", folder):
            durable.put_in_place(folder / "identities.parquet", output.identities)
        else:
            output.identities.unlink(missing_ok=True)


def with_linked_ids(output: Output, database: Database, ids: Sequence[str], on_board: Sequence[Path]) -> list[str]:
    """Also looks at the nights that are not published yet."""
    _show_links(output, database, [*on_board, *output.work.glob("*/extract/identities.parquet")])
    database.view("asked", pa.table({"id": pa.array(ids, pa.string())}))
    return database.query("publish/linked_ids").to_arrow_table()["id"].to_pylist()


def _show_links(output: Output, database: Database, files: Sequence[Path]) -> None:
    present = [file for file in (output.identities, *files) if file.exists()]
    database.view("links", present or BOARD["identities"].empty_table())
