"""The exact search that both models share."""

import numpy as np

from jobrec.arrays import Bools, Floats
from jobrec.topk import Mask, Top, top_k


def nearest(users: Floats, jobs: Floats, placed: Bools, mask: Mask, k: int, bias: Floats | None = None) -> Top:
    """The top k among the jobs that have a vector, for each user whose vector is not all zeros."""
    top = Top(np.full((len(users), k), -1, np.int32), np.full((len(users), k), -np.inf, np.float32))
    known = np.flatnonzero(users.any(axis=1))
    if len(known):
        mask = mask.take(known)._replace(available=mask.available & placed)
        top.items[known], top.scores[known] = top_k(users[known], jobs, k, mask, bias)
    return top
