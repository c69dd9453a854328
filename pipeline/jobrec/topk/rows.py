"""Ragged lists of integers."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from jobrec.topk.arrays import Ints, Longs
from jobrec.topk.jit import compiled


class Rows(NamedTuple):
    """Row r is values[starts[r]:starts[r + 1]], in ascending order."""

    starts: Longs
    values: Ints

    @staticmethod
    def empty(n: int) -> "Rows":
        return Rows(np.zeros(n + 1, np.int64), np.empty(0, np.int32))

    @staticmethod
    def of(row_numbers: ArrayLike, values: ArrayLike, n: int) -> "Rows":
        """Make n rows from (row, value) pairs in any order. A repeated pair counts once."""
        rows, numbers = np.asarray(row_numbers), np.asarray(values)
        if rows.shape != numbers.shape:
            raise ValueError(f"got {rows.size} row numbers for {numbers.size} values")
        check_range(rows, n, "row numbers")
        check_range(numbers, 2**31, "values")
        pairs = rows.astype(np.int64)  # all that follows is in place, since there may be a hundred million
        pairs <<= 32
        np.add(pairs, numbers, out=pairs, dtype=np.int64, casting="unsafe")
        pairs.sort()
        if (repeated := pairs[1:] == pairs[:-1]).any():
            pairs = pairs[np.append(True, ~repeated)]
        return Rows(np.searchsorted(pairs, np.arange(n + 1) << 32), pairs.astype(np.int32))

    def take(self, row_numbers: ArrayLike) -> "Rows":
        """The given rows, in the given order."""
        rows = np.asarray(row_numbers, np.int64)
        check_range(rows, len(self.starts) - 1, "row numbers")
        return Rows(*_take(self.starts, self.values, rows))

    def check(self, n: int, name: str) -> None:
        if len(self.starts) != n + 1 or self.starts[-1] != len(self.values):
            raise ValueError(f"{name} must have {n} rows that cover its values, but has {len(self.starts) - 1}")


def check_range(numbers: Ints | Longs, limit: int, name: str) -> None:
    """Compiled code checks no bounds, so numbers that index an array are checked before it runs."""
    if numbers.size and not 0 <= numbers.min() <= numbers.max() < limit:
        raise ValueError(f"{name} must be from 0 to {limit - 1}, but are from {numbers.min()} to {numbers.max()}")


@compiled
def _take(starts: Longs, values: Ints, rows: Longs) -> tuple[Longs, Ints]:
    new_starts = np.zeros(len(rows) + 1, np.int64)
    for new, old in enumerate(rows):
        new_starts[new + 1] = new_starts[new] + starts[old + 1] - starts[old]
    new_values = np.empty(new_starts[-1], np.int32)
    for new, old in enumerate(rows):
        source, target = np.uint64(starts[old]), np.uint64(new_starts[new])
        for offset in range(np.uint64(new_starts[new + 1] - new_starts[new])):
            new_values[target + offset] = values[source + offset]
    return new_starts, new_values
