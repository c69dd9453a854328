"""A bounded heap of the k best (item, score) pairs, for compiled code. Of equal scores the lower item wins.

An entry orders as the pair does: the score's bits above the item's inverted bits. They are held as a positive
float64, because AVX2 has a minimum and a maximum of those, and none of int64.
Entries are kept fully sorted, worst first. Up to a k of several hundred, moving them all in vector registers
is faster than the unpredictable walk down a binary heap.
"""

import numpy as np

from jobrec.topk.arrays import Floats, Heaps, Ints
from jobrec.topk.jit import compiled, hot, inlined

LAST_ITEM = 0x7FFFFFFE
VACANT = np.int64(0x007FFFFF << 31 | LAST_ITEM + 1).view(np.float64)  # item -1 with a score of minus infinity


@inlined
def _ordered(bits: np.int32) -> np.int32:
    """Turn a float's bits into an integer of the same order, or back."""
    return np.int32(bits ^ (bits >> 31 & 0x7FFFFFFF))


@inlined
def _entry(item: int, score: float | np.float32) -> np.float64:
    bits = np.float32(np.float32(score) + np.float32(0)).view(np.int32)  # the sum makes -0.0 equal to 0.0
    return np.int64(np.int64(_ordered(bits)) + 2**31 << 31 | LAST_ITEM - np.int64(item)).view(np.float64)


@inlined
def _score(entry: np.float64) -> np.float32:
    return np.int32(_ordered(np.int32((np.float64(entry).view(np.int64) >> 31) - 2**31))).view(np.float32)


@inlined
def _item(entry: np.float64) -> np.int64:
    return LAST_ITEM - (np.float64(entry).view(np.int64) & 0x7FFFFFFF)


@inlined
def _insert(heap: Heaps, entry: np.float64) -> None:
    if entry > heap[0]:
        last = len(heap) - 1
        for position in range(last):  # each takes the next entry, the new one, or keeps its own
            # Unlike min and max, these need not mind NaN, so each is one instruction.
            raised = heap[position] if heap[position] > entry else entry
            heap[position] = raised if raised < heap[position + 1] else heap[position + 1]
        heap[last] = max(heap[last], entry)


@compiled
def new_heap(k: int) -> Heaps:
    """An empty heap with room for k items, k being at least 1."""
    return np.full(k, VACANT, np.float64)


@inlined
def lowest(heap: Heaps) -> np.float32:
    """The k-th best score so far: minus infinity until the heap is full."""
    return _score(heap[0])


@inlined
def push(heap: Heaps, item: int, score: float | np.float32) -> None:
    """Keep the item if it is among the k best so far. The score is rounded to float32."""
    if score > -np.inf:
        _insert(heap, _entry(item, score))


@hot
def fill(heaps: Heaps, floors: Floats) -> None:
    """Fill heaps[part, query] with placeholders, as item -1, that only a score above the query's floor replaces."""
    for part in range(len(heaps)):
        for query in range(len(floors)):
            heaps[part, query].fill(_entry(-1, floors[query]))


@inlined
def merge(heap: Heaps, other: Heaps) -> None:
    """Push every entry of the other heap."""
    for entry in other:
        _insert(heap, entry)


@hot
def drain(heap: Heaps, items: Ints, scores: Floats) -> None:
    """Write the k entries best first, padded with -1 and minus infinity, and leave the heap empty."""
    for rank, entry in enumerate(heap[::-1]):
        items[rank], scores[rank] = _item(entry), _score(entry)
    heap.fill(VACANT)
