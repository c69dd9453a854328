"""Lays rounded queries and items out as the sieve reads them."""

from typing import NamedTuple

import numpy as np

from jobrec.topk.arrays import Flag, Floats, Heaps, Ints
from jobrec.topk.codes import ITEM_LIMITS, QUERY_LIMITS, WORDS, choose_scale, rest_norm, round_vector
from jobrec.topk.exact import SPAN
from jobrec.topk.heap import lowest
from jobrec.topk.jit import compiled, hot, inlined
from jobrec.topk.sieve import BLOCK, ITEM_OFFSET, NARROW_SUMS, PANEL, QUERY_WORDS


class Queries(NamedTuple):
    """In blocks. Norms and errors are in units of the codes."""

    codes: Ints  # [block, span and word and query in block]
    scales: Floats
    norms: Floats
    errors: Floats
    rests: Floats  # the norm of what follows the head
    cutoffs: Floats  # each query's k-th score so far


class Items(NamedTuple):
    """In panels, with room for a multiple of 64."""

    numbers: Ints
    codes: Ints  # [panel, word, item in panel]
    scales: Floats
    bias: Floats
    rests: Floats
    largest: Floats  # the largest norm and the largest error, in units of the codes


@compiled
def round_queries(vectors: Floats, heaps: Heaps) -> Queries:
    (count, width), spans = vectors.shape, -(-vectors.shape[1] // SPAN)
    blocks = -(-count // BLOCK)
    codes = np.zeros((blocks, spans, QUERY_WORDS, BLOCK), np.int32)
    scales, rests = np.zeros(blocks * BLOCK, np.float32), np.zeros(blocks * BLOCK, np.float32)
    norms, errors = np.empty(count, np.float32), np.empty(count, np.float32)
    cutoffs = np.full(blocks * BLOCK, np.inf, np.float32)  # nothing survives for the padding of the last block
    words = np.empty(spans * WORDS, np.int32)
    as_bytes = words.view(np.int8)
    for query in range(count):
        scales[query], factor, squares = choose_scale(vectors[query], QUERY_LIMITS)
        errors[query] = np.sqrt(round_vector(vectors[query], width, np.float32(factor), 0, words, 1))
        norms[query], rests[query] = np.sqrt(squares), rest_norm(vectors[query], factor)
        cutoffs[query] = lowest(heaps[query])
        for span in range(spans):
            own, low, high = codes[query // BLOCK, span, :, query % BLOCK], 0, 0
            for word in range(WORDS):
                own[word] = words[span * WORDS + word]
                byte = span * SPAN + 4 * word
                low -= ITEM_OFFSET * (as_bytes[byte] + as_bytes[byte + 1])
                high -= ITEM_OFFSET * (as_bytes[byte + 2] + as_bytes[byte + 3])
            own[WORDS] = high << 16 | low & 0xFFFF if NARROW_SUMS else low + high
    return Queries(codes.reshape(blocks, spans * QUERY_WORDS * BLOCK), scales, norms, errors, rests, cutoffs)


@compiled
def room_for_items(count: int, width: int) -> Items:
    slots, words = -(-count // 64) * 64, -(-width // SPAN) * WORDS
    room = np.zeros(slots * words + 16, np.int32)
    skip = -(np.int64(room.ctypes.data) // 4) % 16  # start on a cache line
    codes, floats = room[skip : skip + slots * words], np.zeros((3, slots), np.float32)
    panels = codes.reshape(slots // PANEL, words, PANEL)
    return Items(np.zeros(slots, np.int32), panels, floats[0], floats[1], floats[2], np.zeros(2, np.float32))


@hot
def round_items(vectors: Floats, bias: Floats, items: Items, count: int, with_rests: Flag) -> None:
    """Round the vectors that the first so many of `items.numbers` name."""
    max_squares, max_error, factors = 0.0, 0.0, items.bias
    for panel in range(-(-count // PANEL)):
        slots = range(panel * PANEL, min(count, (panel + 1) * PANEL))
        for slot in slots:  # in a loop of its own, the long wait for each factor overlaps with the next
            items.scales[slot], factors[slot], squares = choose_scale(vectors[items.numbers[slot]], ITEM_LIMITS)
            max_squares = max(max_squares, squares)
        for slot in slots:
            vector, words = vectors[items.numbers[slot]], items.codes[panel, 0, slot % PANEL :]
            max_error = max(max_error, round_vector(vector, len(vector), factors[slot], ITEM_OFFSET, words, PANEL))
            if with_rests:
                items.rests[slot] = rest_norm(vector, factors[slot])
            items.bias[slot] = bias[items.numbers[slot]]
    for unused in range(count, len(items.bias)):
        items.bias[unused] = -np.inf
    items.largest[0], items.largest[1] = np.sqrt(max_squares), np.sqrt(max_error)


@inlined
def some_items(items: Items, first: int, end: int) -> Items:
    """`first` is a multiple of 64. For `hot` callers only: others would release uncounted references."""
    numbers, codes = items.numbers[first:end], items.codes[first // PANEL :]
    return Items(numbers, codes, items.scales[first:], items.bias[first:], items.rests[first:], items.largest)
