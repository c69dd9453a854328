"""How like some of a user's jobs each candidate is: the score that a visitor who viewed only that job would give it."""

from typing import NamedTuple

import numpy as np

from jobrec import ragged
from jobrec.arrays import Floats, Ints, Longs
from jobrec.history.seekers import Seekers
from jobrec.signals import Signal
from jobrec.topk import Mask, Rows, compiled


class Likeness(NamedTuple):
    """One entry per candidate. All are 0, and `source` is -1, for a user without jobs."""

    first: Floats
    best: Floats
    second_best: Floats
    source: Longs
    """Which of the given jobs the candidate is most like, as a position among all users' jobs."""


class Comparison(NamedTuple):
    """Each user's jobs set beside each of that user's candidates."""

    starts: Longs
    candidates: Rows
    visitors: Seekers
    repeated: Rows

    @staticmethod
    def of(starts: Longs, jobs: Ints, candidates: Rows, mask: Mask) -> "Comparison":
        visitors = Seekers.visitors(np.arange(len(jobs) + 1), jobs, mask)
        return Comparison(starts, candidates, visitors, candidates.take(ragged.owners(starts)))

    def by(self, signal: Signal) -> Likeness:
        return summarise(self.starts, self.candidates.starts, signal.scores(self.visitors, self.repeated))


@compiled
def summarise(job_starts: Longs, candidate_starts: Longs, scores: Floats) -> Likeness:
    """`scores` holds, for each job of a user in turn, one score for each of the user's candidates."""
    first, best, second_best = np.zeros((3, candidate_starts[-1]), np.float32)
    source, at = np.full(candidate_starts[-1], -1), 0
    for user in range(len(job_starts) - 1):
        for job in range(job_starts[user], job_starts[user + 1]):
            for candidate in range(candidate_starts[user], candidate_starts[user + 1]):
                score = scores[at]
                at += 1
                if job == job_starts[user]:
                    first[candidate] = score
                second_best[candidate] = max(second_best[candidate], min(score, best[candidate]))
                source[candidate] = job if score > best[candidate] else source[candidate]
                best[candidate] = max(best[candidate], score)
    return Likeness(first, best, second_best, source)
