"""The sources of candidates. Each can be served alone, and the blend orders them together."""

from typing import Protocol

from jobrec.arrays import Floats
from jobrec.history.seekers import Seekers
from jobrec.topk import Rows, Top


class Signal(Protocol):
    def top(self, seekers: Seekers, k: int) -> Top:
        """Each seeker's best jobs among those that they may get. Empty for one of whom the signal knows nothing."""

    def scores(self, seekers: Seekers, jobs: Rows) -> Floats:
        """The score of each seeker's given jobs: higher is better, and 0 where the signal knows nothing."""
