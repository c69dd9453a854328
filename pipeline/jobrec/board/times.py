"""Reads columns of times, however they are spelt, into UTC."""

import re
from typing import NamedTuple

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from jobrec.board import cleaning
from jobrec.board.tables import Table, UnreadableError
from jobrec.database import Database
from jobrec.schemas import TIME

# `03/04/2026` has two readings. Which holds is settled for a whole table, by the rows before the run date.
READINGS = pa.struct({"certain": TIME, "day_first": TIME, "month_first": TIME})
NO_TIME = r"^(none|nat|na|n/a|-+|0(\.0)?|-1|-infinity|0{2,4}[-/.]?00[-/.]?0{2,4}([ t0:.z+]*))$"


class Times(NamedTuple):
    readings: pa.StructArray
    unreadable: pa.Array

    @property
    def any_reading(self) -> pa.Array:
        return pc.coalesce(*self.readings.flatten())


def read_times(texts: pa.Array, table: Table, database: Database) -> Times:
    nothing = pa.nulls(len(texts), TIME)
    if texts.null_count == len(texts):
        return Times(pa.StructArray.from_arrays([nothing] * 3, fields=READINGS), pa.repeat(False, len(texts)))
    texts = pc.ascii_trim_whitespace(texts)
    database.view("texts", pa.table({"text": texts}))
    database.query("extract/use_timezone", source_timezone=table.source.timezone)
    pattern = table.source.date_format
    try:
        plain = database.query("extract/formatted_times" if pattern else "extract/iso_times", date_format=pattern)
        readings = [plain.to_arrow_table()["time"].combine_chunks(), nothing, nothing]
    except (duckdb.InvalidInputException, duckdb.NotImplementedException) as error:
        raise UnreadableError(f"date_format is not valid. {str(error).splitlines()[0]}") from None
    left = pc.and_(readings[0].is_null(), pc.not_equal(texts, "").fill_null(False))
    if left.true_count:
        others = cleaning.labels(texts.filter(left))
        others = pc.if_else(pc.match_substring_regex(others, NO_TIME), cleaning.NULL, others).dictionary_encode()
        database.view("texts", pa.table({"text": others.dictionary}))
        found = database.query("extract/other_times", day_first=_day_first(pattern)).to_arrow_table()
        readings = [
            pc.replace_with_mask(known, left, found[field.name].take(others.indices).combine_chunks())
            for known, field in zip(readings, READINGS, strict=True)
        ]
        left = pc.replace_with_mask(left, left, others.indices.is_valid())
    return Times(pa.StructArray.from_arrays(readings, fields=READINGS), pc.and_(left, pc.coalesce(*readings).is_null()))


def _day_first(pattern: str | None) -> bool | None:
    """A format also settles the order for times that differ from it in other ways, such as having no hour."""
    first = re.search(r"%-?([dmyY])", pattern or "")
    return {"d": True, "m": False}.get(first[1]) if first else None
