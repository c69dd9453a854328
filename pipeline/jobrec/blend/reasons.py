"""Gives each recommendation the reason that did most for its score, among those that the facts bear out."""

from typing import NamedTuple

import numpy as np

from jobrec.arrays import Floats, Ints, Longs
from jobrec.blend.candidates import Candidates
from jobrec.blend.forest import GROUPS
from jobrec.blend.traits import Traits
from jobrec.schemas import REASONS

RECENT_DAYS = 14
NONE = -1


class Reasons(NamedTuple):
    kinds: Longs
    """Positions in REASONS."""
    jobs: Ints
    tags: Ints


def explain(candidates: Candidates, chosen: Longs, credit: Floats, traits: Traits) -> Reasons:
    jobs, wish = candidates.jobs.values[chosen], candidates.wish[chosen]
    has_history = candidates.features["history.jobs"][chosen] > 0
    nameable = np.append(candidates.nameable, NONE)  # The last entry stands for "no source".

    def kind(name: str, holds: object, otherwise: Longs | int = NONE) -> Longs:
        return np.where(np.asarray(holds), REASONS.index(name), otherwise)

    by_wish = kind("wish", wish >= 0)
    # A user who has only stated wishes is placed by them, also near jobs that meet none of them.
    has_only_other_wishes = (candidates.features["history.wishes"][chosen] > 0) & (wish < 0)
    by_history = kind("history", has_history | has_only_other_wishes, by_wish)
    kinds, sources = np.full((2, len(chosen), len(GROUPS)), NONE)
    for signal, source in candidates.sources.items():
        group = GROUPS.index(signal)
        sources[:, group] = nameable[source[chosen]]
        named = kind("viewed_together" if signal == "covisits" else "similar_job", sources[:, group] >= 0, by_history)
        kinds[:, group] = np.where(candidates.features[f"{signal}.score"][chosen] > 0, named, NONE)
    if "words" in candidates.sources:
        sources[:, GROUPS.index("attributes")] = sources[:, GROUPS.index("words")]
    shares_attributes = candidates.features["attributes.rarity"][chosen] > 0
    by_attributes = kind("similar_job", sources[:, GROUPS.index("attributes")] >= 0, by_history)
    kinds[:, GROUPS.index("attributes")] = np.where(shares_attributes, by_attributes, NONE)
    kinds[:, GROUPS.index("wishes")] = by_wish
    is_new = kind("new_job", traits.feature("freshness.days_since_posted")[jobs] < RECENT_DAYS)
    kinds[:, GROUPS.index("freshness")] = is_new
    is_touched = traits.feature("trend.days_since_last")[jobs] < RECENT_DAYS
    kinds[:, GROUPS.index("trend")] = kind("trending", is_touched, is_new)

    best = np.arange(len(chosen)), np.where(kinds == NONE, -np.inf, credit).argmax(axis=1)
    final = kind("filler", kinds[best] == NONE, kinds[best])
    return Reasons(
        final,
        np.where(final == REASONS.index("filler"), NONE, sources[best]).astype(np.int32),
        np.where(final == REASONS.index("wish"), wish, NONE).astype(np.int32),
    )
