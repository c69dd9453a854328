"""Reads a large mapped file a stretch at a time, so that it never counts as the process's memory."""

import mmap
from collections.abc import Iterator

import numpy as np

from jobrec.topk.arrays import Floats, Ints
from jobrec.topk.threads import split

STRETCH_BYTES = 1 << 30


def is_streamed(items: Floats) -> bool:
    return items.nbytes > STRETCH_BYTES


def stretches(items: Floats) -> Iterator[tuple[int, int]]:
    """Ranges of the items. The pages of each are released when the next is asked for."""
    for stretch in split(0, len(items), 1 + items.nbytes // STRETCH_BYTES):
        yield stretch
        if is_streamed(items):
            _release_pages(items)


def gathered(items: Floats, numbers: Ints) -> tuple[Floats, Ints]:
    """Vectors that hold these items, and the items' numbers in them. Reading one row maps up to 2 MiB around it."""
    if not is_streamed(items):
        return items, numbers
    distinct, places = np.unique(numbers, return_inverse=True)
    vectors = np.empty((len(distinct), items.shape[1]), np.float32)
    for stretch in stretches(items):
        part = slice(*np.searchsorted(distinct, stretch))
        vectors[part] = items[distinct[part]]
    return vectors, places.astype(np.int32)


def _release_pages(items: Floats) -> None:
    """Pages that have been read count as the process's memory until it lets go of them."""
    owner: object = items
    while isinstance(owner, np.ndarray):
        if isinstance(owner, np.memmap) and owner.mode == "r" and isinstance(owner.base, mmap.mmap):
            owner.base.madvise(mmap.MADV_DONTNEED)
        owner = owner.base
