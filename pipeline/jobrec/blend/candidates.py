"""Gathers each signal's best jobs, and describes every candidate to the blend."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from jobrec import ragged
from jobrec.arrays import Floats, Ints, Longs
from jobrec.blend.matching import match
from jobrec.blend.traits import JOB_FEATURES, NEVER, Traits
from jobrec.history.seekers import APPLY, Seekers
from jobrec.signals import Signal
from jobrec.signals.likeness import Comparison
from jobrec.signals.words import Words
from jobrec.topk import Rows, Top

JOBS_COMPARED = 8
UNRANKED = np.float32(np.inf)


class Candidates(NamedTuple):
    jobs: Rows
    features: dict[str, Floats]
    """Named `group.feature`. Reasons and each signal's weight go by the group."""
    nameable: Ints
    """The jobs that candidates were compared with. One that the user applied to or dismissed is -1."""
    sources: dict[str, Longs]
    """For each signal, the position in `nameable` of the job that a candidate is most like, or -1."""
    wish: Ints


def unite(lists: Mapping[str, Ints]) -> tuple[Rows, dict[str, Floats]]:
    """All jobs of the top lists, and the rank that each signal gave them."""
    items = np.concatenate(list(lists.values()), axis=1)
    order = np.argsort(items, axis=1)
    ordered = np.take_along_axis(items, order, axis=1)
    is_new = np.diff(ordered, axis=1, prepend=-1) > 0
    positions = np.empty(items.shape, np.int64)
    np.put_along_axis(positions, order, np.cumsum(is_new).reshape(items.shape) - 1, axis=1)
    jobs = Rows(np.concatenate([[0], np.cumsum(is_new.sum(axis=1))]), ordered[is_new])
    ranks = {}
    for (name, listed), at in zip(lists.items(), np.split(positions, len(lists), axis=1), strict=True):
        ranks[name] = np.full(len(jobs.values), UNRANKED)
        ranks[name][at[listed >= 0]] = np.nonzero(listed >= 0)[1] + 1
    return jobs, ranks


def describe(seekers: Seekers, tops: Mapping[str, Top], signals: Mapping[str, Signal], traits: Traits) -> Candidates:
    jobs, ranks = unite({name: top.items for name, top in tops.items()})
    owners = ragged.owners(jobs.starts)
    compared = seekers.touches.recent(np.arange(len(seekers.users)), JOBS_COMPARED)
    comparison = Comparison.of(compared.starts, compared.jobs, jobs, seekers.mask)
    features = {f"{name}.rank": rank for name, rank in ranks.items()}
    sources = {}
    for name, signal in signals.items():
        scores, best = signal.scores(seekers, jobs), tops[name].scores[:, 0]
        features[f"{name}.of_best"] = scores / np.where(best > 0, best, 1).astype(np.float32)[owners]
        if name != "trend":
            first, most, second_most, sources[name] = comparison.by(signal)
            features |= {
                f"{name}.score": scores,
                f"{name}.last_job": first,
                f"{name}.likest_job": most,
                f"{name}.second_likest_job": second_most,
            }
    if "covisits" in signals:
        features |= traits.factors.features(seekers, jobs)
    job_features = zip(JOB_FEATURES, traits.features[jobs.values].T, strict=True)
    features |= {name: values for name, values in job_features if "trend" in signals or not name.startswith("trend")}
    words = signals.get("words")
    matches = match(seekers, jobs, traits, words if isinstance(words, Words) else None)
    features |= matches.features | {name: values[owners] for name, values in _user_features(seekers).items()}
    dismissed = np.isin(ragged.pair_keys(compared.starts, compared.jobs), ragged.pair_keys(*seekers.dismissed))
    nameable = np.where(dismissed | (compared.behaviours & APPLY > 0), np.int32(-1), compared.jobs)
    return Candidates(jobs, features, nameable, sources, matches.wish)


def _user_features(seekers: Seekers) -> dict[str, Floats]:
    touches = seekers.touches
    counts = np.diff(touches.starts)
    absence = np.where(counts > 0, np.append(touches.days_since_last, NEVER)[touches.starts[:-1]], NEVER)
    return {
        "history.jobs": counts.astype(np.float32),
        "history.days_away": absence,
        "history.wishes": np.diff(seekers.wishes.starts).astype(np.float32),
    }
