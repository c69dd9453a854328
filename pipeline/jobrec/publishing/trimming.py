"""Takes erased users and closed jobs out of a draft. What a file loses follows from its columns alone."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
from pyarrow import parquet

from jobrec.database import Database
from jobrec.layout import Output
from jobrec.ledger import Ledger
from jobrec.publishing.revision import Draft, scratch

USER_COLUMNS = ("user_id", "anonymous_id")
JOB_COLUMNS = ("job_id", "similar_job_id")
RAW_ROW_COLUMN = "content"
"""A rejected row as the board wrote it, where an id can stand anywhere."""


class Trimmer:
    def __init__(self, database: Database, folder: Path, ledger: Ledger) -> None:
        self.database = database
        self._folder = folder
        self._anyone_erased = bool(ledger.digests())
        ledger.attach(database)

    def without_erased(self, file: Path) -> Path | None:
        """A clean copy, or None if the file is clean."""
        if not self._anyone_erased or file.suffix != ".parquet":
            return None
        columns = parquet.read_schema(file).names
        id_columns = [name for name in USER_COLUMNS if name in columns]
        if not id_columns:
            return None
        self.database.view("source", file)
        if RAW_ROW_COLUMN in columns:
            clean = self._write("publish/raw_rows_without_erased", file)
            return clean if parquet.read_metadata(clean).num_rows < self.database.count("source") else None
        erased = self.database.query("publish/erased_ids", id_columns=id_columns).to_arrow_table()
        if not len(erased):
            return None
        self.database.set(erased_ids=erased["id"].to_pylist())
        return self._write("publish/rows_without_erased", file)

    def without_closed(self, file: Path) -> Path | None:
        """A copy of a file of lists with the ranks closed up, or None if it has no job of the view `closed_jobs`."""
        columns = parquet.read_schema(file).names if file.suffix == ".parquet" else []
        if "rank" not in columns:
            return None
        self.database.view("source", file)
        self.database.set(
            job_columns=[name for name in JOB_COLUMNS if name in columns],
            list_columns=columns[: columns.index("rank")] or ["only_list"],
        )
        found = self.database.row("publish/lists_closed_job")["found"]
        return self._write("publish/lists_without_closed", file) if found else None

    def erase_from(self, draft: Draft) -> bool:
        """Whether the draft held anyone erased."""
        changed = False
        for file in list(draft.files.values()):
            if clean := self.without_erased(draft.folder / file.path):
                draft.add(file.table, file.path, clean)
                changed = True
        return changed

    def close_in(self, draft: Draft, closed_jobs: pa.Table) -> None:
        self.database.view("closed_jobs", closed_jobs)
        for file in list(draft.files.values()):
            if trimmed := self.without_closed(draft.folder / file.path):
                draft.add(file.table, file.path, trimmed)

    def _write(self, query: str, source: Path) -> Path:
        file = self._folder / source.name
        file.unlink(missing_ok=True)  # An earlier copy of this name lives on through its hard link.
        self.database.query(query).write_parquet(str(file), compression="zstd")
        return file


@contextmanager
def trimmer(output: Output, memory_gib: float) -> Iterator[Trimmer]:
    """The caller holds the output's lock, so the ledger stands still."""
    with scratch(output) as folder, Database(memory_gib / 2, folder / "spill") as database:
        yield Trimmer(database, folder, Ledger(output))
