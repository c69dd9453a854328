"""Writes the board as it stood at the start of the run date, as typed Parquet."""

from pathlib import Path

import pyarrow as pa

from jobrec.night import Facts, Night
from jobrec.schemas import BOARD

COLUMNS = {
    *(name for schema in BOARD.values() for name in schema.names),
    "location",
    "occupation",
    "industry",
    "employment_type",
}


def run(night: Night, into: Path) -> Facts:
    with night.database() as database:
        database.set(history_days=night.settings.history_days)
        for table in BOARD:
            file = night.board / f"{table}.csv"
            database.view("given", pa.table({"none": pa.array([], pa.string())}))
            if file.exists():
                database.connection.read_csv(str(file), all_varchar=True).create_view("given")
            database.view("blank", pa.table({name: pa.array([], pa.string()) for name in COLUMNS}))
            database.connection.sql("from given union all by name from blank").to_table(f"raw_{table}")
        return {"rows": {table: database.build(f"extract/{table}", into) for table in BOARD}}
