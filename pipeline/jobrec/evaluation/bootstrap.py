"""95% intervals, by drawing users again with replacement."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from jobrec.arrays import Longs

RESAMPLES = 1000
BOUNDS = (0.025, 0.975)
Doubles = NDArray[np.float64]


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


class Bootstrap:
    """One set of resamples serves every method, so that their differences are paired."""

    def __init__(self, users: int) -> None:
        draws = np.random.default_rng(0).multinomial(users, np.full(users, 1 / users), RESAMPLES)
        self._weights = draws.astype(np.float64)
        self._drawn_bits = np.packbits(draws.T > 0, axis=1)

    def mean(self, sums: Doubles, counts: Doubles) -> Estimate:
        """The mean over all lists, from each user's sum and number of lists."""
        resampled = (self._weights @ sums) / (self._weights @ counts)
        return _rounded(sums.sum() / counts.sum(), *np.quantile(resampled, BOUNDS))

    def coverage(self, jobs: Longs, users: Longs, catalogue: int) -> Estimate:
        """The share of the catalogue that was shown, from pairs in the order of their jobs.

        A resample repeats some users and so covers less. It gives the interval's width, not its place.
        """
        reached = np.bitwise_or.reduceat(self._drawn_bits[users], np.flatnonzero(np.diff(jobs, prepend=-1)))
        resampled = np.unpackbits(reached, axis=1, count=RESAMPLES).sum(axis=0) / catalogue
        value = len(reached) / catalogue
        return _rounded(value, *np.clip(value + np.quantile(resampled - np.median(resampled), BOUNDS), 0, 1))


def _rounded(*numbers: float) -> Estimate:
    return Estimate(*(round(float(number), 6) for number in numbers))
