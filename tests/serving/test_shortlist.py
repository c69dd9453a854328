import numpy as np
import pytest

from jobrec.arrays import unit_rows
from jobrec.history.seekers import Seekers
from jobrec.serving.shortlist import Shortlist
from jobrec.signals.jme import Jme
from jobrec.signals.sbert import Sbert
from jobrec.topk import Mask, Rows

JOBS = 2000


@pytest.mark.parametrize("width", [3, 70, 256])
@pytest.mark.parametrize("spread", [0, 0.01, 1])
def test_it_finds_just_what_the_signal_does_even_where_rounding_blurs_the_order(width, spread):
    random = np.random.default_rng(width)
    centres = random.standard_normal((4, width))
    vectors = (centres[np.arange(JOBS) % 4] + spread * random.standard_normal((JOBS, width))).astype(np.float32)
    vectors[::9] = 0
    mask = Mask.of(random.random(JOBS) < 0.8, Rows.empty(0))

    for signal in Sbert(unit_rows(vectors), vectors.any(axis=1)), Jme.of(vectors[:0], vectors, np.zeros(JOBS, "f4")):
        shortlist = Shortlist(signal, mask.available)
        for viewed in [], [0], [1], [2, 9, 6], range(100):
            visitor = Seekers.visitors(np.array([0, len(viewed)]), np.array(viewed, np.int32), mask)
            for k in 1, 100, JOBS:
                assert np.array_equal(shortlist.top(visitor, k), signal.top(visitor, k).items)
