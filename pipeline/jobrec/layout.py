"""The layout of the output folder."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path


@dataclass(frozen=True)
class Output:
    root: Path

    def create(self) -> None:
        """Make the folder, closed to everyone but its owner and group."""
        self.root.mkdir(mode=0o750, parents=True, exist_ok=True)

    @property
    def current(self) -> Path:
        return self.root / "current.json"

    @property
    def database(self) -> Path:
        return self.root / "jobrec.duckdb"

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
        """The served night's tuned SentenceTransformer."""
        return self.root / "encoder"

    @property
    def work(self) -> Path:
        return self.root / "work"

    def run_folder(self, run_date: date, run: str) -> Path:
        return self.work / f"{run_date}_{run}"
