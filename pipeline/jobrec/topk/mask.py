"""What each query may not get."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from jobrec.topk.arrays import Bools, Ints
from jobrec.topk.jit import inlined
from jobrec.topk.rows import Rows, check_range


class Mask(NamedTuple):
    """Rules on (query, item) pairs. A tag is a number that stands for a fact, and belongs to one group."""

    available: Bools  # per item
    excluded: Rows  # per query: item numbers
    item_tags: Rows  # per item: the tags that it has
    blocked: Rows  # per query: an item with any of these tags is out
    required: Rows  # per query: the item needs one of these tags from each group among them
    item_demands: Rows  # per item: the query needs one of these tags from each group among them
    query_tags: Rows  # per query: the tags that it holds
    tag_groups: Ints  # per tag: its group, never lower than that of the tag before

    @staticmethod
    def of(available: Bools, excluded: Rows) -> "Mask":
        """A mask without rules on tags."""
        per_item, per_query = Rows.empty(len(available)), Rows.empty(len(excluded.starts) - 1)
        return Mask(available, excluded, per_item, per_query, per_query, per_item, per_query, np.empty(0, np.int32))

    def take(self, query_numbers: ArrayLike) -> "Mask":
        """The mask of a batch of the queries."""
        return self._replace(
            excluded=self.excluded.take(query_numbers),
            blocked=self.blocked.take(query_numbers),
            required=self.required.take(query_numbers),
            query_tags=self.query_tags.take(query_numbers),
        )

    def check(self, queries: int, items: int) -> None:
        """Raise unless this is a mask for so many queries and items."""
        if self.available.shape != (items,) or self.available.dtype != np.bool_:
            raise ValueError(f"available must be {items} booleans, not {self.available.size} {self.available.dtype}")
        for name in "excluded", "blocked", "required", "query_tags":
            getattr(self, name).check(queries, name)
        for name in "item_tags", "item_demands":
            getattr(self, name).check(items, name)
        for name in "required", "item_demands":
            check_range(getattr(self, name).values, len(self.tag_groups), name)


@inlined
def _holds(rows: Rows, row: int, value: int) -> bool:
    low, size = rows.starts[row], rows.starts[row + 1] - rows.starts[row]
    while size > 1:
        half = size >> 1
        low += half * (rows.values[low + half] <= value)
        size -= half
    return size > 0 and rows.values[low] == value


@inlined
def _meets(wanted: Rows, wanting: int, held: Rows, holder: int, groups: Ints) -> bool:
    position, end = wanted.starts[wanting], wanted.starts[wanting + 1]
    while position < end:
        group, met = groups[wanted.values[position]], False
        while position < end and groups[wanted.values[position]] == group:
            met = met or _holds(held, holder, wanted.values[position])
            position += 1
        if not met:
            return False
    return True


@inlined
def allows(mask: Mask, query: int, item: int) -> bool:
    """Whether the query may get the item."""
    if not mask.available[item] or not _meets(mask.required, query, mask.item_tags, item, mask.tag_groups):
        return False
    if mask.blocked.starts[query] < mask.blocked.starts[query + 1]:
        for position in range(mask.item_tags.starts[item], mask.item_tags.starts[item + 1]):
            if _holds(mask.blocked, query, mask.item_tags.values[position]):
                return False
    if not _meets(mask.item_demands, item, mask.query_tags, query, mask.tag_groups):
        return False
    return not _holds(mask.excluded, query, item)
