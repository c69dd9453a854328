"""Turns a source's rows into typed ones, each with the reason why it cannot be used, if there is one.

Nothing here depends on the run date, so the result can be kept for as long as its file is unchanged.
"""

import re
from datetime import datetime

import pyarrow as pa
import pyarrow.compute as pc

from jobrec.board import cleaning
from jobrec.board.tables import Column, Kind, Table
from jobrec.board.times import READINGS, read_times
from jobrec.database import Database
from jobrec.schemas import EVENT_TYPES, TEXT
from jobrec.settings.input import InputSettings

LONGEST_ID = 256
LONGEST_VALUE = 1000
LONGEST_DESCRIPTION = 20_000
LONGEST_CONTENT = 2000
EARLIEST, LATEST = datetime(1990, 1, 1), datetime(2090, 1, 1)

IGNORED, PLACEHOLDER, MALFORMED = "ignored", "placeholder id", "malformed row"
PLACEHOLDERS = r"null|none|nil|undefined|nan|n/a|\\n|<na>|\(not set\)|\(null\)|\[object object\]|unknown|anonymous|guest|-1?|0[0-]{3,}"  # noqa: E501
ROUNDED_ID = r"^-?(\d\.\d+[eE]\+\d+|\d{16,}\.0)$"
EVENT_NAMES = {name: name for name in EVENT_TYPES} | {"favourite": "favorite"}
FLAGS = dict.fromkeys(("true", "t", "yes", "y", "1", "1.0"), True) | dict.fromkeys(
    ("false", "f", "no", "n", "0", "0.0"), False
)
TIME_COLUMNS = {Kind.START: "starts", Kind.END: "ends"}
"""Every table's times go by these two names, so that one query cuts them all at the run date."""

Faults = list[tuple[str, pa.Array]]


class Parser:
    def __init__(self, table: Table, settings: InputSettings, database: Database) -> None:
        self.table, self._database = table, database
        names = cleaning.labels(pa.array(settings.event_names, TEXT)).to_pylist()
        self._event_names = EVENT_NAMES | dict(zip(names, settings.event_names.values(), strict=True))
        self._placeholders = f"(?i)^({'|'.join([PLACEHOLDERS, *map(re.escape, settings.placeholder_ids)])})$"
        types = {column.name: pa.bool_() if column.kind is Kind.FLAG else TEXT for column in table.columns}
        times = [column.name for column in table.columns if column.kind in TIME_COLUMNS]
        self.schema = pa.schema(
            {"file": TEXT, "position": pa.int64(), "reason": TEXT, "content": TEXT}
            | dict.fromkeys(TIME_COLUMNS.values(), READINGS)
            | {name: kind for name, kind in types.items() if name not in times}
        )

    def parse(self, rows: pa.Table, file: str) -> pa.Table:
        texts = {column.name: self._as_text(rows, column.name) for column in self.table.columns}
        malformed = self._as_text(rows, "malformed")
        faults: Faults = [(MALFORMED, malformed.is_valid())]
        parsed = dict.fromkeys(TIME_COLUMNS.values(), pa.nulls(rows.num_rows, READINGS))
        for column in self.table.columns:
            parsed[TIME_COLUMNS.get(column.kind, column.name)] = self._read(column, texts[column.name], faults)
        reason = pa.nulls(rows.num_rows, TEXT)
        # A row that is ignored on purpose, or belongs to nobody, need not be complete.
        for name, found in sorted(faults, key=lambda fault: (fault[0] != MALFORMED, fault[0] != IGNORED)):
            if found.true_count:
                reason = pc.coalesce(reason, pc.if_else(found, name, cleaning.NULL))
        parsed |= {"file": pa.repeat(file, rows.num_rows), "position": rows["position"], "reason": reason}
        if reason.null_count == len(reason):
            return pa.table({**parsed, "content": reason}).select(self.schema.names)
        return self._set_aside(parsed, texts, malformed).filter(_filled(rows, texts, malformed))

    def _as_text(self, rows: pa.Table, name: str) -> pa.Array:
        if name not in rows.column_names:
            return pa.nulls(rows.num_rows, TEXT)
        values = rows[name].combine_chunks()
        if isinstance(values.type, pa.OpaqueType):  # PostgreSQL's numeric and citext
            values = values.storage
        if values.type in (TEXT, pa.large_string()) or pa.types.is_integer(values.type):
            return values.cast(TEXT)
        self._database.view("typed", pa.table({"value": values}))
        query = "extract/nested_as_text" if pa.types.is_nested(values.type) else "extract/as_text"
        return self._database.query(query).to_arrow_table()["text"].combine_chunks()

    def _read(self, column: Column, texts: pa.Array, faults: Faults) -> pa.Array:
        if column.kind in TIME_COLUMNS:
            return self._times(column, texts, faults)
        if column.kind in (Kind.PERSON, Kind.JOB, Kind.SESSION):
            return self._ids(column, texts, faults)
        if column.kind is Kind.PROSE:
            return pc.utf8_slice_codeunits(cleaning.prose(texts), 0, LONGEST_DESCRIPTION)
        values = cleaning.text(texts) if column.kind is Kind.NAME else cleaning.labels(texts)
        if column.needed:
            # A table of attributes that was made from a wide one has a row for every empty cell.
            faults.append((IGNORED if column.kind is Kind.VALUE else f"no {column.name}", values.is_null()))
        if column.kind is Kind.EVENT_TYPE:
            types = _look_up(values, self._event_names)
            types = types.fill_null(self._event_names["*"]) if "*" in self._event_names else types
            faults += [(IGNORED, pc.equal(types, "ignore")), ("unknown event_type", types.is_null())]
            return types
        if column.kind is Kind.FLAG:
            flags = _look_up(values, FLAGS)
            faults.append((f"unreadable {column.name}", pc.and_(flags.is_null(), values.is_valid())))
            return flags.fill_null(False)
        return pc.utf8_slice_codeunits(values, 0, LONGEST_VALUE)

    def _ids(self, column: Column, texts: pa.Array, faults: Faults) -> pa.Array:
        ids = cleaning.ids(texts)
        too_long = pc.greater(pc.utf8_length(ids), LONGEST_ID)
        faults += [
            (f"{column.name} too long", too_long),
            (f"{column.name} rounded to a float", pc.match_substring_regex(ids, ROUNDED_ID)),
        ]
        if column.kind is Kind.SESSION:
            faults.pop()  # A rounded session id still tells a user's sessions apart.
            nobody = pc.or_(pc.match_substring_regex(ids, self._placeholders), pc.is_in(ids, pa.array(["0", "NA"])))
            return pc.if_else(pc.or_(nobody, too_long), cleaning.NULL, ids)
        if column.kind is Kind.PERSON:
            faults.append((PLACEHOLDER, pc.match_substring_regex(ids, self._placeholders)))
            # Most visitors never sign in.
            faults.append((IGNORED if self.table.name == "identities" else f"no {column.name}", ids.is_null()))
        else:
            faults.append((f"no {column.name}", pc.or_(ids.is_null(), pc.is_in(ids, cleaning.NULL_WORDS))))
        return pc.if_else(too_long, cleaning.NULL, ids) if too_long.true_count else ids

    def _times(self, column: Column, texts: pa.Array, faults: Faults) -> pa.Array:
        times = read_times(texts, self.table, self._database)
        time = times.any_reading
        faults.append((f"unreadable {column.name}", times.unreadable))
        early = pc.less(time, EARLIEST).fill_null(False)
        if column.needed:
            faults.append((f"no {column.name}", time.is_null()))
            faults.append((f"implausible {column.name}", pc.or_(early, pc.greater_equal(time, LATEST))))
        # Programs write 1970, 1900 or the year 1 for "no date".
        return pc.if_else(early, pa.scalar(None, READINGS), times.readings) if early.true_count else times.readings

    def _set_aside(self, parsed: dict[str, pa.Array], texts: dict[str, pa.Array], malformed: pa.Array) -> pa.Table:
        """A row with a reason keeps its times and people. All else is in `content`, which erasure can withhold."""
        reason = parsed["reason"]
        rejected = pc.not_equal(reason, IGNORED).fill_null(False)
        shown = {
            name: pc.utf8_slice_codeunits(text.filter(rejected), 0, LONGEST_CONTENT) for name, text in texts.items()
        }
        self._database.view("typed", pa.table({"value": pa.table(shown).to_struct_array()}))
        content = self._database.query("extract/nested_as_text").to_arrow_table()["text"].combine_chunks()
        content = pc.coalesce(pc.utf8_slice_codeunits(malformed.filter(rejected), 0, LONGEST_CONTENT), content)
        for name in texts.keys() & parsed.keys() - set(self.table.personal):
            parsed[name] = pc.if_else(reason.is_null(), parsed[name], pa.scalar(None, parsed[name].type))
        content = pc.replace_with_mask(pa.nulls(len(reason), TEXT), rejected, content)
        return pa.table({**parsed, "content": content}).select(self.schema.names)


def _look_up(names: pa.Array, meanings: dict[str, str] | dict[str, bool]) -> pa.Array:
    return pa.array(meanings.values()).take(pc.index_in(names, pa.array(meanings)))


def _filled(rows: pa.Table, texts: dict[str, pa.Array], malformed: pa.Array) -> pa.Array:
    """An empty row is no row at all."""
    if "filled" in rows.column_names:
        return rows["filled"]
    joined = pc.binary_join_element_wise(*(text.fill_null("") for text in (*texts.values(), malformed)), "")
    return pc.match_substring_regex(joined, r"[^\s\x{1a}\x{a0}]")
