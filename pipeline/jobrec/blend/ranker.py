"""From seekers to their final lists."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np

from jobrec import ragged
from jobrec.arrays import Floats, Ints, Longs
from jobrec.batches import MOST_THREADS, batches_of, side_by_side
from jobrec.blend.candidates import Candidates, describe
from jobrec.blend.model import Blend
from jobrec.blend.ordering import order_lists
from jobrec.blend.reasons import Reasons, explain
from jobrec.blend.traits import Traits
from jobrec.history.seekers import Seekers
from jobrec.progress import track
from jobrec.settings.models import RuleSettings
from jobrec.signals import Signal
from jobrec.signals.jme import Jme
from jobrec.signals.likeness import Comparison
from jobrec.signals.sbert import Sbert
from jobrec.signals.trend import Trend
from jobrec.topk import Rows, Top

LEAST_DEPTH = 100
USERS_AT_ONCE = 512
USERS_PER_PASS = 16 * USERS_AT_ONCE
Result = TypeVar("Result")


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

    def tops(self, seekers: Seekers, k: int, found: Mapping[str, Top] | None = None) -> dict[str, Top]:
        signals, found = {**self.signals, "trend": self.trend}, found or {}
        return {name: found.get(name) or signal.top(seekers, max(k, LEAST_DEPTH)) for name, signal in signals.items()}

    def candidates(self, seekers: Seekers, k: int, found: Mapping[str, Top] | None = None) -> Candidates:
        return describe(seekers, self.tops(seekers, k, found), self.signals, self.traits)

    def in_batches(
        self, work: Callable[[Ints, Seekers, Candidates], Result], seekers: Seekers, k: int, label: str
    ) -> Iterator[Result]:
        """Hand `work` each batch's places, seekers and candidates. One pass over the vectors serves many batches."""
        dense = {name: signal for name, signal in self.signals.items() if isinstance(signal, Jme | Sbert)}

        def searched() -> Iterator[tuple[Ints, dict[str, Top]]]:
            for places in track(batches_of(np.arange(len(seekers.users), dtype=np.int32), USERS_PER_PASS), label):
                in_pass = seekers.take(places)
                tops = {name: signal.top(in_pass, max(k, LEAST_DEPTH)) for name, signal in dense.items()}
                for rows in batches_of(places - places[0], USERS_AT_ONCE):
                    yield places[rows], {name: Top(top.items[rows], top.scores[rows]) for name, top in tops.items()}

        def finish(batch: tuple[Ints, dict[str, Top]]) -> Result:
            own = seekers.take(batch[0])
            return work(batch[0], own, self.candidates(own, k, batch[1]))

        return side_by_side(finish, searched(), MOST_THREADS)

    def scores(self, seekers: Seekers, candidates: Candidates) -> Floats:
        scores = self.blend.scores(candidates.features)
        if len(seekers.dismissed.values) and len(scores):
            scores -= self._dismissal_penalty(seekers, candidates.jobs, scores)
        return scores

    def recommend(self, seekers: Seekers, k: int, rules: RuleSettings, candidates: Candidates | None = None) -> Lists:
        candidates = candidates or self.candidates(seekers, k)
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
