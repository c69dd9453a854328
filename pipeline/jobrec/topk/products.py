"""A linear layer on the sieve's bytes. Unlike all else in this package, its result is approximate."""

import numpy as np
from llvmlite import ir
from numba import types

from jobrec.topk.arrays import Floats, read_only
from jobrec.topk.codes import WORDS
from jobrec.topk.heap import VACANT
from jobrec.topk.jit import compiled
from jobrec.topk.rounding import Queries, room_for_items, round_items, round_queries
from jobrec.topk.sieve import BLOCK, LANES, PANEL, QUERY_WORDS, panel_products
from jobrec.topk.simd import F32, I64, Builder, vector_code


class ByteLayer:
    """Each input has a scale of its own, so its result does not depend on the inputs beside it."""

    def __init__(self, weight: Floats, bias: Floats) -> None:
        self._outputs, self._width = weight.shape
        if bias.shape != (self._outputs,):
            raise ValueError(f"bias must have one number for each of {self._outputs} outputs, but is {bias.shape}")
        self._weight = round_queries(read_only(weight), np.full((len(weight), 1), VACANT))
        self._bias = np.pad(bias, (0, -len(bias) % BLOCK))

    def __call__(self, inputs: Floats) -> Floats:
        """About inputs @ weight.T + bias."""
        if inputs.shape[1:] != (self._width,):
            raise ValueError(f"inputs must be rows of {self._width} numbers, but are {inputs.shape}")
        return _multiply(read_only(inputs), self._weight, self._bias)[: len(inputs), : self._outputs]


@compiled
def _multiply(inputs: Floats, weight: Queries, bias: Floats) -> Floats:
    outputs = np.empty((-(-len(inputs) // PANEL) * PANEL, len(bias)), np.float32)
    panel, no_bias = room_for_items(PANEL, inputs.shape[1]), np.zeros(len(inputs), np.float32)
    spans = panel.codes.shape[1] // WORDS
    for first in range(0, len(inputs), PANEL):
        count = min(PANEL, len(inputs) - first)
        for slot in range(count):
            panel.numbers[slot] = first + slot
        round_items(inputs, no_bias, panel, count, np.bool_(False))
        for block in range(len(weight.codes)):
            at = block * BLOCK
            _write(
                weight.codes,
                weight.scales,
                bias,
                block,
                panel.codes,
                panel.scales,
                spans,
                outputs,
                first * len(bias) + at,
                len(bias),
            )
    return outputs


@vector_code(types.none)
def _write(
    b: Builder,
    weight_codes: ir.Value,
    weight_scales: ir.Value,
    bias: ir.Value,
    block: ir.Value,
    input_codes: ir.Value,
    input_scales: ir.Value,
    spans: ir.Value,
    outputs: ir.Value,
    first_output: ir.Value,
    row_length: ir.Value,
) -> None:
    """Write the products of a block of the weight and a panel of inputs, as one piece of each input's row."""
    floats, first = ir.VectorType(F32, LANES), b.mul(block, I64(BLOCK))
    codes = b.at(weight_codes, b.mul(block, b.mul(spans, I64(QUERY_WORDS * BLOCK))))
    totals = panel_products(b, BLOCK, codes, input_codes, b.sub(spans, I64(1)))
    for half in range(2):
        scales, columns = b.read(b.at(input_scales, half * LANES), floats), []
        for query, total in enumerate(totals[half::2]):
            scale, term = (b.splat(b.load(b.at(b.at(array, first), query)), LANES) for array in (weight_scales, bias))
            columns.append(b.multiply_add(b.fmul(b.sitofp(total, floats), scales), scale, term))
        for lane, piece in enumerate(b.transposed(columns)):
            b.write(b.at(outputs, b.add(first_output, b.mul(row_length, I64(half * LANES + lane)))), piece)
