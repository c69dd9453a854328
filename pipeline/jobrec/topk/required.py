"""Required tags as bits over a tile of items.

A query that allows few items has a low cutoff, and most items pass the sieve. These bits drop them 64 at a time.
They only save work: `allows` has the last word.
"""

from typing import NamedTuple

import numpy as np

from jobrec.topk.arrays import Bits, Ints
from jobrec.topk.jit import compiled, hot, inlined
from jobrec.topk.mask import Mask


class Holders(NamedTuple):
    """For each tag that some query requires, the items of the tile that have it."""

    rows: Ints  # per tag: its row of bits, or -1
    bits: Bits


@compiled
def new_holders(mask: Mask, words: int) -> Holders:
    rows, count = np.full(len(mask.tag_groups) if len(mask.required.values) else 0, -1, np.int32), 0
    for tag in mask.required.values:
        if rows[tag] < 0:
            rows[tag], count = count, count + 1
    return Holders(rows, np.zeros((count, words), np.uint64))


@hot
def mark_holders(holders: Holders, mask: Mask, items: Ints) -> None:
    holders.bits.fill(0)
    for slot in range(len(items) if len(holders.bits) else 0):
        for tag in mask.item_tags.values[mask.item_tags.starts[items[slot]] : mask.item_tags.starts[items[slot] + 1]]:
            if 0 <= tag < len(holders.rows) and holders.rows[tag] >= 0:
                holders.bits[holders.rows[tag], slot >> 6] |= np.uint64(1) << np.uint64(slot & 63)


@inlined
def keep_required(holders: Holders, mask: Mask, query: int, survivors: Bits) -> None:
    """Clear the bits of the items that lack what the query requires."""
    first, end, tags = mask.required.starts[query], mask.required.starts[query + 1], mask.required.values
    while first < end:
        after = first + 1
        while after < end and mask.tag_groups[tags[after]] == mask.tag_groups[tags[first]]:
            after += 1
        for word in range(len(survivors)):
            held = np.uint64(0)
            for position in range(first, after):
                held |= holders.bits[holders.rows[tags[position]], word]
            survivors[word] &= held
        first = after
