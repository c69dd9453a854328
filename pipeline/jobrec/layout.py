"""The layout of the output folder."""

import stat
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from jobrec.errors import JobrecError

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Output:
    root: Path

    def create(self) -> None:
        """Make the folder, closed to everyone but its owner and group."""
        try:
            self.root.mkdir(mode=0o750, parents=True, exist_ok=True)
            self.work.mkdir(mode=0o770, exist_ok=True)
        except (FileExistsError, NotADirectoryError, PermissionError) as error:
            raise JobrecError(f"{self.root} cannot be the output folder: {error.strerror}.") from None
        mode = stat.S_IMODE(self.root.stat().st_mode)
        # A folder that is shared, or another account's, stays as it is. The command's umask closes the files in it.
        if mode & stat.S_IRWXO and not mode & stat.S_ISVTX:
            with suppress(PermissionError):
                self.root.chmod(mode & ~stat.S_IRWXO)

    @property
    def current(self) -> Path:
        return self.root / "current.json"

    @property
    def database(self) -> Path:
        return self.root / "jobrec.duckdb"

    @property
    def views_stamp(self) -> Path:
        """What the database's views were made from, so that a night need not open it."""
        return self.root / ".views"

    @property
    def lock(self) -> Path:
        return self.root / ".lock"

    @property
    def scratch(self) -> Path:
        return self.root / ".scratch"

    @property
    def revisions(self) -> Path:
        return self.root / "revisions"

    @property
    def outcomes(self) -> Path:
        """How each recent run ended."""
        return self.root / "outcomes"

    @property
    def reports(self) -> Path:
        return self.root / "reports"

    def report(self, run_date: date, *, stopped: bool = False) -> Path:
        """A rerun that stops leaves the page of the published night alone."""
        return self.reports / f"{run_date}{'.stopped' if stopped else ''}.html"

    @property
    def overrulings(self) -> Path:
        return self.root / "overruled.json"

    @property
    def identities(self) -> Path:
        """Every link between ids that a published night has known."""
        return self.root / "identities.parquet"

    @property
    def archive(self) -> Path:
        """Jobs that have left the board's table. It cannot be rebuilt."""
        return self.root / "archive"

    @property
    def ledger(self) -> Path:
        """Who was erased. It cannot be rebuilt."""
        return self.root / "ledger"

    @property
    def parsed_files(self) -> Path:
        return self.root / "cache" / "parsed"

    @property
    def transformers(self) -> Path:
        """One folder for each tuned transformer, with the vectors of the texts that it has encoded."""
        return self.root / "transformers"

    @property
    def encoder(self) -> Path:
        """A link to the served night's tuned SentenceTransformer."""
        return self.root / "encoder"

    @property
    def work(self) -> Path:
        return self.root / "work"

    def run_folder(self, run_date: date, run: str) -> Path:
        return self.work / f"{run_date}_{run}"
