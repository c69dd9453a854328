"""Vectors rounded to one byte a dimension, with a bound on what the rounding loses.

Four neighbouring bytes make a word. AVX2 sums a span in two 16-bit lanes, one for the first two bytes of each
word and one for the last two. The limits below keep those sums from overflowing.
"""

from typing import NamedTuple

import numpy as np
from llvmlite import ir
from numba import types

from jobrec.topk.arrays import Floats
from jobrec.topk.exact import MAX_SQUARED_NORM, NOT_FINITE, SPAN, each_span
from jobrec.topk.jit import inlined
from jobrec.topk.simd import F32, I8, I32, I64, Builder, vector_code

WORDS = SPAN // 4
MIN_SCALE = 1e-15  # the product of two scales must not underflow


class Limits(NamedTuple):
    """The largest code, and the largest norm of a lane before rounding, which adds at most 0.5 * sqrt(32) = 2.83."""

    code: float
    lane_norm: float


# Two products fit 16 bits even with 128 added to the item: 2 * 64 * 255 < 2 ** 15.
# So does a lane, by Cauchy-Schwarz: (148 + 2.83) * (214 + 2.83) < 2 ** 15.
QUERY_LIMITS = Limits(64.0, 148.0)
ITEM_LIMITS = Limits(127.0, 214.0)


@vector_code(types.UniTuple(types.float32, 3))
def _measure(b: Builder, vector: ir.Value, width: ir.Value) -> tuple[ir.Value, ...]:
    """The largest magnitude, the largest squared norm of a lane, and the squared norm."""
    integers = ir.VectorType(I32, SPAN)
    peak, lane_peak, squares = b.variable(I32(0)), b.variable(F32(0)), b.variable(F32(0))
    for _, [values] in each_span(b, width, vector):
        magnitudes = b.and_(b.bitcast(values, integers), b.splat(I32(0x7FFFFFFF), SPAN))  # these order as floats do
        highest = b.llvm(f"vector.reduce.smax.v{SPAN}i32", I32, magnitudes)
        b.store(b.llvm("smax.i32", I32, b.load(peak), highest), peak)
        by_byte = b.fold(b.fmul(values, values), 4)
        for lane in b.total(b.pick(by_byte, [0, 1])), b.total(b.pick(by_byte, [2, 3])):
            b.store(b.select(b.fcmp_ordered(">", lane, b.load(lane_peak)), lane, b.load(lane_peak)), lane_peak)
            b.store(b.fadd(b.load(squares), lane), squares)
    return b.bitcast(b.load(peak), F32), b.load(lane_peak), b.load(squares)


@vector_code(types.float32)
def round_vector(
    b: Builder, vector: ir.Value, width: ir.Value, factor: ir.Value, offset: ir.Value, words: ir.Value, step: ir.Value
) -> ir.Value:
    """Write the bytes of round(vector * factor) + offset to every step-th word. Return the squared error."""
    errors = b.variable(ir.VectorType(F32, 8)(None))
    for span, [values] in each_span(b, width, vector):
        scaled = b.fmul(values, b.splat(factor, SPAN))
        # A sum with 1.5 * 2 ** 23 has no fraction, and holds the rounded number in its lowest byte.
        shift = b.splat(b.fadd(F32(1.5 * 2**23), b.sitofp(offset, F32)), SPAN)
        shifted = b.fadd(scaled, shift)
        error = b.fsub(scaled, b.fsub(shifted, shift))
        b.store(b.fadd(b.load(errors), b.fold(b.fmul(error, error), 8)), errors)
        codes = b.trunc(b.bitcast(shifted, ir.VectorType(I32, SPAN)), ir.VectorType(I8, SPAN))
        packed, first = b.bitcast(codes, ir.VectorType(I32, WORDS)), b.mul(span, I64(WORDS))
        for word in range(WORDS):
            b.store(b.extract_element(packed, I32(word)), b.at(words, b.mul(b.add(first, I64(word)), step)))
    return b.total(b.load(errors))


@inlined
def choose_scale(vector: Floats, limits: Limits) -> tuple[float, float, float]:
    """What one unit of a vector's codes is worth, the factor that turns it into codes, and its squared norm in them."""
    peak, lane_squares, squares = _measure(vector, len(vector))
    if not squares < MAX_SQUARED_NORM:
        raise ValueError(NOT_FINITE)
    scale = max(peak * (1 / limits.code), np.sqrt(lane_squares) * (1 / limits.lane_norm), MIN_SCALE)
    # With a scale of 0, a zero vector's bound is its exact score, so that its ties are not all scored again.
    return scale if peak else 0.0, 1 / scale, squares * (1 / scale) ** 2


@inlined
def head_spans(width: int) -> int:
    """A vector's head is the whole spans of its first half."""
    return width // (2 * SPAN)


@inlined
def rest_norm(vector: Floats, factor: float) -> float:
    """At least the norm of what follows the head, in units of the codes."""
    rest = vector[SPAN * head_spans(len(vector)) :]
    return 1.001 * np.sqrt(_scaled_squares(rest, len(rest), np.float32(factor)))


@vector_code(types.float32)
def _scaled_squares(b: Builder, vector: ir.Value, width: ir.Value, factor: ir.Value) -> ir.Value:
    """Scaled first, because the squares of a tiny vector would underflow."""
    sums = b.variable(ir.VectorType(F32, 8)(None))
    for _, [values] in each_span(b, width, vector):
        scaled = b.fmul(values, b.splat(factor, SPAN))
        b.store(b.fadd(b.load(sums), b.fold(b.fmul(scaled, scaled), 8)), sums)
    return b.total(b.load(sums))


@inlined
def slack(query_norm: float, query_error: float, largest: Floats, spans: int) -> int:
    """How far the float32 dot product can be above that of the codes, in units of the codes."""
    item_norm, item_error = largest[0], largest[1]
    to_bytes = query_norm * item_error + query_error * item_norm + query_error * item_error
    in_float32 = (spans + 16) * 2.0**-22 * (query_norm + query_error) * (item_norm + item_error)
    return int(1.001 * to_bytes + in_float32) + 2
