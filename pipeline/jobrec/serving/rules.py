"""Puts into words the rules of the mask that keep a job from a user."""

from collections.abc import Iterator

import numpy as np

from jobrec.arrays import Ints
from jobrec.history.seekers import Seekers
from jobrec.serving.vectors import Vectors

Finding = tuple[str, str]
"""A verdict's name, and a sentence."""


def broken_rules(user: Seekers, job: int, vectors: Vectors) -> Iterator[Finding]:
    mask = user.mask
    if job in mask.excluded.values:
        yield _seen(user, job, vectors)
    tags, demands = mask.item_tags.take([job]).values, mask.item_demands.take([job]).values
    for wish in _unmet(mask.required.values, tags, vectors):
        yield "required_wish", f"The user requires {wish}, which the job lacks."
    for demand in _unmet(demands, mask.query_tags.values, vectors):
        yield "requirement", f"The job requires {demand}, which the user lacks."
    for tag in np.intersect1d(tags, mask.blocked.values):
        yield "blocked_company", f"The user has blocked the company {vectors.tags[tag][1]}."
    if not mask.available[job]:
        yield "repost", "It has been reposted many times since, and only the newest reposts compete for a place."


def _seen(user: Seekers, job: int, vectors: Vectors) -> Finding:
    if job in user.dismissed.values:
        return "seen", "The user has dismissed it."
    reposts = np.count_nonzero(vectors.originals[user.mask.excluded.values] == vectors.originals[job]) - 1
    if reposts and job not in user.touches.jobs:
        return "seen", "The user has already seen it, or has applied to or dismissed a repost of it."
    return "seen", "The user has already seen it."


def _unmet(wanted: Ints, held: Ints, vectors: Vectors) -> Iterator[str]:
    """One of the wanted values of each attribute is enough."""
    groups = vectors.mask.tag_groups[wanted]
    for group in np.setdiff1d(groups, groups[np.isin(wanted, held)]):
        attributes, values = zip(*(vectors.tags[tag] for tag in wanted[groups == group]), strict=True)
        yield f"{attributes[0]} = {' or '.join(values)}"
