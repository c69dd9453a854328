"""Writes a generated board."""

from datetime import date
from pathlib import Path
from typing import Literal

import numpy as np
from pyarrow import csv, parquet

from jobrec.demo.audience import Audience
from jobrec.demo.catalogue import SHORTEST_LIFE, Catalogue
from jobrec.demo.columns import DAY

EVENTS_PER_USER = 30


def generate_board(
    folder: Path,
    *,
    users: int,
    jobs: int,
    days: int,
    end: date,
    seed: int = 0,
    events: int | None = None,
    one_visit_share: float = 0,
    texts: bool = True,
    file_format: Literal["csv", "parquet"] = "parquet",
) -> Path:
    """Write `events`, `jobs` and `preferences` as an export at the start of `end` would hold them.

    The log covers `days` days. Times carry no zone, so they suit any `timezone`. A share of the sessions,
    `one_visit_share`, belongs to ids that are seen once; they come on top of `users`.
    """
    if jobs * (SHORTEST_LIFE // DAY - 2) < days + SHORTEST_LIFE // DAY:
        raise ValueError(f"{jobs} jobs are too few to keep one open on each of {days} days.")
    random = np.random.default_rng(seed)
    catalogue = Catalogue(random, jobs, days)
    audience = Audience(random, users, events or users * EVENTS_PER_USER, one_visit_share)
    write = csv.write_csv if file_format == "csv" else parquet.write_table
    folder.mkdir(parents=True, exist_ok=True)
    write(catalogue.table(end, texts), folder / f"jobs.{file_format}")
    write(audience.events(catalogue, days, end), folder / f"events.{file_format}")
    write(audience.wishes(), folder / f"preferences.{file_format}")
    return folder
