"""The exact nearest jobs of one visitor, found by reading a quarter of the bytes.

For one query the kernel reads every float, since rounding the jobs would cost more than it saves. A server can round
them once. The rounded jobs only rule out those that cannot be among the best; the kernel scores the rest.
"""

from typing import NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numpy.typing import NDArray

from jobrec.arrays import Bools, Floats, Ints, Longs
from jobrec.history.seekers import Seekers
from jobrec.signals.jme import Jme
from jobrec.signals.sbert import Sbert
from jobrec.topk import Mask, Rows, allows, compiled, lowest, new_heap, pair_scores, push
from jobrec.topk.jit import hot
from jobrec.topk.simd import F32, I8, I64, Builder, vector_code

PANEL = 64
"""So many jobs are scored side by side, in vector registers."""
SUM_ERROR = 2e-4
"""Covers the rounding of float32 sums, as a share of their terms."""


class Rounded(NamedTuple):
    jobs: Ints
    codes: NDArray[np.int8]
    """Panels by dimensions by jobs."""
    scales: Floats
    errors: Floats
    """How far a job's rounded score can be from its true one, for a query of length one."""
    bias: Floats


class Shortlist:
    def __init__(self, signal: Sbert | Jme, available: Bools) -> None:
        placed = signal.has_text if isinstance(signal, Sbert) else signal.placed
        self.bias = np.zeros(len(placed), np.float32) if isinstance(signal, Sbert) else signal.bias
        self.signal = signal
        self.rounded = _round(signal.jobs, np.flatnonzero(placed & available).astype(np.int32), self.bias)

    def top(self, visitor: Seekers, k: int) -> Ints:
        """The same as the `items` of the signal's own `top`."""
        top, query = np.full((1, k), -1, np.int32), self.signal.user_vectors(visitor)
        if query.any():
            jobs = _contenders(query[0], self.rounded, visitor.mask, k)
            scores = pair_scores(query, self.signal.jobs, Rows(np.array([0, len(jobs)]), jobs), self.bias)
            top[0, : len(jobs)] = jobs[np.argsort(-scores, kind="stable")[:k]]
        return top


@compiled
def _round(vectors: Floats, jobs: Ints, bias: Floats) -> Rounded:
    codes = np.zeros((-(-len(jobs) // PANEL), vectors.shape[1], PANEL), np.int8)
    scales, errors = np.empty(len(jobs), np.float32), np.empty(len(jobs), np.float32)
    for place, job in enumerate(jobs):
        scales[place] = scale = np.float32(max(np.abs(vectors[job]).max() / 127, 1e-15))
        lost = whole = 0.0
        for dimension, value in enumerate(vectors[job]):
            codes[place // PANEL, dimension, place % PANEL] = code = np.rint(value / scale)
            lost += (value - code * scale) ** 2
            whole += value**2
        errors[place] = np.sqrt(lost) + SUM_ERROR * np.sqrt(whole)
    return Rounded(jobs, codes, scales, errors, bias[jobs])


@compiled
def _contenders(query: Floats, rounded: Rounded, mask: Mask, k: int) -> Ints:
    """The allowed jobs whose highest possible score reaches the k-th best of the lowest possible ones."""
    jobs, ceilings, floors = np.empty_like(rounded.jobs), np.empty_like(rounded.scales), new_heap(k)
    length, products = np.float32(np.sqrt(np.sum(query * query))), np.empty(PANEL, np.float32)
    count = _sift(query, length, rounded, mask, products, floors, jobs, ceilings)
    return jobs[:count][ceilings[:count] >= lowest(floors)]


@vector_code(types.none)
def _multiply(b: Builder, query: ir.Value, width: ir.Value, panel: ir.Value, products: ir.Value) -> None:
    floats = ir.VectorType(F32, PANEL)
    sums = b.variable(floats(None))
    with b.repeat(width) as dimension:
        codes = b.read(b.at(panel, b.mul(dimension.index, I64(PANEL))), ir.VectorType(I8, PANEL))
        factors = b.sitofp(codes, floats), b.splat(b.load(b.at(query, dimension.index)), PANEL)
        b.store(b.llvm(f"fmuladd.v{PANEL}f32", floats, *factors, b.load(sums)), sums)
    b.write(products, b.load(sums))


@hot
def _sift(
    query: Floats,
    length: np.float32,
    rounded: Rounded,
    mask: Mask,
    products: Floats,
    floors: Longs,
    jobs: Ints,
    ceilings: Floats,
) -> int:
    count, cutoff = 0, lowest(floors)
    for panel in range(len(rounded.codes)):
        _multiply(query, len(query), rounded.codes[panel], products)
        part = slice(panel * PANEL, (panel + 1) * PANEL)
        scales, errors, bias, numbers = (
            rounded.scales[part],
            rounded.errors[part],
            rounded.bias[part],
            rounded.jobs[part],
        )
        for at in range(len(scales)):
            score = products[at] * scales[at] + bias[at]
            error = length * errors[at] + np.float32(SUM_ERROR) * abs(bias[at])
            if score + error > cutoff and allows(mask, 0, numbers[at]):
                jobs[count], ceilings[count] = numbers[at], score + error
                count += 1
                push(floors, numbers[at], score - error)
                cutoff = lowest(floors)
    return count
