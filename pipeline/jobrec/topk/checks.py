"""Compiled code checks no shapes, so the entry points do."""

import numpy as np

from jobrec.topk.arrays import Floats, read_only
from jobrec.topk.exact import NOT_FINITE
from jobrec.topk.mask import Mask
from jobrec.topk.rows import Rows


def checked_arrays(queries: Floats, items: Floats, bias: Floats | None) -> tuple[Floats, Floats, Floats]:
    if queries.ndim != 2 or items.ndim != 2 or queries.shape[1] != items.shape[1]:
        raise ValueError(f"queries and items must be matrices of one width, but are {queries.shape} and {items.shape}")
    if isinstance(items, np.memmap) and not (items.dtype == np.float32 and items.flags.c_contiguous):
        raise ValueError("items in a mapped file must be float32 rows that follow each other")
    if bias is None:
        bias = np.zeros(len(items), np.float32)
    if bias.shape != (len(items),):
        raise ValueError(f"bias must have one number for each of {len(items)} items, but is {bias.shape}")
    return read_only(queries), read_only(items), read_only(bias)


def checked_mask(mask: Mask | None, n: int, m: int, k: int) -> Mask:
    if k < 1:
        raise ValueError(f"k must be at least 1, but is {k}")
    if mask is None:
        return Mask.of(np.ones(m, np.bool_), Rows.empty(n))
    mask.check(n, m)
    return mask


def check_bias(bias: Floats) -> None:
    """The vectors are checked as they are scanned."""
    if not np.isfinite(bias).all():
        raise ValueError(NOT_FINITE)
