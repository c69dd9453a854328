"""A bounded heap of the k best (item, score) pairs, for compiled code. Of equal scores the lower item wins.

An entry is one int64 that orders as the pair does: the score's bits above the item's inverted bits.
The worst entry is at the root.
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
def _replace_root(heap: Longs, size: int, entry: int) -> None:
    parent, child = 0, 1
    while child < size:
        child += heap[min(child + 1, size - 1)] < heap[child]
        if entry <= heap[child]:
            break
        heap[parent] = heap[child]
        parent, child = child, 2 * child + 1
    heap[parent] = entry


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
    entry = _entry(item, score)
    if entry > heap[0] and score > -np.inf:
        _replace_root(heap, len(heap), entry)


@hot
def fill(heaps: Longs, floors: Floats) -> None:
    """Fill each row with placeholders, as item -1, that only a score above the row's floor replaces."""
    for row in range(len(heaps)):
        heaps[row].fill(_entry(-1, floors[row]))


@inlined
def merge(heap: Longs, other: Longs) -> None:
    """Push every entry of the other heap."""
    for entry in other:
        if entry > heap[0]:
            _replace_root(heap, len(heap), entry)


@hot
def drain(heap: Longs, items: Ints, scores: Floats) -> None:
    """Write the k entries best first, padded with -1 and minus infinity, and leave the heap empty."""
    for last in range(len(heap) - 1, -1, -1):
        items[last], scores[last] = ~np.int32(heap[0]), _score(heap[0])
        _replace_root(heap, last, heap[last])
        heap[last] = VACANT
