"""From seekers to their final lists."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from jobrec import ragged
from jobrec.arrays import Floats, Ints, Longs
from jobrec.blend.candidates import Candidates, describe
from jobrec.blend.model import Blend
from jobrec.blend.ordering import order_lists
from jobrec.blend.reasons import Reasons, explain
from jobrec.blend.traits import Traits
from jobrec.history.seekers import Seekers
from jobrec.settings.models import RuleSettings
from jobrec.signals import Signal
from jobrec.signals.likeness import Comparison
from jobrec.signals.trend import Trend
from jobrec.topk import Rows, Top

LEAST_DEPTH = 100
USERS_AT_ONCE = 512


class Lists(NamedTuple):
    """One list per seeker, best first."""

    starts: Longs
    jobs: Ints
    scores: Floats
    reasons: Reasons


@dataclass(frozen=True)
class Ranker:
    signals: Mapping[str, Signal]
    trend: Trend
    traits: Traits
    blend: Blend

    def tops(self, seekers: Seekers, k: int) -> dict[str, Top]:
        signals = {**self.signals, "trend": self.trend}
        return {name: signal.top(seekers, max(k, LEAST_DEPTH)) for name, signal in signals.items()}

    def candidates(self, seekers: Seekers, k: int) -> Candidates:
        return describe(seekers, self.tops(seekers, k), self.signals, self.traits)

    def scores(self, seekers: Seekers, candidates: Candidates) -> Floats:
        scores = self.blend.scores(candidates.features)
        if len(seekers.dismissed.values) and len(scores):
            scores -= self._dismissal_penalty(seekers, candidates.jobs, scores)
        return scores

    def recommend(self, seekers: Seekers, k: int, rules: RuleSettings) -> Lists:
        candidates = self.candidates(seekers, k)
        scores, traits = self.scores(seekers, candidates), self.traits
        starts, chosen = order_lists(
            candidates.jobs, scores, traits.originals, traits.companies, k, *rules.cap_and_ranks
        )
        credit = self.blend.credit({name: values[chosen] for name, values in candidates.features.items()})
        reasons = explain(candidates, chosen, credit, traits)
        return Lists(starts, candidates.jobs.values[chosen], scores[chosen], reasons)

    def _dismissal_penalty(self, seekers: Seekers, jobs: Rows, scores: Floats) -> Floats:
        """A rule rather than a feature, because few boards have enough dismissals to learn from.

        A twin of a dismissed job loses the whole spread of the user's scores; a loosely related one, little.
        """
        comparison = Comparison.of(*seekers.dismissed, jobs, seekers.mask)
        likeness = [
            comparison.by(self.signals[name]).best for name in ("sbert", "words", "jme") if name in self.signals
        ]
        if not likeness:
            return np.zeros_like(scores)
        firsts = jobs.starts[:-1][np.diff(jobs.starts) > 0]
        spread = np.maximum.reduceat(scores, firsts) - np.minimum.reduceat(scores, firsts)
        return spread[ragged.owners(np.append(firsts, len(scores)))] * np.minimum(np.mean(likeness, axis=0), 1) ** 3
