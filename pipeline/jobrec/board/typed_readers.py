"""Reads the sources whose columns have types: Parquet, a DuckDB query and a PostgreSQL query."""

import glob
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import chdir
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from jobrec.board.files import open_bytes
from jobrec.board.tables import Kind, Table, UnreadableError
from jobrec.database import Database
from jobrec.errors import UnavailableError

POSTGRES_EPOCH_DAY, YEAR_9999_DAY = 10_957, 2_932_532
URL_VARIABLE = "JOBREC_SOURCE_URL"


def _batch_rows(table: Table) -> int:
    return 5_000 if any(column.kind is Kind.PROSE for column in table.columns) else 250_000


def read_parquet(file: Path, table: Table, given: Collection[str]) -> Iterator[pa.Table]:
    with open_bytes(file) as stream:
        parquet = pq.ParquetFile(stream, coerce_int96_timestamp_unit="us", pre_buffer=False)
        names = parquet.schema_arrow.names
        used = [names[place] for place in set(table.pick(names, given).values())]
        # Spark and Hive write instants in a type that carries no time zone.
        in_utc = {column.name for column in parquet.schema if column.physical_type == "INT96"}
        fields = [parquet.schema_arrow.field(name) for name in used]
        schema = pa.schema(one.with_type(pa.timestamp("us", "UTC")) if one.name in in_utc else one for one in fields)
        batches = parquet.iter_batches(_batch_rows(table), columns=used)
        yield from _pick((batch.select(used).cast(schema) for batch in batches), table, used, given)


def read_query(board: Path, file: Path | None, table: Table, database: Database) -> Iterator[pa.Table]:
    assert table.source.query
    database.set(file=file and glob.escape(str(file)))
    try:
        with chdir(board):
            if (relation := database.connection.sql(table.source.query)) is None:
                raise UnreadableError("the query must end in a select.")
            reader = relation.to_arrow_reader(_batch_rows(table))
            yield from _pick(reader, table, reader.schema.names)
    except (duckdb.Error, OSError) as error:
        raise UnreadableError(f"the query failed. {_without_values(error)}") from None


def read_postgres(table: Table) -> Iterator[pa.Table]:
    from adbc_driver_postgresql import dbapi

    from jobrec.postgres import connect

    assert table.source.postgres
    connection = connect(URL_VARIABLE)
    try:
        with connection, connection.cursor() as cursor:
            cursor.execute("set transaction read only")
            cursor.execute(table.source.postgres.strip().rstrip(";") + "\n")
            reader = cursor.fetch_record_batch()
            yield from _pick(map(_without_infinity, reader), table, reader.schema.names)
    except (dbapi.Error, OSError, pa.ArrowException) as error:
        message = f"the query failed. {_without_values(error)}"
        if re.search("terminating connection|closed the connection|no connection to|canceling statement", str(error)):
            raise UnavailableError(f"Cannot read {table.name} from PostgreSQL: {message}") from None
        raise UnreadableError(message) from None


def _without_infinity(batch: pa.RecordBatch) -> pa.RecordBatch:
    """The driver moves times from PostgreSQL's epoch to Unix's, which makes `infinity` overflow into the far past."""
    for place, column in enumerate(batch.columns):
        if pa.types.is_timestamp(column.type) or pa.types.is_date32(column.type):
            days = pa.types.is_date32(column.type)
            ticks = column.view(pa.int32() if days else pa.int64())
            ticks_a_day = 1 if days else 86_400_000_000
            infinity = POSTGRES_EPOCH_DAY * ticks_a_day - 2 ** (column.type.bit_width - 1) - 1
            far = pc.if_else(pc.equal(ticks, infinity), YEAR_9999_DAY * ticks_a_day, None)
            ticks = pc.if_else(pc.less_equal(ticks, infinity + 1), far, ticks).cast(ticks.type)
            batch = batch.set_column(place, batch.field(place), ticks.view(column.type))
    return batch


def _without_values(error: Exception) -> str:
    """An error about the SQL is told whole. One about the data can quote a user's id."""
    line = str(error).strip().partition("\n")[0].rpartition("ERROR:  ")[2]
    if re.search("(Binder|Parser|Catalog|IO) Error|does not exist|syntax error|permission denied", line):
        return line
    return re.sub(r"""["'{\[].*|-?\d{3,}""", "…", line)


def _pick(
    batches: Iterable[pa.RecordBatch], table: Table, names: list[str], given: Collection[str] = ()
) -> Iterator[pa.Table]:
    picked = table.pick(names, given)
    position = 1
    for batch in batches:
        columns = {name: batch.column(place) for name, place in picked.items()}
        yield pa.table({**columns, "position": np.arange(position, position + batch.num_rows)})
        position += batch.num_rows
