"""How a run is doing, or how it ended.

Each stage keeps a marker in the run's folder under `outcomes/`, and holds a lock on it while it works. The system
frees the lock of a killed process, so a marker that is not locked tells of a kill.
"""

import fcntl
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import date
from pathlib import Path
from typing import Literal, NamedTuple

from jobrec import durable
from jobrec.errors import JobrecError
from jobrec.layout import Output
from jobrec.publishing.disk import explaining_full_disk
from jobrec.publishing.revision import date_of

DAY = 24 * 3600
WHOLE_NIGHT = "night"
"""The marker of a process that runs stage after stage."""
State = Literal["running", "published", "refused", "failed", "killed"]


class RefusedError(JobrecError):
    """The gate does not let the night through."""


class Outcome(NamedTuple):
    state: State
    stage: str | None = None
    message: str | None = None


def outcome_of(error: Exception, stage: str) -> Outcome:
    # The text of an unforeseen error can quote the board's rows.
    message = str(error) if isinstance(error, JobrecError) else f"{type(error).__name__}: see the log."
    return Outcome("refused" if isinstance(error, RefusedError) else "failed", stage, message)


class Attempt:
    """One run of one date."""

    def __init__(self, output: Output, name: str) -> None:
        self.output = output
        self.name = name
        self.folder = output.outcomes / name
        self.work = output.work / name
        self.erasure = self.work / "erasure"
        """Exists if someone was erased after the run began, so that its work may hold their id."""

    @property
    def run_date(self) -> date:
        return date_of(self.name)

    @property
    def started_at(self) -> float:
        return _modified(self.folder / "started")

    @property
    def idle_seconds(self) -> float:
        return time.time() - _modified(self.folder)

    def start(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
        self.mark("started")

    def mark(self, name: Literal["started", "published"]) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        (self.folder / name).touch()

    @property
    def published(self) -> bool:
        return (self.folder / "published").exists()

    @contextmanager
    def running(self, stage: str) -> Iterator[None]:
        marker = self.folder / f"{stage}.running"
        draft = durable.draft_of(marker)
        with explaining_full_disk(self.output):
            self.folder.mkdir(parents=True, exist_ok=True)
            draft.touch()
        with draft.open("w") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            draft.replace(marker)
            for state in ("refused", "failed"):
                (self.folder / f"{stage}.{state}").unlink(missing_ok=True)
            try:
                with explaining_full_disk(self.output):
                    yield
            except Exception as error:
                state, _, message = outcome_of(error, stage)
                with suppress(OSError):  # On a full disk the marker's new name still tells the state.
                    marker.replace(self.folder / f"{stage}.{state}").write_text(message or "", encoding="utf-8")
                raise
            marker.unlink(missing_ok=True)

    def is_running(self, stage: str) -> bool:
        with suppress(FileNotFoundError):
            return _is_locked(self.folder / f"{stage}.running")
        return False

    def outcome(self) -> Outcome:
        if self.published:
            return Outcome("published")
        while True:
            with suppress(FileNotFoundError):  # A stage ended while its marker was being read.
                return self._read_markers()

    def _markers(self, state: str) -> list[Path]:
        return sorted(self.folder.glob(f"*.{state}"), key=lambda marker: (marker.stem == WHOLE_NIGHT, marker))

    def _read_markers(self) -> Outcome:
        markers = self._markers("running")
        for marker in markers:
            if _is_locked(marker):
                return Outcome("running", marker.stem)
        for state in ("refused", "failed"):
            for marker in self._markers(state):
                return Outcome(state, marker.stem, marker.read_text(encoding="utf-8") or None)
        if markers:
            return Outcome("killed", markers[0].stem)
        # Between the tasks of a DAG no process runs.
        return Outcome("running" if self.idle_seconds < DAY else "killed")


def attempts(output: Output) -> list[Attempt]:
    """The recent runs, in the order of their start."""
    found = (Attempt(output, folder.name) for folder in output.outcomes.glob("????-??-??_*"))
    return sorted(found, key=lambda attempt: attempt.started_at)


def _modified(path: Path) -> float:
    try:
        return path.stat().st_mtime
    except FileNotFoundError:
        return 0


def _is_locked(marker: Path) -> bool:
    with marker.open() as file:
        try:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    marker.stat()  # Raises if its stage ended well just now.
    return False
