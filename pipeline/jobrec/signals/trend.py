"""What many users have touched lately."""

from typing import NamedTuple

import numpy as np

from jobrec.arrays import Floats, Ints
from jobrec.history.reading import History
from jobrec.history.seekers import Seekers, Touches
from jobrec.topk import Mask, Rows, Top, allows, compiled

HALF_LIFE_DAYS = 2.0
# Orders the jobs that nobody has touched lately, and all of them on a quiet board.
SLOW_HALF_LIFE_DAYS, SLOW_WEIGHT = 60.0, 0.02


class Trend(NamedTuple):
    heat: Floats
    order: Ints
    """The open jobs, hottest first, with one of each job's reposts."""

    def top(self, seekers: Seekers, k: int) -> Top:
        jobs = _first_allowed(self.order, seekers.mask, len(seekers.users), k)
        return Top(jobs, np.where(jobs >= 0, self.heat[jobs], np.float32(-np.inf)))

    def scores(self, seekers: Seekers, jobs: Rows) -> Floats:
        return self.heat[jobs.values]


def fading_count(touches: Touches, jobs: int, half_life_days: float) -> Floats:
    """How many users touched each job, each counting half as much for every half-life since."""
    return np.bincount(touches.jobs, np.exp2(-touches.days_since_first / half_life_days), jobs).astype(np.float32)


def fit_trend(history: History) -> Trend:
    everyone, catalogue = history
    touches, jobs = everyone.touches, everyone.job_count
    # Being posted counts as one touch, so that a job that nobody has seen yet has a chance.
    posting = np.exp2(-np.maximum(catalogue.days_since_posted, 0) / HALF_LIFE_DAYS)
    slow = SLOW_WEIGHT * fading_count(touches, jobs, SLOW_HALF_LIFE_DAYS)
    heat = fading_count(touches, jobs, HALF_LIFE_DAYS) + slow + posting
    open_jobs = np.flatnonzero(everyone.mask.available).astype(np.int32)
    order = open_jobs[np.argsort(-heat[open_jobs], kind="stable")]
    return Trend(heat, order[np.sort(np.unique(catalogue.originals[order], return_index=True)[1])])


@compiled
def _first_allowed(order: Ints, mask: Mask, seekers: int, k: int) -> Ints:
    jobs = np.full((seekers, k), -1, np.int32)
    for seeker in range(seekers):
        found = 0
        for job in order:
            if allows(mask, seeker, job):
                jobs[seeker, found] = job
                found += 1
                if found == k:
                    break
    return jobs
