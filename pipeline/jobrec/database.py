"""Runs the queries of `sql/` on Parquet files."""

import glob
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import duckdb
import pyarrow as pa

from jobrec.resources import SQL


def query_text(name: str) -> str:
    return (SQL / f"{name}.sql").read_text(encoding="utf-8")


class Database:
    """An in-memory DuckDB. Queries read views by name, and parameters through `getvariable`."""

    def __init__(self, memory_gib: float | None = None, spill: Path | None = None) -> None:
        config: dict[str, Any] = {"autoinstall_known_extensions": False, "temp_directory": str(spill or "")}
        if memory_gib:
            config["memory_limit"] = f"{memory_gib}GiB"
        self.connection = duckdb.connect(config=config)
        self.connection.execute("set TimeZone = 'UTC'; set enable_progress_bar = false")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.connection.close()

    def set(self, **variables: object) -> None:
        for name, value in variables.items():
            self.connection.execute(f"set variable {name} = ?", [value])

    def view(self, name: str, source: Path | Sequence[Path] | pa.Table) -> None:
        """Show Parquet files, or a table in memory, as the view `name`."""
        if isinstance(source, pa.Table):
            relation = self.connection.from_arrow(source)
        else:
            files = [source] if isinstance(source, Path) else source
            relation = self.connection.read_parquet([glob.escape(str(file)) for file in files], hive_partitioning=False)
        relation.create_view(name)

    def query(self, name: str, **variables: object) -> duckdb.DuckDBPyRelation:
        """The rows of `sql/<name>.sql`."""
        self.set(**variables)
        return self.connection.sql(query_text(name))

    def row(self, name: str, **variables: object) -> dict[str, Any]:
        """The one row of a query."""
        [row] = self.query(name, **variables).to_arrow_table().to_pylist()
        return row

    def build(self, name: str, folder: Path, **variables: object) -> int:
        """Write a query as the table that its file is named after, show it as a view, and count its rows."""
        table = name.rpartition("/")[2]
        file = folder / f"{table}.parquet"
        # Each thread holds a whole row group in memory, and a row may hold a long description.
        self.query(name, **variables).write_parquet(str(file), compression="zstd", row_group_size_bytes="16MB")
        self.view(table, file)
        return self.count(table)

    def count(self, view: str) -> int:
        return self.connection.view(view).shape[0]
