"""The float32 score, and the scans that use nothing else."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from llvmlite import ir
from numba import types

from jobrec.topk.arrays import Bools, Floats, Heaps, Ints
from jobrec.topk.heap import lowest, push
from jobrec.topk.jit import compiled, hot, inlined
from jobrec.topk.mask import Mask, allows
from jobrec.topk.rows import Rows
from jobrec.topk.simd import F32, I32, I64, Builder, vector_code

SPAN = 64  # vectors are worked on in spans of so many dimensions, the last one padded with zeros
MAX_SQUARED_NORM = 1e30  # below this no score overflows
NOT_FINITE = "a vector or a bias holds NaN, infinity or a number too large to score"


class Search(NamedTuple):
    """Everything that decides the lists."""

    queries: Floats
    items: Floats
    bias: Floats
    mask: Mask


def each_span(b: Builder, width: ir.Value, *vectors: ir.Value) -> Iterator[tuple[ir.Value, list[ir.Value]]]:
    """Loop over spans, giving the span's number and each vector's values. The body is emitted again for a part span."""
    kind, whole = ir.VectorType(F32, SPAN), b.udiv(width, I64(SPAN))
    with b.repeat(whole) as span:
        yield span.index, [b.read(b.at(vector, b.mul(span.index, I64(SPAN))), kind) for vector in vectors]
    left = b.trunc(b.urem(width, I64(SPAN)), I32)
    with b.if_then(b.icmp_signed(">", left, I32(0)), likely=False):
        inside = b.icmp_signed("<", ir.VectorType(I32, SPAN)(list(range(SPAN))), b.splat(left, SPAN))
        tails = [b.at(vector, b.mul(whole, I64(SPAN))) for vector in vectors]
        yield whole, [b.llvm(f"masked.load.v{SPAN}f32.p0", kind, tail, I32(1), inside, kind(None)) for tail in tails]


@vector_code(types.float32)
def _dot(b: Builder, left: ir.Value, right: ir.Value, width: ir.Value) -> ir.Value:
    """The order of the additions is fixed, and nothing is fused, so every processor gives the same bits."""
    sums = b.variable(ir.VectorType(F32, 8)(None))
    for _, values in each_span(b, width, left, right):
        b.store(b.fadd(b.load(sums), b.fold(b.fmul(*values), 8)), sums)
    return b.total(b.load(sums))


@inlined
def list_available(available: Bools, item: int, end_item: int, numbers: Ints) -> tuple[int, int]:
    """Fill numbers with the next available items. Return the item after them, and their count."""
    count = 0
    while item < end_item and count < len(numbers):
        numbers[np.uint64(count)] = item
        count += available[np.uint64(item)]
        item += 1
    return item, count


@hot
def _score_items(query: Floats, items: Floats, bias: Floats, numbers: Ints, scores: Floats) -> None:
    for position in range(len(numbers)):
        item = np.uint32(numbers[position])  # unsigned, it needs no check for counting from the end
        scores[position] = _dot(query, items[item], len(query)) + bias[item]


@hot
def score_pairs(
    queries: Floats, items: Floats, bias: Floats, pairs: Rows, scores: Floats, first: int, end: int
) -> None:
    for query in range(first, end):
        row = slice(pairs.starts[query], pairs.starts[query + 1])
        _score_items(queries[query], items, bias, pairs.values[row], scores[row])


@inlined
def offer(search: Search, heaps: Heaps, query: int, numbers: Ints, scores: Floats) -> np.float32:
    """Offer items to a query's heap, and return its new cutoff. The scores are room to work in."""
    _score_items(search.queries[query], search.items, search.bias, numbers, scores)
    heap = heaps[query]
    cutoff = lowest(heap)
    for position in range(len(numbers)):
        if not -np.inf < scores[position] <= cutoff:
            if not np.isfinite(scores[position]):
                raise ValueError(NOT_FINITE)
            if allows(search.mask, query, numbers[position]):
                push(heap, numbers[position], scores[position])
                cutoff = lowest(heap)
    return cutoff


@compiled
def scan_exactly(search: Search, heaps: Heaps, first_query: int, end_query: int, item: int, end_item: int) -> None:
    """Score every pair. For a few queries that costs less than rounding the items would."""
    numbers, scores = np.empty(128, np.int32), np.empty(128, np.float32)
    while item < end_item:
        item, count = list_available(search.mask.available, item, end_item, numbers)
        for query in range(first_query, end_query):
            offer(search, heaps, query, numbers[:count], scores)
