"""Writes tables whose rows may be long."""

from pathlib import Path

from jobrec.database import Database


def build_wide(database: Database, name: str, folder: Path) -> int:
    """Like `Database.build`, with row groups bounded in bytes: each thread holds a whole one in memory."""
    file = folder / f"{name}.parquet"
    database.query(f"extract/{name}").write_parquet(str(file), compression="zstd", row_group_size_bytes="16MB")
    database.view(name, file)
    return database.count(name)
