"""Takes erased users and closed jobs out of a draft. What a file loses follows from its columns alone."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
from pyarrow import parquet

from jobrec.database import Database
from jobrec.layout import Output
from jobrec.ledger import Ledger
from jobrec.publishing.revision import Draft, File, scratch
from jobrec.settings import Settings

USER_COLUMNS = ("user_id", "anonymous_id")
JOB_COLUMNS = ("job_id", "similar_job_id")
DEFAULT_MEMORY_GIB: float = Settings.model_fields["memory_gib"].default
RAW_ROW_COLUMN = "content"
"""A rejected row as the board wrote it, where an id can stand anywhere."""


def list_columns(columns: list[str]) -> list[str]:
    """Those that name a list. The queries add `only_list` for a table that holds just one."""
    return columns[: columns.index("rank")] or ["only_list"]


class Trimmer:
    def __init__(self, database: Database, folder: Path, ledger: Ledger, known_ids: Sequence[str]) -> None:
        self.database = database
        self.folder = folder
        self._anyone_erased = bool(ledger.digests())
        ledger.attach(database)
        database.query("publish/words_of")
        database.view("known_ids", pa.table({"id": pa.array(known_ids, pa.string())}))

    def holds_erased(self, file: Path) -> bool:
        """Leaves the file as the view `source`, and the erased ids in it as the variable `erased_ids`."""
        columns = _columns(file) if self._anyone_erased else []
        id_columns = [name for name in USER_COLUMNS if name in columns]
        if not id_columns:
            return False
        self.database.view("source", file)
        query = "publish/erased_words" if RAW_ROW_COLUMN in columns else "publish/erased_ids"
        erased = self.database.query(query, id_columns=id_columns).to_arrow_table()["id"].to_pylist()
        self.database.set(erased_ids=erased)
        return bool(erased)

    def erase_from(self, draft: Draft) -> None:
        for file in list(draft.files.values()):
            if self.holds_erased(draft.folder / file.path):
                raw = RAW_ROW_COLUMN in _columns(draft.folder / file.path)
                self._rewrite(draft, file, "publish/raw_rows_without_erased" if raw else "publish/rows_without_erased")

    def close_in(self, draft: Draft, closed_jobs: Path) -> None:
        """Take these jobs off every list, and close up the ranks."""
        self.database.view("closed_jobs", closed_jobs)
        for file in list(draft.files.values()):
            columns = _columns(draft.folder / file.path)
            if "rank" in columns:
                self.database.view("source", draft.folder / file.path)
                job_columns = [name for name in JOB_COLUMNS if name in columns]
                if self.database.row("publish/lists_closed_job", job_columns=job_columns)["found"]:
                    self._rewrite(draft, file, "publish/lists_without_closed", list_columns=list_columns(columns))

    def _rewrite(self, draft: Draft, file: File, query: str, **variables: object) -> None:
        copy = self.folder / "copy.parquet"
        self.database.query(query, **variables).write_parquet(str(copy), compression="zstd")
        draft.add(file.table, file.path, copy)
        copy.unlink()


def _columns(file: Path) -> list[str]:
    return parquet.read_schema(file).names if file.suffix == ".parquet" else []


@contextmanager
def trimmer(output: Output, memory_gib: float = DEFAULT_MEMORY_GIB, known_ids: Sequence[str] = ()) -> Iterator[Trimmer]:
    """The caller holds the output's lock, so the ledger stands still.

    The ledger can only tell whole words. `known_ids` are erased ids in the clear, which are found inside a word too.
    """
    with scratch(output) as folder, Database(memory_gib / 2, folder / "spill") as database:
        yield Trimmer(database, folder, Ledger(output), known_ids)
