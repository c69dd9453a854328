"""Reads JSON Lines, or one JSON array. A row's position is its line, or its place in the array."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from itertools import chain
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from jobrec.board.files import text_chunks
from jobrec.board.tables import Table, UnreadableError
from jobrec.database import Database

LARGEST_ARRAY = 100_000_000


def read_json(file: Path, table: Table, database: Database) -> Iterator[pa.Table]:
    position = 1
    for lines in _objects(text_chunks(file, table), database):
        database.view("lines", pa.table({"line": lines}))
        keys = database.row("extract/json_keys")["keys"] or []
        pointers = ["/" + key.replace("~", "~0").replace("/", "~1") for key in keys]
        # Objects may spell a key differently, and may leave out one that has no value.
        places = table.match(keys)
        _refuse_misspelt(table, keys, places)
        wanted = sorted({place for found in places.values() for place in found})
        found = database.query("extract/json_fields", pointers=[pointers[place] for place in wanted] or ["/"])
        rows = found.to_arrow_table()
        columns = {
            name: pc.coalesce(*(pc.list_element(rows["fields"], wanted.index(place)) for place in spellings))
            for name, spellings in places.items()
        }
        positions = np.arange(position, position + len(lines))
        position += len(lines)
        yield pa.table({**columns, "position": positions, "malformed": rows["malformed"], "filled": rows["filled"]})


def _refuse_misspelt(table: Table, keys: list[str], places: dict[str, list[int]]) -> None:
    """An absent key may only be empty, so a mapped one counts as missing when another is spelt nearly like it."""
    unused = [key for place, key in enumerate(keys) if not any(place in found for found in places.values())]
    for column in table.columns:
        near = get_close_matches(column.their_name, unused, 1, 0.85)
        if near and column.mapped and column.name not in places:
            raise UnreadableError(
                f"it has no column {column.their_name}, but has {near[0]}. "
                f"Name the right one under [input.{table.name}.columns] in jobrec.toml."
            )


def _objects(chunks: Iterator[str], database: Database) -> Iterator[pa.Array]:
    first = next(chunks, "")
    if not re.match(r"\s*\[", first):
        for chunk in chain([first], chunks):
            yield pc.split_pattern(pa.array([chunk[:-1]]), "\n").flatten()
        return
    for chunk in chunks:
        first += chunk
        if len(first) > LARGEST_ARRAY:
            raise UnreadableError(f"it is one JSON array of over {LARGEST_ARRAY:,} characters. Export JSON Lines.")
    database.view("lines", pa.table({"line": [first]}))
    try:
        yield database.query("extract/json_array").to_arrow_table()["line"]
    except duckdb.InvalidInputException:
        raise UnreadableError("it starts as a JSON array but is cut off or not valid JSON. Export it again.") from None
