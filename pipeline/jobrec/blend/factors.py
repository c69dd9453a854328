"""A low-rank summary of who touched what. It sees the co-visits that are several steps apart."""

from typing import NamedTuple

import numpy as np

from jobrec import ragged
from jobrec.arrays import Floats, Ints, Longs, unit_rows
from jobrec.history.seekers import Seekers
from jobrec.sparse import Sparse
from jobrec.topk import Rows, pair_scores

RANK = 256
# The busiest users and jobs stand for the rest, so the cost is the same on any large board.
MOST_JOBS, MOST_USERS = 30_000, 50_000
DAMPING = 0.3
ITERATIONS = 4


class Factors(NamedTuple):
    rows: Ints
    """Each job's row below. Row 0 is zeros, for the jobs that were left out."""
    vectors: Floats
    """The right singular vectors."""
    directions: Floats
    """The same, scaled by the singular values and then to length one."""
    weights: Floats

    def features(self, seekers: Seekers, candidates: Rows) -> dict[str, Floats]:
        touched = self.rows[seekers.touches.jobs]
        history = Sparse.in_rows(seekers.touches.starts, touched, self.weights[touched], len(self.weights))
        users, wanted = (
            history.unit_rows().dense_product(self.vectors),
            candidates._replace(values=self.rows[candidates.values]),
        )
        scores, owners = pair_scores(users, self.vectors, wanted), ragged.owners(candidates.starts)
        best = np.full(len(users), np.float32(1e-9))
        np.maximum.at(best, owners, scores)
        return {
            "covisits.latent": scores,
            "covisits.latent_share": scores / best[owners],
            "covisits.latent_cosine": pair_scores(unit_rows(users), self.directions, wanted),
        }


def fit_factors(everyone: Seekers, rank: int = RANK) -> Factors:
    """A truncated SVD of users by jobs, in which busy users and popular jobs count for less."""
    touches = everyone.touches.recent(_busiest(np.diff(everyone.touches.starts), MOST_USERS))
    users_per_job = np.bincount(touches.jobs, minlength=everyone.job_count)
    jobs = _busiest(users_per_job, MOST_JOBS)
    rows = np.zeros(everyone.job_count, np.int32)
    rows[jobs] = np.arange(1, len(jobs) + 1)
    weights = (np.append(1, users_per_job[jobs]) ** -DAMPING).astype(np.float32)
    # At full rank the matrix would only repeat itself.
    rank = min(rank, len(jobs) // 8, len(touches.starts) // 8)
    if not rank:
        nothing = np.zeros((len(weights), 1), np.float32)
        return Factors(rows, nothing, nothing, weights)

    from scipy.sparse import csr_array
    from sklearn.utils.extmath import randomized_svd

    columns, lengths = rows[touches.jobs], np.diff(touches.starts)
    entries = (columns > 0) * weights[columns] * np.repeat(lengths**-DAMPING, lengths).astype(np.float32)
    matrix = csr_array((entries, columns, touches.starts), shape=(len(lengths), len(weights)))
    _, values, axes = randomized_svd(matrix, rank, n_iter=ITERATIONS, random_state=0)
    vectors = np.ascontiguousarray(axes.T)
    vectors[0] = 0
    return Factors(rows, vectors, unit_rows(vectors * values), weights)


def _busiest(counts: Longs, most: int) -> Longs:
    return np.sort(np.argsort(-counts, kind="stable")[: min(most, np.count_nonzero(counts))])
