"""Parses each of a table's sources into one Parquet file, and keeps that for as long as the source is unchanged."""

import hashlib
import os
import zlib
from collections.abc import Generator, Iterator
from contextlib import closing
from functools import cache
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from jobrec import durable
from jobrec.board.csv_reader import read_csv
from jobrec.board.erasure import Erasure
from jobrec.board.files import find_files, format_of, partition_values
from jobrec.board.json_reader import read_json
from jobrec.board.parser import Parser
from jobrec.board.tables import Table, UnreadableError
from jobrec.board.typed_readers import read_parquet, read_postgres, read_query
from jobrec.database import Database
from jobrec.errors import JobrecError
from jobrec.ledger import Ledger
from jobrec.night import Night
from jobrec.progress import track
from jobrec.resources import SQL

_WRITING: dict[str, Any] = {"use_dictionary": ["file", "reason", "event_type", "attribute"], "write_statistics": False}
_VERSION = attrgetter("st_size", "st_mtime_ns", "st_ctime_ns")
Versions = dict[Path | None, object]
"""A table's files, or None for a query that is run whole."""


class Parsed(NamedTuple):
    rows: list[Path] | pa.Table
    files: int
    unchanged_files: int


class Sources:
    """The caller holds the lock of `folder`."""

    def __init__(self, night: Night, ledger: Ledger, folder: Path, database: Database) -> None:
        self._night, self._folder, self._database = night, folder, database
        self.erasure = Erasure(ledger, database)
        folder.mkdir(parents=True, exist_ok=True)

    def parse(self, table: Table) -> Parsed:
        parser = Parser(table, self._night.settings.input, self._database)
        whole_query = table.source.postgres or (table.source.query and not table.source.path)
        try:
            found = [] if whole_query else find_files(self._night.board, table)
            # A copy can keep a file's size and modification time, but not the time of its last change.
            files: Versions = {file: _VERSION(file.stat()) for file in found} if not whole_query else {None: None}
        except OSError as error:
            raise JobrecError(f"Cannot read {table.name} from {error.filename}: {error.strerror}.") from None
        if table.name == "identities" and self.erasure:
            self.erasure.follow(rows for file in files for rows in self._rows(file, parser))
        entries = dict(zip(self._entries(files, table), files, strict=True))
        for stale in set(self._folder.glob(f"{table.name}.*")) - entries.keys():
            stale.unlink()
        changed = [entry for entry, file in entries.items() if file is None or not entry.exists()]
        for entry in track(changed, f"Reading {table.name}") if len(changed) > 1 else changed:
            draft = durable.draft_of(entry)
            with pq.ParquetWriter(draft, parser.schema, **_WRITING) as writer:
                for rows in self._rows(entries[entry], parser):
                    writer.write_table(self.erasure.apply(rows, table))
            durable.put_in_place(draft, entry)
        return Parsed(list(entries) or parser.schema.empty_table(), len(files), len(files) - len(changed))

    def _entries(self, files: Versions, table: Table) -> Iterator[Path]:
        settings = self._night.settings.input
        shared = (_code_digest(), table, settings.event_names, settings.placeholder_ids)
        shared_key = repr((shared, table.personal and self.erasure.fingerprint()))
        for version in files.items():
            yield self._folder / f"{table.name}.{hashlib.sha256(f'{shared_key}{version}'.encode()).hexdigest()}.parquet"

    def _rows(self, file: Path | None, parser: Parser) -> Iterator[pa.Table]:
        table, board = parser.table, self._night.board
        name = os.path.relpath(file, board) if file else "PostgreSQL" if table.source.postgres else "its query"
        name = os.fsencode(name).decode(errors="replace")
        given = partition_values(name, table)
        try:
            with closing(self._read(file, table, given)) as batches:
                for rows in batches:
                    for column in given.keys() - rows.column_names:
                        rows = rows.append_column(column, pa.repeat(pa.scalar(given[column], pa.string()), len(rows)))
                    if rows.num_rows:
                        yield parser.parse(rows, name)
        except UnreadableError as error:
            cause = str(error)
        except UnicodeError:
            cause = (
                f"it is not {table.source.encoding} text. "
                f'Set encoding under [input.{table.name}] in jobrec.toml, such as "cp932", "cp1252" or "utf-16".'
            )
        except (EOFError, zlib.error, pa.ArrowInvalid, OSError) as error:
            cause = f"{getattr(error, 'strerror', None) or 'it is cut off or damaged'}. Export it again."
        else:
            return
        raise JobrecError(f"Cannot read {table.name} from {name}: {cause}")

    def _read(self, file: Path | None, table: Table, given: dict[str, str | None]) -> Generator[pa.Table, None, None]:
        if table.source.postgres:
            yield from read_postgres(table)
        elif table.source.query or file is None:
            with self._night.database() as database:
                yield from read_query(self._night.board, file, table, database)
        elif (kind := format_of(file, table)) == "json":
            yield from read_json(file, table, self._database)
        else:
            yield from (read_csv if kind == "csv" else read_parquet)(file, table, given)


@cache
def _code_digest() -> str:
    """Another release may read the same file differently."""
    code = sorted([*Path(__file__).parent.glob("*.py"), *(SQL / "extract").glob("*.sql")])
    return hashlib.sha256(b"".join(file.read_bytes() for file in code)).hexdigest()
