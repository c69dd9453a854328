"""One run of one date: what every stage is given."""

import json
import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from pathlib import Path
from typing import TYPE_CHECKING, Any
from zoneinfo import ZoneInfo

from jobrec.errors import JobrecError
from jobrec.layout import Output
from jobrec.plan import STAGES
from jobrec.settings import Settings

if TYPE_CHECKING:
    from jobrec.database import Database

Facts = dict[str, Any]
FACTS_FILE = "facts.json"


def start_of_day(day: date, timezone: str) -> datetime:
    """The first instant of a local day, in UTC and naive like every stored time."""
    return datetime.combine(day, time(), ZoneInfo(timezone)).astimezone(UTC).replace(tzinfo=None)


@dataclass(frozen=True)
class Night:
    board: Path
    output: Output
    date: date
    settings: Settings
    run: str
    """Keeps two runs of one date apart."""

    @property
    def cutoff(self) -> datetime:
        return start_of_day(self.date, self.settings.timezone)

    @property
    def work(self) -> Path:
        return self.output.run_folder(self.date, self.run)

    def folder(self, stage: str, shard: int | None = None) -> Path:
        return self.work / (stage if shard is None else f"{stage}.{shard}")

    def facts(self, stage: str, shard: int | None = None) -> Facts:
        """What a finished stage reported, with its `seconds`."""
        file = self.folder(stage, shard) / FACTS_FILE
        if not file.exists():
            raise JobrecError(f"The stage {stage} has no result in {self.work}. Run the night again from extract.")
        return json.loads(file.read_text(encoding="utf-8"))

    def shards(self, stage: str) -> Sequence[int | None]:
        source = STAGES[stage].shards_from
        return range(self.facts(source)["shards"]) if source else [None]

    def database(self, *stages: str) -> "Database":
        """A database with a view of each Parquet file that these finished stages wrote."""
        from jobrec.database import Database

        # Half of the memory is left to the arrays that queries hand over.
        database = Database(self.settings.memory_gib / 2, self.work / f"spill.{uuid.uuid4().hex}")
        database.set(cutoff=self.cutoff, run_date=self.date, timezone=self.settings.timezone)
        for stage in stages:
            self.facts(stage)
            for file in self.folder(stage).glob("*.parquet"):
                database.view(file.stem, file)
        return database
