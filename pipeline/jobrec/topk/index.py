"""Items that are rounded once, for many calls of a few queries each. Such a call reads a quarter of the bytes."""

import numpy as np

from jobrec.topk.arrays import Bools, Floats
from jobrec.topk.checks import check_bias, checked_arrays, checked_mask
from jobrec.topk.exact import Search
from jobrec.topk.heap import VACANT
from jobrec.topk.mask import Mask
from jobrec.topk.rounding import room_for_items, round_items
from jobrec.topk.rows import Rows
from jobrec.topk.scan import scan_rounded
from jobrec.topk.sieve import BLOCK
from jobrec.topk.threads import count_threads, run_all, split
from jobrec.topk.top import Top, collected

BYTE_PRODUCTS_PER_FLOAT = 4  # in the same time


class Index:
    def __init__(self, items: Floats, available: Bools, bias: Floats | None = None) -> None:
        """Only the available items can be found, whatever a later mask says."""
        _, self._items, self._bias = checked_arrays(items[:0], items, bias)
        check_bias(self._bias)
        Mask.of(available, Rows.empty(0)).check(0, len(items))
        numbers = np.flatnonzero(available).astype(np.int32)
        self._rounded = room_for_items(len(numbers), items.shape[1])._replace(numbers=numbers)
        round_items(self._items, self._bias, self._rounded, len(numbers), False)

    def top_k(self, queries: Floats, k: int, mask: Mask | None = None) -> Top:
        """The same as `top_k` on the items."""
        arrays = checked_arrays(queries, self._items, self._bias)
        search = Search(*arrays, checked_mask(mask, len(queries), len(self._items), k))
        (n, width), m = queries.shape, len(self._rounded.numbers)
        threads = count_threads(n * m * width // BYTE_PRODUCTS_PER_FLOAT)
        query_parts = split(0, n, threads if n >= BLOCK * threads else 1)
        heaps = np.full((threads // len(query_parts), n, k), VACANT)
        item_parts = zip(heaps, split(0, -(-m // 64), len(heaps)), strict=True)
        calls = [(self._rounded, search, own, *some, *part) for own, part in item_parts for some in query_parts]
        if n:
            run_all(scan_rounded, calls)
        return collected(heaps, threads)
