"""Whole columns of ids, words and times, made from arrays of numbers."""

from collections.abc import Sequence
from datetime import date
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Numbers = NDArray[Any]
HOUR = 3600
DAY = 24 * HOUR


def joined(*parts: pa.Array | str) -> pa.Array:
    return pc.binary_join_element_wise(*parts, "")


def ids(prefix: str, count: int) -> pa.Array:
    return joined(prefix, pc.utf8_lpad(pa.array(np.arange(count)).cast(pa.string()), len(str(count)), "0"))


def pick(words: Sequence[str], positions: Numbers) -> pa.Array:
    return pa.array(words).take(positions)


def times(end: date, seconds: Numbers) -> pa.Array:
    """Wall-clock times, from seconds relative to the start of `end`. What has not happened by then is null."""
    return pa.array(np.datetime64(end, "s") + seconds.astype("timedelta64[s]"), mask=seconds >= 0)


def skewed(random: np.random.Generator, choices: int, count: int) -> Numbers:
    """Draw from range(choices), early ones more often."""
    weights = 1 / np.arange(2, choices + 2)
    return random.choice(choices, count, p=weights / weights.sum())
