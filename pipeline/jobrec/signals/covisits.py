"""Jobs that the same users touched."""

from typing import NamedTuple

import numpy as np

from jobrec import ragged
from jobrec.arrays import Floats
from jobrec.history.reading import History
from jobrec.history.seekers import Seekers
from jobrec.sparse import Sparse, product_at, product_top
from jobrec.topk import Mask, Rows, Top

# With these caps and a user's RECENT_JOBS, the work grows in step with events however popular a job is.
USERS_PER_JOB = 500
NEIGHBOURS = 200
MOST_NEIGHBOURS_IN_ALL = 40_000_000


class Covisits(NamedTuple):
    neighbours: Sparse

    def top(self, seekers: Seekers, k: int) -> Top:
        return product_top(seekers.touches.matrix(seekers.job_count), self.neighbours, k, seekers.mask)

    def scores(self, seekers: Seekers, jobs: Rows) -> Floats:
        return product_at(seekers.touches.matrix(seekers.job_count), self.neighbours, jobs)


def fit_covisits(history: History) -> Covisits:
    """Walk from a job to its users and on to their other jobs. Busy users and popular starting jobs count for less."""
    everyone = history.everyone
    jobs, touches = everyone.job_count, everyone.touches.recent(everyone.users)
    users = ragged.owners(touches.starts)
    to_jobs = Sparse.in_rows(touches.starts, touches.jobs, np.diff(touches.starts)[users] ** -0.5, jobs)

    recency = 1 / (1 + touches.days_since_last)
    to_users = Sparse.of(touches.jobs, users, recency, (jobs, len(everyone.users))).strongest(USERS_PER_JOB)
    to_users = to_users._replace(weights=np.ones_like(to_users.weights)).unit_rows()

    not_itself = Mask.of(everyone.mask.available, Rows(np.arange(jobs + 1), np.arange(jobs, dtype=np.int32)))
    k = int(np.clip(MOST_NEIGHBOURS_IN_ALL // max(int(np.count_nonzero(np.diff(to_users.starts))), 1), 10, NEIGHBOURS))
    return Covisits(to_users.capped_product(to_jobs, k, not_itself))
