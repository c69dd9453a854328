"""Finds a table's files, and opens them."""

import glob
import gzip
import io
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast
from urllib.parse import unquote

from jobrec.board.tables import NEEDED_TABLES, Table, UnreadableError, bare
from jobrec.errors import JobrecError

FORMATS = {
    **dict.fromkeys((".csv", ".tsv", ".txt"), "csv"),
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), "json"),
    **dict.fromkeys((".parquet", ".pq"), "parquet"),
}
GZIP_SUFFIXES = (".gz", ".gzip")
# Markers, checksums, unfinished uploads, and what editors and file managers leave behind.
SKIPPED_STARTS = (".", "_", "~$", "readme", "manifest", "thumbs.db", "desktop.ini")
SKIPPED_ENDS = (".crc", ".md5", ".sha256", ".done", ".tmp", ".part", ".partial", ".bak", ".md", "~", "$folder$")
CHUNK_CHARACTERS = 8_000_000
"""Text is parsed in pieces of this size, which is thus the limit of one row."""


def find_files(board: Path, table: Table) -> list[Path]:
    places: list[Path] = []
    for pattern in table.source.path:
        pattern = os.path.expanduser(pattern.replace("\\", "/"))  # noqa: PTH111
        exact = (board / pattern).exists()
        found = [pattern] if exact else glob.glob(pattern, root_dir=board, recursive=True)  # noqa: PTH207
        if not found:
            raise JobrecError(f"input.{table.name}.path: nothing matches {pattern} in {board}.")
        places += [board / name for name in found if exact or not any(map(_is_skipped, _wild_parts(name, pattern)))]
    if not table.source.path:
        places = [place for place in board.iterdir() if _is_named_after(place, table)]
        # `jobs.xlsx` or `jobs.old.csv` beside `jobs.csv` is not part of the table.
        plain = [place for place in places if _plain_suffix(place) in ("", *FORMATS)] or places
        for place in sorted(set(places) - set(plain)):
            if re.search(r"\d", _plain_suffix(place)) and _plain_suffix(place).endswith(tuple(FORMATS)):
                raise JobrecError(
                    f"{place.name} stands beside {plain[0].name}, and may be more of {table.name} or an old copy. "
                    f"Move it, or list the files as path under [input.{table.name}] in jobrec.toml."
                )
        places = plain
        if not places and table.name in NEEDED_TABLES:
            raise JobrecError(
                f"{board} has no table {table.name}. Add {table.name}.csv, .jsonl or .parquet, or a folder "
                f"{table.name}/, or set path under [input.{table.name}] in jobrec.toml."
            )
    return sorted({file for place in places for file in _files_under(place)})


def _is_named_after(place: Path, table: Table) -> bool:
    name = place.name.lower()
    return bare(name.partition(".")[0]) == bare(table.name) and not _is_skipped(name) and place.suffix != ".sql"


def _plain_suffix(file: Path) -> str:
    return "".join(suffix for suffix in map(str.lower, file.suffixes) if suffix not in GZIP_SUFFIXES)


def _wild_parts(name: str, pattern: str) -> set[str]:
    return set(Path(name).parts) - set(Path(pattern).parts)


def _is_skipped(name: str) -> bool:
    partition = "=" in name and not name.startswith(".")
    return not partition and (name.lower().startswith(SKIPPED_STARTS) or name.lower().endswith(SKIPPED_ENDS))


def _files_under(place: Path) -> Iterator[Path]:
    if not place.is_dir():
        yield place
        return
    for child in place.iterdir():
        if not _is_skipped(child.name):
            yield from _files_under(child)


def format_of(file: Path, table: Table) -> str:
    if found := table.source.format or FORMATS.get("." + _plain_suffix(file).rpartition(".")[2]):
        return found
    raise UnreadableError(
        "its name is not that of a CSV, JSON Lines or Parquet file. "
        f"Export it as one of those, or set format or a narrower path under [input.{table.name}]."
    )


def partition_values(name: str, table: Table) -> dict[str, str | None]:
    """The columns that folders such as `event_type=view/` stand for."""
    folders = dict(part.split("=", 1) for part in Path(name).parent.parts if "=" in part)
    values = [None if value == "__HIVE_DEFAULT_PARTITION__" else unquote(value) for value in folders.values()]
    return {column: values[places[-1]] for column, places in table.match(list(folders)).items()}


@contextmanager
def open_bytes(file: Path) -> Iterator[IO[bytes]]:
    with file.open("rb") as stream:
        start = stream.peek(2)[:2]
        if not start and file.suffix.lower() in GZIP_SUFFIXES:
            raise EOFError
        yield cast(IO[bytes], gzip.GzipFile(fileobj=stream)) if start == b"\x1f\x8b" else stream


def text_chunks(file: Path, table: Table) -> Iterator[str]:
    """Whole lines, each ending in \\n."""
    with open_bytes(file) as stream, io.TextIOWrapper(stream, table.source.encoding) as text:
        while chunk := text.read(CHUNK_CHARACTERS):
            rest = text.readline(CHUNK_CHARACTERS)
            if len(rest) == CHUNK_CHARACTERS:
                raise UnreadableError(f"a line is longer than the limit of {CHUNK_CHARACTERS:,} characters.")
            # Files that were joined end to end have byte-order marks in the middle too.
            chunk = (chunk + rest).replace("\ufeff", "")
            yield chunk if chunk.endswith("\n") else chunk + "\n"
