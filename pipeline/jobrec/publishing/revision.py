"""A revision: one night's files in a folder that is never edited."""

import hashlib
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ValidationError

from jobrec import durable
from jobrec.errors import JobrecError
from jobrec.layout import Output

MANIFEST = "manifest.json"


class File(BaseModel):
    table: str
    path: str
    rows: int | None
    """Null unless the file is Parquet."""
    bytes: int
    sha256: str


class Revision(BaseModel):
    name: str
    origin: str
    """Names the passage through the gate that these lists come from."""
    trimmed: bool = False
    """Made by a rollback or a refresh, for serving only."""
    files: list[File]

    @classmethod
    def read(cls, output: Output, name: str) -> Self:
        file = output.revisions / name / MANIFEST
        try:
            return cls.model_validate_json(file.read_bytes())
        except (FileNotFoundError, ValidationError):
            raise JobrecError(f"{file} is missing or damaged. Restore it, or run `jobrec repair`.") from None

    def paths(self, output: Output, table: str) -> list[Path]:
        return [output.revisions / self.name / file.path for file in self.files if file.table == table]

    def is_whole(self, output: Output) -> bool:
        paths = {output.revisions / self.name / file.path: file.bytes for file in self.files}
        return all(path.exists() and path.stat().st_size == size for path, size in paths.items())

    def run(self, output: Output) -> dict[str, Any]:
        """The night's row of `runs`."""
        from pyarrow import parquet

        [file] = self.paths(output, "runs")
        if not file.exists():
            raise JobrecError(f"{file} is missing. Restore it, or run `jobrec repair`.")
        return parquet.ParquetFile(file).read().to_pylist()[0]


def date_of(name: str) -> date:
    """The run date of a revision or a run, from its folder's name."""
    return date.fromisoformat(name[:10])


class Draft:
    """A revision in the making, where no reader looks."""

    def __init__(self, output: Output, folder: Path, run_date: date, origin: str) -> None:
        self.output = output
        self.folder = folder
        self.run_date = run_date
        self.origin = origin
        self.trimmed = False
        self.files: dict[str, File] = {}

    def add(self, table: str, path: str, source: Path) -> None:
        """Take a file in, or replace one."""
        from pyarrow import parquet

        target = self._link(path, source)
        durable.sync(target)
        with target.open("rb") as content:
            digest = hashlib.file_digest(content, "sha256").hexdigest()
        rows = parquet.read_metadata(target).num_rows if target.suffix == ".parquet" else None
        self.files[path] = File(table=table, path=path, rows=rows, bytes=target.stat().st_size, sha256=digest)

    def reuse(self, revision: Revision, file: File) -> None:
        target = self._link(file.path, self.output.revisions / revision.name / file.path)
        durable.sync(target)
        self.files[file.path] = file

    def drop(self, table: str) -> None:
        for file in [file for file in self.files.values() if file.table == table]:
            (self.folder / self.files.pop(file.path).path).unlink()
        shutil.rmtree(self.folder / table, ignore_errors=True)

    def install(self) -> Revision:
        """Move the whole revision into place. It counts only once current.json names it."""
        name = f"{self.run_date}_{uuid.uuid4().hex[:12]}"
        revision = Revision(name=name, origin=self.origin, trimmed=self.trimmed, files=list(self.files.values()))
        durable.write_text(self.folder / MANIFEST, revision.model_dump_json(indent=1))
        for folder in {(self.folder / path).parent for path in self.files}:
            durable.sync(folder)
        self.output.revisions.mkdir(exist_ok=True)
        durable.put_in_place(self.folder, self.output.revisions / name)
        return revision

    def _link(self, path: str, source: Path) -> Path:
        target = self.folder / path
        target.parent.mkdir(parents=True, exist_ok=True)
        target.unlink(missing_ok=True)
        try:
            os.link(source.resolve(), target)
        except OSError:  # Some shared file systems have no hard links.
            shutil.copyfile(source, target)
        return target


@contextmanager
def scratch(output: Output) -> Iterator[Path]:
    """A folder for whoever holds the output's lock. The next holder clears what a killed one left."""
    folder = output.scratch / uuid.uuid4().hex[:8]
    folder.mkdir(parents=True)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def redraft(output: Output, revision: Revision) -> Iterator[Draft]:
    """A draft that starts with the files of a revision."""
    with scratch(output) as folder:
        draft = Draft(output, folder, date_of(revision.name), revision.origin)
        draft.trimmed = revision.trimmed
        for file in revision.files:
            draft.reuse(revision, file)
        yield draft
