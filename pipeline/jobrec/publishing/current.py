"""current.json: which revisions count, and which one is served. Replacing it is the only commit."""

import fcntl
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime

from jobrec import durable
from jobrec.errors import JobrecError
from jobrec.layout import FORMAT_VERSION, Output
from jobrec.progress import log
from jobrec.publishing.contents import PARTS
from jobrec.publishing.revision import Revision, date_of


@dataclass(frozen=True)
class Current:
    history: dict[date, str]
    """Each published date's revision."""
    served: str
    """One of them, or a trimmed copy of one."""
    held: bool = False
    """Rolled back: new nights join the history, but are not served."""

    @property
    def run_date(self) -> date:
        return date_of(self.served)

    @property
    def revisions(self) -> set[str]:
        return {self.served, *self.history.values()}

    def with_night(self, name: str) -> "Current":
        takes_over = not self.held and date_of(name) >= self.run_date
        return Current({**self.history, date_of(name): name}, name if takes_over else self.served, self.held)

    def with_successor(self, old: str, new: str) -> "Current":
        history = {day: new if name == old else name for day, name in self.history.items()}
        return replace(self, history=history, served=new if self.served == old else self.served)


class DamagedPointerError(JobrecError):
    def __init__(self, output: Output) -> None:
        super().__init__(f"{output.current} is missing or damaged. Run `jobrec repair` to rebuild it.")


def read_current(output: Output) -> Current | None:
    """None until a night is published."""
    # Looked at first, because the stamp is written after current.json.
    was_published = output.views_stamp.exists() and any(output.revisions.glob("*"))
    try:
        pointer = json.loads(output.current.read_bytes())
        if pointer["format_version"] > FORMAT_VERSION:
            raise JobrecError(
                f"{output.root} has format {pointer['format_version']}, and this jobrec knows formats up to "
                f"{FORMAT_VERSION}. Upgrade jobrec."
            )
        return Current(
            {date_of(name): name for name in pointer["nights"].values()}, pointer["revision"], pointer["held"]
        )
    except (FileNotFoundError, NotADirectoryError):
        if not was_published:
            return None
    except (ValueError, KeyError, TypeError):
        pass
    raise DamagedPointerError(output)


def require_current(output: Output) -> Current:
    current = read_current(output)
    if current is None:
        raise JobrecError(f"No night is published in {output.root}.")
    return current


@contextmanager
def locked(output: Output) -> Iterator[None]:
    """Be the only one who changes what is published. The system frees the lock of a process that dies."""
    if not output.work.is_dir() and not output.revisions.is_dir():
        raise JobrecError(f"{output.root} is not an output folder of jobrec.")
    with output.lock.open("a") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            log.info("Waiting for another jobrec to finish changing %s", output.root)
            fcntl.flock(file, fcntl.LOCK_EX)
        shutil.rmtree(output.scratch, ignore_errors=True)
        for draft in output.root.glob(f"{output.current.name}.draft-*"):
            draft.unlink()
        yield


def commit(output: Output, before: Current | None, after: Current) -> None:
    # A revision's grace for readers runs from its folder's time.
    for name in before.revisions - after.revisions if before else ():
        with suppress(FileNotFoundError):
            os.utime(output.revisions / name)
    pointer = {
        "format_version": FORMAT_VERSION,
        "run_date": str(after.run_date),
        "revision": after.served,
        "held": after.held,
        "changed_at": datetime.now(UTC).isoformat(timespec="seconds"),
        "files": [
            {**file.model_dump(), "path": f"{output.revisions.name}/{after.served}/{file.path}"}
            for file in Revision.read(output, after.served).files
            if file.table in PARTS and PARTS[file.table].served
        ],
        # The views show the keys, and take the last for the served one.
        "nights": {name: name for day, name in sorted(after.history.items()) if day != after.run_date}
        | {after.served: after.history[after.run_date]},
    }
    durable.write_text(output.current, json.dumps(pointer, indent=1) + "\n")
