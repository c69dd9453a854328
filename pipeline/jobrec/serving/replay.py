"""Scores one user again as the night did, to see what became of one job."""

from typing import NamedTuple

import numpy as np

from jobrec.blend.forest import GROUPS
from jobrec.blend.ordering import order_lists
from jobrec.blend.ranker import Ranker
from jobrec.history.seekers import Seekers
from jobrec.serving.rules import Finding
from jobrec.serving.vectors import Vectors


class Part(NamedTuple):
    """What one signal, or one other group of the blend's features, did for a job."""

    name: str
    rank: int | None
    """In the signal's own list, if it is among its candidates."""
    effect: float
    """On the score."""
    share: float
    """Of all that raised the score."""


class Replay:
    def __init__(self, ranker: Ranker, user: Seekers, vectors: Vectors) -> None:
        self.blend, self.vectors = ranker.blend, vectors
        candidates = ranker.candidates(user, vectors.top_k)
        self.jobs, self.features, self.scores = candidates.jobs, candidates.features, ranker.scores(user, candidates)

    def parts(self, job: int) -> list[Part]:
        """The greatest effect first. There are none for a job that was no candidate."""
        at = self.jobs.values == job
        if not at.any():
            return []
        features = {name: values[at] for name, values in self.features.items()}
        effects = dict(zip(GROUPS, self.blend.credit(features)[0].tolist(), strict=True))
        effects["dismissals"] = (self.scores[at] - self.blend.scores(features)).item()
        raised = sum(max(effect, 0) for effect in effects.values()) or 1
        ranks = {name: features[f"{name}.rank"].item() for name in GROUPS if f"{name}.rank" in features}
        known_ranks = {name: int(rank) for name, rank in ranks.items() if np.isfinite(rank)}
        return [
            Part(name, known_ranks.get(name), effect, max(effect, 0) / raised)
            for name, effect in sorted(effects.items(), key=lambda each: -each[1])
            if effect or name in ranks
        ]

    def why_not(self, job: int) -> Finding:
        """For a job that the mask allows, and that is not on the list."""
        vectors, k = self.vectors, self.vectors.top_k
        cap, capped_ranks = vectors.rules.cap_and_ranks
        ranked, uncapped = self._order(cap, capped_ranks), self._order(0, 0)
        twins = [other for other in ranked if vectors.originals[other] == vectors.originals[job] and other != job]
        is_candidate = job in self.jobs.values
        if twins and (is_candidate or twins[0] in ranked[:k]):
            twin = f"{vectors.job_ids[twins[0]]}, which ranked {ranked.index(twins[0]) + 1}"
            return "repost", f"It is a repost of {twin}. Reposts share one place in a list of {k}."
        if not is_candidate:
            return "no_candidate", f"No signal had it among its best jobs: {len(self.scores):,} others were candidates."
        if cap and job in uncapped[:k]:
            return "company_cap", (
                f"By its score it ranked {uncapped.index(job) + 1}, but one company may have only {cap} of the "
                f"first {capped_ranks} places. That moved it to {ranked.index(job) + 1}, and a list holds {k}."
            )
        scores = dict(zip(self.jobs.values.tolist(), self.scores.tolist(), strict=True))
        return "below_k", (
            f"It ranked {ranked.index(job) + 1} of {len(ranked):,} candidates, and a list holds {k}. "
            f"Its score was {scores[job]:.4g}, and that of the last listed job {scores[ranked[:k][-1]]:.4g}."
        )

    def _order(self, cap: int, capped_ranks: int) -> list[int]:
        originals, companies = self.vectors.originals, self.vectors.companies
        _, chosen = order_lists(self.jobs, self.scores, originals, companies, len(self.scores), cap, capped_ranks)
        return self.jobs.values[chosen].tolist()
