"""Work on ragged rows, where row r holds the entries from starts[r] up to starts[r + 1]."""

import numpy as np

from jobrec.arrays import Ints, Longs


def starts_of(sorted_owners: Ints | Longs, rows: int) -> Longs:
    return np.concatenate([[0], np.cumsum(np.bincount(sorted_owners, minlength=rows))])


def owners(starts: Longs) -> Ints:
    """The row of each entry."""
    return np.repeat(np.arange(len(starts) - 1, dtype=np.int32), np.diff(starts))


def places(starts: Longs) -> Longs:
    """Each entry's place in its row, from 0."""
    return np.arange(starts[-1]) - np.repeat(starts[:-1], np.diff(starts))


def select(starts: Longs, rows: Ints | Longs, longest: int) -> tuple[Longs, Longs]:
    """The new starts of these rows, each cut to its first entries, and where those entries were."""
    lengths = np.minimum(starts[rows + 1] - starts[rows], longest)
    new_starts = np.concatenate([[0], np.cumsum(lengths)])
    return new_starts, np.repeat(starts[rows], lengths) + places(new_starts)


def pair_keys(starts: Longs, values: Ints) -> Longs:
    """One number for each entry, which tells both its row and its value."""
    return owners(starts).astype(np.int64) << 32 | values
