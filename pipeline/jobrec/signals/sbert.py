"""Jobs whose tuned text vectors lie near the mean of the user's last jobs."""

from typing import NamedTuple

from jobrec.arrays import Bools, Floats, unit_rows
from jobrec.history.seekers import Seekers
from jobrec.signals.nearest import nearest
from jobrec.topk import Index, Rows, Top, pair_scores

HALF_LIFE_JOBS = 5.0


class Sbert(NamedTuple):
    jobs: Floats
    """Unit vectors, and zeros for jobs without text."""
    has_text: Bools

    def top(self, seekers: Seekers, k: int) -> Top:
        return nearest(self.user_vectors(seekers), self.jobs, self.has_text, seekers.mask, k)

    def scores(self, seekers: Seekers, jobs: Rows) -> Floats:
        return pair_scores(self.user_vectors(seekers), self.jobs, jobs)

    def for_visitors(self, available: Bools) -> Index:
        return Index(self.jobs, available & self.has_text)

    def user_vectors(self, seekers: Seekers) -> Floats:
        return unit_rows(seekers.touches.matrix(seekers.job_count, HALF_LIFE_JOBS).dense_product(self.jobs))
