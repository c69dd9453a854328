"""The entry points."""

from typing import NamedTuple

import numpy as np
from numba import njit

from jobrec.topk.arrays import Floats, Ints
from jobrec.topk.heap import drain, lowest, new_heap, push
from jobrec.topk.mask import Mask, allows
from jobrec.topk.rows import Rows


class Top(NamedTuple):
    """One row per query, best first, padded with -1 and minus infinity."""

    items: Ints
    scores: Floats


@njit(cache=True, fastmath=True)
def _dot(a, b):
    total = np.float32(0)
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@njit(cache=True)
def _scan(queries, items, bias, mask, top):
    heap = new_heap(top.items.shape[1])
    for query in range(len(queries)):
        for item in range(len(items)):
            if mask.available[item]:
                score = _dot(queries[query], items[item]) + bias[item]
                if score > lowest(heap) and allows(mask, query, item):
                    push(heap, item, score)
        drain(heap, top.items[query], top.scores[query])


@njit(cache=True)
def _pairs(queries, items, bias, candidates):
    scores = np.empty(len(candidates.values), np.float32)
    for query in range(len(queries)):
        for at in range(candidates.starts[query], candidates.starts[query + 1]):
            scores[at] = _dot(queries[query], items[candidates.values[at]]) + bias[candidates.values[at]]
    return scores


def top_k(queries: Floats, items: Floats, k: int, mask: Mask | None = None, bias: Floats | None = None) -> Top:
    top = Top(np.empty((len(queries), k), np.int32), np.empty((len(queries), k), np.float32))
    mask = mask or Mask.of(np.ones(len(items), np.bool_), Rows.empty(len(queries)))
    _scan(queries, np.asarray(items), np.zeros(len(items), np.float32) if bias is None else bias, mask, top)
    return top


def pair_scores(queries: Floats, items: Floats, candidates: Rows, bias: Floats | None = None) -> Floats:
    return _pairs(queries, np.asarray(items), np.zeros(len(items), np.float32) if bias is None else bias, candidates)
