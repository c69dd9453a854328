"""The scans on rounded items: sieve a tile of them, and score the survivors exactly."""

from typing import NamedTuple

import numpy as np

from jobrec.topk.arrays import Bits, Flag, Floats, Heaps, Ints
from jobrec.topk.codes import WORDS, head_spans, slack
from jobrec.topk.exact import Search, list_available, offer
from jobrec.topk.jit import compiled, hot, inlined
from jobrec.topk.required import Holders, keep_required, mark_holders, new_holders
from jobrec.topk.rounding import Items, Queries, room_for_items, round_items, round_queries, some_items
from jobrec.topk.sieve import BLOCK, PANEL, TILE, sieve_block, sieve_heads, sieve_one
from jobrec.topk.simd import count_ones, lowest_bit

LONE_QUERIES = 2  # a block with no more is sieved query by query
MIN_QUERIES_FOR_HEADS = 100
MOST_HEAD_SURVIVORS = 128  # of a block and a tile; scoring more costs what the heads saved
FIRST_WAIT, LONGEST_WAIT = 12, 64  # tiles until a block tries its heads, at first and after failures


class Scan(NamedTuple):
    """One thread's share of a search, and its room to work in."""

    search: Search
    heaps: Heaps
    first_query: int
    queries: Queries
    slacks: Ints
    bits: Bits  # [query in block, item / 64]
    survivors: Ints
    scores: Floats
    holders: Holders
    waits: Ints  # [block]: tiles left to wait, and the next wait


@compiled
def scan(search: Search, heaps: Heaps, first_query: int, end_query: int, first_item: int, end_item: int) -> None:
    """Offer a range of the items to the heaps of a range of the queries. Earlier items must come first."""
    work, tile = _begin(search, heaps, first_query, end_query), room_for_items(TILE, search.items.shape[1])
    size = _first_size(work)
    by_heads = end_query - first_query >= MIN_QUERIES_FOR_HEADS and head_spans(search.items.shape[1]) > 0
    while first_item < end_item:
        first_item, count = list_available(search.mask.available, first_item, end_item, tile.numbers[:size])
        round_items(search.items, search.bias, tile, count, by_heads)
        _search_tile(work, tile, range(count), by_heads)
        size = min(TILE, size + 64)


@compiled
def scan_rounded(
    items: Items, search: Search, heaps: Heaps, first_query: int, end_query: int, first_word: int, end_word: int
) -> None:
    """The same for items that were rounded beforehand, of which a word is 64."""
    work = _begin(search, heaps, first_query, end_query)
    first, end, size = 64 * first_word, 64 * end_word, _first_size(work)
    while first < end:
        # The heads' many survivors would have to come from main memory.
        _search_tile(work, items, range(first, min(first + size, end)), np.bool_(False))
        first, size = first + size, min(TILE, size + 64)


@compiled
def _begin(search: Search, heaps: Heaps, first_query: int, end_query: int) -> Scan:
    queries = round_queries(search.queries[first_query:end_query], heaps[first_query:end_query])
    waits = np.ones((len(queries.codes), 2), np.int32)
    waits[:, 0] = FIRST_WAIT
    slacks, bits = np.zeros(BLOCK, np.int32), np.zeros((BLOCK, TILE // 64), np.uint64)
    survivors, scores = np.empty(TILE, np.int32), np.empty(TILE, np.float32)
    holders = new_holders(search.mask, TILE // 64)
    return Scan(search, heaps, first_query, queries, slacks, bits, survivors, scores, holders, waits)


@inlined
def _first_size(work: Scan) -> int:
    """Cutoffs rise fastest at first, and only between tiles."""
    return 128 if work.queries.cutoffs[0] == -np.inf else TILE


@hot
def _search_tile(work: Scan, items: Items, slots: range, by_heads: Flag) -> None:
    tile = some_items(items, slots.start, slots.stop)
    queries, spans = work.queries, tile.codes.shape[1] // WORDS
    mark_holders(work.holders, work.search.mask, tile.numbers)
    for block in range(len(queries.codes)):
        first, wait = block * BLOCK, work.waits[block]
        members = range(first, min(first + BLOCK, len(queries.norms)))
        for query in members:
            work.slacks[query - first] = slack(queries.norms[query], queries.errors[query], tile.largest, spans)
        trying, wait[0] = by_heads and not wait[0], max(wait[0] - 1, 0)
        if _sieve_tile(work, tile, block, trying) > MOST_HEAD_SURVIVORS:
            wait[0], wait[1] = wait[1], min(2 * wait[1], LONGEST_WAIT)
            _sieve_tile(work, tile, block, not trying)
        elif trying:
            wait[1] = 1
        for query in members:
            found = _list_survivors(work.bits[query - first], tile.numbers, work.survivors)
            if found:
                survivors = work.survivors[:found]
                queries.cutoffs[query] = offer(
                    work.search, work.heaps, work.first_query + query, survivors, work.scores
                )


@hot
def _sieve_tile(work: Scan, tile: Items, block: int, by_heads: Flag) -> int:
    """Set the bits of a block's survivors. By heads, also count them."""
    queries, first, words = work.queries, block * BLOCK, -(-len(tile.numbers) // 64)
    members, panels = min(BLOCK, len(queries.norms) - first), words * 64 // PANEL
    depth = head_spans(work.search.items.shape[1]) if by_heads else tile.codes.shape[1] // WORDS
    of_items = tile.codes, tile.codes.shape[1], tile.scales, tile.bias, tile.rests
    for lone in range(members if members <= LONE_QUERIES and not by_heads else 1):
        at = first + lone
        codes, slacks, bits = queries.codes[block, lone:], work.slacks[lone:], work.bits[lone]
        of_queries = codes, queries.scales[at:], slacks, queries.rests[at:], queries.cutoffs[at:]
        if by_heads:
            sieve_heads(*(of_queries + of_items + (depth, panels, bits)))
        elif members <= LONE_QUERIES:
            sieve_one(*(of_queries + of_items + (depth, panels, bits)))
        else:
            sieve_block(*(of_queries + of_items + (depth, panels, bits)))
    found = 0
    for member in range(members):
        keep_required(work.holders, work.search.mask, work.first_query + first + member, work.bits[member, :words])
        for word in range(words if by_heads else 0):
            found += count_ones(work.bits[member, word])
    return found


@inlined
def _list_survivors(bits: Bits, numbers: Ints, survivors: Ints) -> int:
    found, occupied = 0, np.uint64(0)
    for position in range(-(-len(numbers) // 64)):  # a branch on each word would often be mispredicted
        occupied |= np.uint64(bits[position] != 0) << np.uint64(position)
    while occupied:
        place = lowest_bit(occupied)
        word, occupied = bits[place], occupied & occupied - np.uint64(1)
        while word:
            survivors[found] = numbers[64 * place + lowest_bit(word)]
            found += 1
            word &= word - np.uint64(1)
    return found
