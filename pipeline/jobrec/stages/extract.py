"""Writes the board as it stood at the start of the run date, as typed Parquet."""

import shutil
from pathlib import Path

from filelock import FileLock

from jobrec.board import archive
from jobrec.board.extraction import extract_board
from jobrec.errors import JobrecError
from jobrec.night import Facts, Night
from jobrec.progress import log


def run(night: Night, into: Path) -> Facts:
    stored, scratch = night.output, into / "scratch"
    stored.archive.mkdir(exist_ok=True)
    scratch.mkdir()
    try:
        # Runs take turns, so each changed file is parsed once and no run loses another's jobs from the archive.
        with FileLock(stored.archive / "lock"):
            extraction = extract_board(night, into, scratch, stored)
            if extraction.problems:
                raise JobrecError("\n".join(extraction.problems))
            facts = extraction.facts
            facts["archive_generation"] = archive.commit(stored.archive, scratch / "archive")
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
    if extraction.newly_linked:
        # The link to an account can arrive after the account was erased.
        from jobrec.publishing.erasure import forget

        forget(stored, sorted(extraction.newly_linked), follow_links=False)
    log.info("Extracted %s events and %s jobs", f"{facts['rows']['events']:,}", f"{facts['rows']['jobs']:,}")
    for table, reasons in facts["rejected"].items():
        log.warning("Set aside from %s: %s", table, ", ".join(f"{rows:,} {why}" for why, rows in reasons.items()))
    return facts
