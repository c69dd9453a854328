"""What the blend knows of each job, whoever is asking."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from jobrec.arrays import Floats, Ints
from jobrec.blend.factors import RANK, Factors, fit_factors
from jobrec.history.reading import History
from jobrec.history.seekers import VIEW
from jobrec.signals.trend import fading_count

NEVER = np.float32(1e6)
ATTRIBUTE_SLOTS = 10
JOB_FEATURES = (
    "trend.day",
    "trend.week",
    "trend.month",
    "trend.users",
    "trend.rise",
    "trend.engaged",
    "trend.days_since_last",
    "freshness.days_since_first",
    "freshness.days_since_posted",
)


class Traits(NamedTuple):
    features: Floats
    """Jobs by JOB_FEATURES."""
    originals: Ints
    companies: Ints
    tag_slots: Ints
    """The commonest attributes have features of their own. The others share the last slot."""
    tag_rarity: Floats
    factors: Factors

    def feature(self, name: str) -> Floats:
        return self.features[:, JOB_FEATURES.index(name)]


def fit_traits(history: History, with_factors: bool = True) -> Traits:
    everyone, catalogue = history
    touches, jobs, mask = everyone.touches, everyone.job_count, everyone.mask

    def share(half_life_days: float) -> Floats:
        """As a share of all traffic, so that a busy week and a quiet one read alike."""
        counts = fading_count(touches, jobs, half_life_days)
        return counts / max(counts.sum(), 1)

    users = np.bincount(touches.jobs, minlength=jobs)
    since_last, since_first = np.full(jobs, NEVER), np.full(jobs, -NEVER)
    np.minimum.at(since_last, touches.jobs, touches.days_since_first)
    np.maximum.at(since_first, touches.jobs, touches.days_since_first)
    day, week = share(1), share(5)
    engaged = np.bincount(touches.jobs, touches.behaviours > VIEW, jobs) / (users + 3)
    posted = np.minimum(catalogue.days_since_posted, NEVER)
    features: list[NDArray[Any]] = [
        day,
        week,
        share(30),
        users,
        day / (week + 1e-6),
        engaged,
        since_last,
        np.abs(since_first),
        posted,
    ]

    jobs_per_tag = np.bincount(mask.item_tags.values, minlength=len(mask.tag_groups))
    by_use = np.argsort(-np.bincount(mask.tag_groups, jobs_per_tag), kind="stable")
    slots = np.minimum(np.argsort(by_use), ATTRIBUTE_SLOTS - 1)[mask.tag_groups].astype(np.int32)
    rarity = np.log((jobs + 1) / (jobs_per_tag + 1)).astype(np.float32)
    rows, factors = np.stack(features, axis=1, dtype=np.float32), fit_factors(everyone, RANK if with_factors else 0)
    return Traits(rows, catalogue.originals, catalogue.companies, slots, rarity, factors)
