"""The result of a search, collected from the heaps of its threads."""

from typing import NamedTuple

import numpy as np

from jobrec.topk.arrays import Floats, Heaps, Ints
from jobrec.topk.heap import drain, merge
from jobrec.topk.jit import hot
from jobrec.topk.threads import run_all, split


class Top(NamedTuple):
    """One row per query, best first, padded with -1 and minus infinity."""

    items: Ints
    scores: Floats


def collected(heaps: Heaps, threads: int) -> Top:
    _, n, k = heaps.shape
    top = Top(np.empty((n, k), np.int32), np.empty((n, k), np.float32))
    run_all(_collect, [(heaps, *top, *part) for part in split(0, n, min(threads, 1 + n // 64))])
    return top


@hot
def _collect(heaps: Heaps, items: Ints, scores: Floats, first_query: int, end_query: int) -> None:
    for query in range(first_query, end_query):
        for part in range(1, len(heaps)):
            merge(heaps[0, query], heaps[part, query])
        drain(heaps[0, query], items[query], scores[query])
