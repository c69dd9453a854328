"""Reads delimited text. Every field stays text, and a row's position is its number in a spreadsheet."""

import csv
import io
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from jobrec.board.files import CHUNK_CHARACTERS, text_chunks
from jobrec.board.tables import Kind, Table, UnreadableError

SEPARATORS = ",;\t|"
LINES_ABOVE_HEADER = 100
LONGEST_HEADER = 100_000
OPEN_QUOTE = "a quote near row {:,} is not closed, so the rows after it cannot be told apart. Mend that row."
csv.field_size_limit(4 * CHUNK_CHARACTERS)


@dataclass(frozen=True)
class Layout:
    table: Table
    separator: str
    header: list[str]
    picked: dict[str, int]
    widest: int
    """Fields of a row with its padding. A row that is wider than its neighbours has a stray separator."""

    @property
    def escape(self) -> str | None:
        return "\\" if self.table.source.backslash_escapes else None


def read_csv(file: Path, table: Table, given: Collection[str]) -> Iterator[pa.Table]:
    chunks = text_chunks(file, table)
    lines = next(chunks, "").split("\n", LINES_ABOVE_HEADER)
    if not any(map(str.strip, lines)):
        return
    above, separator, header = _find_header(lines[:LINES_ABOVE_HEADER], table)
    layout = _layout(table, separator, header, given, lines[above + 1 : LINES_ABOVE_HEADER])
    position, unfinished = above + 2, ""
    for chunk in chain(["\n".join(lines[above + 1 :])], chunks):
        rows, ragged, unfinished = _parse(unfinished + chunk, layout, position)
        position += rows.num_rows + len(ragged)
        if len(unfinished) > CHUNK_CHARACTERS:
            raise UnreadableError(OPEN_QUOTE.format(position))
        yield _without_headers(rows, layout)
        if ragged:
            yield _without_headers(_mend(ragged, layout), layout)
    if "\n" in unfinished.rstrip():
        raise UnreadableError(OPEN_QUOTE.format(position))
    if unfinished:
        yield _mend({position: unfinished.rstrip()}, layout, cut_off=True)


def _split(line: str, separator: str, escape: str | None = None) -> list[str]:
    return next(csv.reader(io.StringIO(line), delimiter=separator, skipinitialspace=True, escapechar=escape), [])


def _find_header(lines: list[str], table: Table) -> tuple[int, str, list[str]]:
    """The first of the lines that name the most of our columns."""
    candidates = [
        (len(table.match(fields)), -number, len(fields), separator == ",", separator, fields)
        for number, line in enumerate(lines)
        for separator in SEPARATORS
        if separator == "," or separator in line
        for fields in [_split(line[:LONGEST_HEADER], separator)]
    ]
    matches, minus_number, _, _, separator, fields = max(candidates)
    if "\0" in lines[0][:2]:
        raise UnicodeError  # UTF-16 without a byte-order mark passes for UTF-8.
    if not matches:
        needed = ", ".join(column.their_name for column in table.columns if column.needed)
        raise UnreadableError(
            f"none of its first {LINES_ABOVE_HEADER} lines is a header with the columns {needed}. "
            f"Add a header, or give the file's own names under [input.{table.name}.columns] in jobrec.toml."
        )
    return -minus_number, separator, fields


def _named(header: list[str]) -> int:
    return max(place for place, name in enumerate(header) if name.strip()) + 1


def _layout(table: Table, separator: str, header: list[str], given: Collection[str], sample: list[str]) -> Layout:
    """Some programs end each row, or only the header, with a separator. The usual row sets the width."""
    rows = sorted((_split(line[:LONGEST_HEADER], separator) for line in sample if line.strip()), key=len)
    usual, named = rows[(len(rows) - 1) // 2] if rows else header, _named(header)
    padded = len(usual) >= named and not "".join(usual[named:]).strip()
    fitted = header[:named] + [""] * (len(usual) - named) if padded else header
    return Layout(table, separator, fitted, table.pick(header, given), max(len(header), len(fitted)))


def _parse(text: str, layout: Layout, first: int) -> tuple[pa.Table, dict[int, str], str]:
    """The regular rows, the ragged ones by position, and a last row that stops inside a quote."""
    ragged: dict[int, str] = {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        ragged[first + row.number - 1] = row.text
        return "skip"

    # This line is always ragged: alone, or as the end of a row whose open quote it closes.
    probe = 'x"' + layout.separator * len(layout.header)
    data = (text + probe).encode()
    names = [str(place) for place in range(len(layout.header))]
    fields = pyarrow.csv.read_csv(
        pa.BufferReader(data),
        pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data) + 1),
        pyarrow.csv.ParseOptions(
            delimiter=layout.separator,
            escape_char=layout.escape or False,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()),
            include_columns=[names[place] for place in set(layout.picked.values())],
            check_utf8=False,
        ),
    )
    unfinished = ragged.popitem()[1].removesuffix(probe)
    positions = np.arange(first, first + fields.num_rows + len(ragged))
    positions = np.delete(positions, np.fromiter(ragged, int) - first)
    columns = {name: _unquote(fields[str(place)]) for name, place in layout.picked.items()}
    rows = pa.table({**columns, "position": positions})
    if text.count("\n") > len(positions) + len(ragged):
        _refuse_swallowed_rows(rows, ragged, layout)
    return rows, ragged, unfinished


def _unquote(values: pa.ChunkedArray) -> pa.ChunkedArray:
    """After `, ` Arrow takes a field's quotes for part of its text."""
    padded = pc.starts_with(values, ' "')
    if not pc.any(padded).as_py():
        return values
    inner = pc.replace_substring(pc.replace_substring_regex(values, r'^ "(.*)" *$', r"\1"), '""', '"')
    return pc.if_else(padded, inner, values)


def _refuse_swallowed_rows(rows: pa.Table, ragged: dict[int, str], layout: Layout) -> None:
    """Two stray quotes make one field of all the rows between them."""
    kinds = {column.name: column.kind for column in layout.table.columns if column.name in layout.picked}
    suspects = [] if layout.table.name == "jobs" else [place for place, text in ragged.items() if text.count("\n") > 1]
    whole_row = rf"\n([^\n]*\x{{{ord(layout.separator):x}}}){{{min(len(layout.header) - 1, 100)}}}[^\n]*\n"
    for name, kind in kinds.items():
        if kind is not Kind.PROSE:
            suspects += rows["position"].filter(pc.match_substring_regex(rows[name], whole_row))[:1].to_pylist()
    if suspects:
        raise UnreadableError(OPEN_QUOTE.format(min(suspects)))


def _mend(ragged: dict[int, str], layout: Layout, cut_off: bool = False) -> pa.Table:
    """Padding does not make a row malformed. One that is keeps its fields, which may tell its date."""
    named, rows = _named(layout.header), []
    for position, text in ragged.items():
        fields = _split(text, layout.separator, layout.escape)
        if not "".join(fields).strip():
            continue
        whole = named <= len(fields) <= layout.widest and not "".join(fields[named:]).strip() and not cut_off
        row = {name: fields[place] for name, place in layout.picked.items() if place < len(fields)}
        rows.append({**row, "position": position, "malformed": None if whole else text})
    types = {**dict.fromkeys(layout.picked, pa.string()), "position": pa.int64(), "malformed": pa.string()}
    return pa.Table.from_pylist(rows, pa.schema(types))


def _without_headers(rows: pa.Table, layout: Layout) -> pa.Table:
    """Files that were joined end to end repeat their header."""
    name, place = next(iter(layout.picked.items()))
    return rows.filter(pc.not_equal(rows[name], layout.header[place]).fill_null(True))
