"""The scan for many queries: round a tile of items, sieve it, and score the survivors exactly."""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from jobrec.topk.arrays import Bits, Floats, Ints, Longs
from jobrec.topk.codes import ITEM_LIMITS, QUERY_LIMITS, WORDS, choose_scale, round_vector, slack
from jobrec.topk.exact import SPAN, Search, list_available, offer
from jobrec.topk.heap import lowest
from jobrec.topk.jit import compiled, hot, inlined
from jobrec.topk.required import Holders, keep_required, mark_holders, new_holders
from jobrec.topk.sieve import BLOCK, ITEM_OFFSET, NARROW_SUMS, PANEL, TILE, sieve


class Queries(NamedTuple):
    """Rounded queries, in blocks."""

    codes: Ints  # [block, span, word, query in block]
    scales: Floats
    norms: Floats
    errors: Floats
    cutoffs: Floats  # each query's k-th score so far


class Tile(NamedTuple):
    """Rounded items, in panels, and the room to sieve them for one block of queries."""

    numbers: Ints
    codes: Ints  # [panel, word, item in panel]
    scales: Floats
    bias: Floats
    slacks: Ints
    bits: Bits  # [query in block, item / 64]
    survivors: Ints
    scores: Floats
    holders: Holders


@compiled
def scan(search: Search, heaps: Longs, first_query: int, end_query: int, first_item: int, end_item: int) -> None:
    """Offer a range of the items to the heaps of a range of the queries. Earlier items must come first."""
    queries = _round_queries(search.queries[first_query:end_query], heaps[first_query:end_query])
    words = queries.codes.shape[1] * WORDS
    room = np.zeros(TILE * words + 16, np.int32)
    skip = -(np.int64(room.ctypes.data) // 4) % 16  # start on a cache line
    tile = Tile(
        np.empty(TILE, np.int32),
        room[skip : skip + TILE * words].reshape(TILE // PANEL, words, PANEL),
        np.zeros(TILE, np.float32),
        np.empty(TILE, np.float32),
        np.zeros(BLOCK, np.int32),
        np.zeros((BLOCK, TILE // 64), np.uint64),
        np.empty(TILE, np.int32),
        np.empty(TILE, np.float32),
        new_holders(search.mask, TILE // 64),
    )
    size = 128 if queries.cutoffs.min() == -np.inf else TILE  # cutoffs rise fastest at first, and only between tiles
    while first_item < end_item:
        first_item, count = list_available(search.mask.available, first_item, end_item, tile.numbers[:size])
        norm, error = _round_tile(search.items, search.bias, tile, count)
        mark_holders(tile.holders, search.mask, tile.numbers[:count])
        _search_tile(search, heaps, first_query, queries, tile, count, norm, error)
        size = min(TILE, size + 64)


@compiled
def _round_queries(vectors: Floats, heaps: Longs) -> Queries:
    count, spans = len(vectors), -(-vectors.shape[1] // SPAN)
    blocks = -(-count // BLOCK)
    codes = np.zeros((blocks, spans, WORDS + 1, BLOCK), np.int32)
    scales = np.zeros(blocks * BLOCK, np.float32)
    norms, errors = np.empty(count, np.float32), np.empty(count, np.float32)
    cutoffs = np.full(blocks * BLOCK, np.inf, np.float32)  # nothing survives for the padding of the last block
    words = np.empty(spans * WORDS, np.int32)
    as_bytes = words.view(np.int8)
    for query in range(count):
        scales[query], factor, squares = choose_scale(vectors[query], QUERY_LIMITS)
        errors[query] = np.sqrt(round_vector(vectors[query], vectors.shape[1], np.float32(factor), 0, words, 1))
        norms[query] = np.sqrt(squares)
        cutoffs[query] = lowest(heaps[query])
        for span in range(spans):
            low = high = 0
            for word in range(WORDS):
                codes[query // BLOCK, span, word, query % BLOCK] = words[span * WORDS + word]
                byte = span * SPAN + 4 * word
                low -= ITEM_OFFSET * (as_bytes[byte] + as_bytes[byte + 1])
                high -= ITEM_OFFSET * (as_bytes[byte + 2] + as_bytes[byte + 3])
            codes[query // BLOCK, span, WORDS, query % BLOCK] = high << 16 | low & 0xFFFF if NARROW_SUMS else low + high
    return Queries(codes, scales, norms, errors, cutoffs)


@hot
def _round_tile(items: Floats, bias: Floats, tile: Tile, count: int) -> tuple[float, float]:
    """Round the tile's first items, and return their largest norm and error."""
    max_squares, max_error, factors = 0.0, 0.0, tile.scores
    for panel in range(-(-count // PANEL)):
        slots = range(panel * PANEL, min(count, (panel + 1) * PANEL))
        for slot in slots:  # in a loop of its own, the long wait for each factor overlaps with the next
            item = tile.numbers[slot]
            tile.scales[slot], factors[slot], squares = choose_scale(items[item], ITEM_LIMITS)
            tile.bias[slot], max_squares = bias[item], max(max_squares, squares)
        for slot in slots:
            vector, words = items[tile.numbers[slot]], tile.codes[panel, 0, slot % PANEL :]
            max_error = max(max_error, round_vector(vector, len(vector), factors[slot], ITEM_OFFSET, words, PANEL))
    for unused in range(count, TILE):
        tile.bias[unused] = -np.inf
    return np.sqrt(max_squares), np.sqrt(max_error)


@hot
def _search_tile(
    search: Search, heaps: Longs, first_query: int, queries: Queries, tile: Tile, count: int, norm: float, error: float
) -> None:
    spans, words = queries.codes.shape[1], -(-count // 64)
    for block in range(len(queries.codes)):
        first = block * BLOCK
        members = range(first, min(first + BLOCK, len(queries.norms)))
        for query in members:
            tile.slacks[query - first] = slack(queries.norms[query], queries.errors[query], norm, error, spans)
        codes, scales, cutoffs = queries.codes[block], queries.scales[first:], queries.cutoffs[first:]
        for panel in range(words * 64 // PANEL):
            sieve(codes, scales, tile.slacks, cutoffs, tile.codes, tile.scales, tile.bias, spans, panel, tile.bits)
        for query in members:
            bits = tile.bits[query - first, :words]
            keep_required(tile.holders, search.mask, first_query + query, bits)
            found = _list_survivors(bits, tile)
            if found:
                queries.cutoffs[query] = offer(search, heaps, first_query + query, tile.survivors[:found], tile.scores)


@inlined
def _list_survivors(bits: Bits, tile: Tile) -> int:
    found = 0
    for position in range(len(bits)):
        word = bits[position]
        while word:
            bit = np.int64(trailing_zeros(word))  # type: ignore[call-arg]
            tile.survivors[found] = tile.numbers[64 * position + bit]
            found += 1
            word &= word - np.uint64(1)
    return found
