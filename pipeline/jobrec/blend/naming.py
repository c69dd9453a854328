"""Turns the numbers in lists back into the board's ids and values."""

from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from jobrec import ragged
from jobrec.arrays import Ints, Longs
from jobrec.blend.ranker import Lists
from jobrec.schemas import LISTS, REASONS


@dataclass(frozen=True)
class Names:
    job_ids: pa.Array
    attributes: pa.Array
    values: pa.Array

    @staticmethod
    def read(index: Path) -> "Names":
        jobs, tags = (
            pq.read_table(index / "job_index.parquet", columns=["job_id"]),
            pq.read_table(index / "tags.parquet"),
        )
        return Names(*(column.combine_chunks() for column in (jobs["job_id"], tags["attribute"], tags["value"])))

    def recommendations(self, user_ids: pa.Array, lists: Lists) -> pa.Table:
        kinds, jobs, tags = lists.reasons
        columns = [
            user_ids.take(ragged.owners(lists.starts)),
            ragged.places(lists.starts) + 1,
            self.job_ids.take(lists.jobs),
            lists.scores,
            pa.array(REASONS).take(kinds),
            _or_null(self.job_ids, jobs),
            _or_null(self.attributes, tags),
            _or_null(self.values, tags),
        ]
        return pa.table(columns, schema=LISTS["recommendations"])


def _or_null(names: pa.Array, numbers: Ints | Longs) -> pa.Array:
    return names.take(pa.array(numbers, mask=numbers < 0))
