"""Small boards written as text, and what extract makes of them."""

import gzip
from datetime import date
from functools import cached_property

import pyarrow.parquet as pq

from jobrec.board.sources import Sources
from jobrec.board.tables import Table
from jobrec.layout import Output
from jobrec.ledger import Ledger
from jobrec.night import Night
from jobrec.runner import begin_night, run_stage
from jobrec.schemas import BOARD
from jobrec.settings import load_settings

DAY = date(2026, 3, 20)
HEADER = "user_id,job_id,event_type,occurred_at\n"
EVENTS = HEADER + "ann,1,view,2026-03-10T08:00:00Z\nann,2,apply,2026-03-11T09:30:00Z\nbob,1,view,2026-03-12T10:00:00Z\n"
JOBS = "job_id,title\n1,Nurse\n2,Welder\n"


def views(count, user="user", job="1"):
    """Rows of distinct users, without a header."""
    return "".join(f"{user}{number},{job},view,2026-03-15T12:00:00Z\n" for number in range(count))


class Board:
    def __init__(self, root):
        self.folder, self.output = root / "it's a [board]", root / "the 'output' *"
        self.folder.mkdir()
        self.write({"events.csv": EVENTS, "jobs.csv": JOBS})

    def write(self, files):
        """None removes a file. Text for a .gz name is compressed."""
        for name, content in files.items():
            file = self.folder / name
            file.parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                file.unlink()
            elif isinstance(content, str):
                file.write_bytes(gzip.compress(content.encode()) if name.endswith(".gz") else content.encode())
            elif isinstance(content, bytes):
                file.write_bytes(content)
            else:
                pq.write_table(content, file)
        return self

    def extract(self, day=DAY, *overrides):
        night = begin_night(self.folder, self.output, day, overrides)
        return Extracted(night, run_stage(night, "extract"))

    def parse(self, table, *overrides):
        """One table's rows before they are cut at a date, which is far quicker than a whole extract."""
        night = Night(self.folder, Output(self.output), DAY, load_settings(self.folder, overrides), "parse")
        with night.database() as database:
            sources = Sources(night, Ledger(night.output), night.output.parsed_files, database)
            files = sources.parse(Table.of(table, night.settings)).rows
        rows = [row for file in files for row in pq.ParquetFile(file).read().to_pylist()]
        return sorted(rows, key=lambda row: (row["file"], row["position"]))


class Extracted:
    def __init__(self, night, facts):
        self.night, self.facts = night, facts
        files = night.folder("extract").glob("*.parquet")
        self.arrow = {file.stem: pq.ParquetFile(file).read() for file in files}

    def rows(self, table, *columns):
        chosen = self.arrow[table].select(columns) if columns else self.arrow[table]
        return sorted((tuple(row.values()) for row in chosen.to_pylist()), key=str)

    def values(self, table, column):
        return set(self.arrow[table][column].to_pylist())

    @cached_property
    def tables(self):
        return {table: self.rows(table) for table in BOARD}

    @property
    def open_jobs(self):
        return {job for job, closed_at in self.rows("jobs", "job_id", "closed_at") if closed_at is None}
