"""A bounded heap of the k best (item, score) pairs, for compiled code. Of equal scores the lower item wins.

An entry is one int64 that orders as the pair does: the score's bits above the item's inverted bits.
Entries are kept fully sorted, worst first. Up to a k of several hundred, moving them all in vector registers
is faster than the unpredictable walk down a binary heap.
"""

import numpy as np

from jobrec.topk.arrays import Floats, Ints, Longs
from jobrec.topk.jit import compiled, hot, inlined

VACANT = -0x7F800001 << 32  # item -1 with a score of minus infinity


@inlined
def _ordered(bits: np.int32) -> np.int32:
    """Turn a float's bits into an integer of the same order, or back."""
    return np.int32(bits ^ (bits >> 31 & 0x7FFFFFFF))


@inlined
def _entry(item: int, score: float | np.float32) -> np.int64:
    bits = np.float32(np.float32(score) + np.float32(0)).view(np.int32)  # the sum makes -0.0 equal to 0.0
    return np.int64(_ordered(bits)) << 32 | ~np.int64(item) & 0xFFFFFFFF


@inlined
def _score(entry: int) -> np.float32:
    return np.int32(_ordered(np.int32(entry >> 32))).view(np.float32)


@inlined
def _insert(heap: Longs, entry: np.int64) -> None:
    if entry > heap[0]:
        last = len(heap) - 1
        for position in range(last):  # each takes the next entry, the new one, or keeps its own
            heap[position] = min(max(heap[position], entry), heap[position + 1])
        heap[last] = max(heap[last], entry)


@compiled
def new_heap(k: int) -> Longs:
    """An empty heap with room for k items, k being at least 1."""
    return np.full(k, VACANT, np.int64)


@inlined
def lowest(heap: Longs) -> np.float32:
    """The k-th best score so far: minus infinity until the heap is full."""
    return _score(heap[0])


@inlined
def push(heap: Longs, item: int, score: float | np.float32) -> None:
    """Keep the item if it is among the k best so far. The score is rounded to float32."""
    if score > -np.inf:
        _insert(heap, _entry(item, score))


@hot
def fill(heaps: Longs, floors: Floats) -> None:
    """Fill heaps[part, query] with placeholders, as item -1, that only a score above the query's floor replaces."""
    for part in range(len(heaps)):
        for query in range(len(floors)):
            heaps[part, query].fill(_entry(-1, floors[query]))


@inlined
def merge(heap: Longs, other: Longs) -> None:
    """Push every entry of the other heap."""
    for entry in other:
        _insert(heap, entry)


@hot
def drain(heap: Longs, items: Ints, scores: Floats) -> None:
    """Write the k entries best first, padded with -1 and minus infinity, and leave the heap empty."""
    for rank, entry in enumerate(heap[::-1]):
        items[rank], scores[rank] = ~np.int32(entry), _score(entry)
    heap.fill(VACANT)
