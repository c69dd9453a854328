"""Users, as the signals see them."""

from typing import NamedTuple

import numpy as np

from jobrec import ragged
from jobrec.arrays import Bytes, Floats, Ints, Longs
from jobrec.sparse import Sparse
from jobrec.topk import Mask, Rows

VIEW, FAVORITE, APPLY = 1, 2, 4
VISITOR = -1
RECENT_JOBS = 100


class Touches(NamedTuple):
    """The jobs that each user viewed, saved or applied to, the latest first."""

    starts: Longs
    jobs: Ints
    behaviours: Bytes
    days_since_last: Floats
    days_since_first: Floats

    def recent(self, users: Ints | Longs, longest: int = RECENT_JOBS) -> "Touches":
        starts, at = ragged.select(self.starts, users, longest)
        return Touches(starts, self.jobs[at], self.behaviours[at], self.days_since_last[at], self.days_since_first[at])

    def matrix(self, jobs: int, half_life: float = np.inf) -> Sparse:
        """Users by jobs. A job's weight halves with every `half_life` jobs that the user touched after it."""
        return Sparse.in_rows(self.starts, self.jobs, np.exp2(-ragged.places(self.starts) / half_life), jobs)


class Seekers(NamedTuple):
    """People who want a list. One who arrived after the night has the number VISITOR."""

    users: Ints
    touches: Touches
    wishes: Rows
    dismissed: Rows
    mask: Mask

    @staticmethod
    def visitors(starts: Longs, viewed: Ints, catalogue_mask: Mask) -> "Seekers":
        """Visitors who have just viewed these jobs, the latest first. Nothing else is known of them."""
        count, just_now = len(starts) - 1, np.zeros(len(viewed), np.float32)
        nothing, seen = Rows.empty(count), Rows.of(ragged.owners(starts), viewed, count)
        return Seekers(
            np.full(count, VISITOR, np.int32),
            Touches(starts, viewed, np.full(len(viewed), VIEW, np.uint8), just_now, just_now),
            nothing,
            nothing,
            catalogue_mask._replace(excluded=seen, blocked=nothing, required=nothing, query_tags=nothing),
        )

    def take(self, rows: Ints | Longs) -> "Seekers":
        touches, mask = self.touches.recent(rows), self.mask.take(rows)
        return Seekers(self.users[rows], touches, self.wishes.take(rows), self.dismissed.take(rows), mask)

    @property
    def job_count(self) -> int:
        return len(self.mask.available)
