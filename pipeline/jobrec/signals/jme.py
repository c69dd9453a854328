"""Jobs near the user in JME's space.

The score is 1 − ‖u − v‖² / 2. It ranks as the paper's −‖u − v‖ does, is an inner product plus a bias for the kernel,
and is the cosine where vectors have length one. Such vectors cannot say that a job is popular, so a prior adds that.
"""

from typing import NamedTuple

import numpy as np

from jobrec import ragged
from jobrec.arrays import Bools, Floats
from jobrec.history.seekers import VISITOR, Seekers
from jobrec.signals.nearest import nearest
from jobrec.topk import Index, Rows, Top, pair_scores


class Jme(NamedTuple):
    users: Floats
    """Zeros for a user with neither events nor a known wish."""
    jobs: Floats
    placed: Bools
    bias: Floats
    bias_with_prior: Floats
    """For known users. A visitor's scores stay pure nearness, so that they can say how alike two jobs are."""

    @staticmethod
    def of(users: Floats, jobs: Floats, prior: Floats | float = 0) -> "Jme":
        bias = _minus_half_square(jobs)
        return Jme(users, jobs, np.asarray(jobs.any(axis=1)), bias, bias + prior)

    def top(self, seekers: Seekers, k: int) -> Top:
        users = self.user_vectors(seekers)
        top = nearest(users, self.jobs, self.placed, seekers.mask, k, self._bias(seekers))
        return Top(top.items, top.scores + (1 + _minus_half_square(users))[:, None])

    def scores(self, seekers: Seekers, jobs: Rows) -> Floats:
        users, owners = self.user_vectors(seekers), ragged.owners(jobs.starts)
        scores = pair_scores(users, self.jobs, jobs, self._bias(seekers)) + (1 + _minus_half_square(users))[owners]
        return scores * (np.asarray(users.any(axis=1))[owners] & self.placed[jobs.values])

    def for_visitors(self, available: Bools) -> Index:
        return Index(self.jobs, available & self.placed, self.bias)

    def _bias(self, seekers: Seekers) -> Floats:
        return self.bias if (seekers.users == VISITOR).all() else self.bias_with_prior

    def user_vectors(self, seekers: Seekers) -> Floats:
        """A visitor stands at the mean of the jobs that they viewed."""
        trained = seekers.users != VISITOR
        if trained.all():
            return self.users[seekers.users]
        counts = np.maximum(np.diff(seekers.touches.starts), 1).astype(np.float32)
        users = seekers.touches.matrix(seekers.job_count).dense_product(self.jobs) / counts[:, None]
        users[trained] = self.users[seekers.users[trained]]
        return users


def _minus_half_square(vectors: Floats) -> Floats:
    return np.einsum("ij,ij->i", vectors, vectors) / np.float32(-2)
