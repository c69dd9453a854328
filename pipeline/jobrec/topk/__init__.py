"""Exact top-K by inner product. This package knows only arrays; docs/kernel.md explains it."""

from jobrec.topk.heap import drain, lowest, new_heap, push
from jobrec.topk.index import Index
from jobrec.topk.jit import compiled
from jobrec.topk.mask import Mask, allows
from jobrec.topk.rows import Rows
from jobrec.topk.search import pair_scores, top_k
from jobrec.topk.top import Top

__all__ = [
    "Index",
    "Mask",
    "Rows",
    "Top",
    "allows",
    "compiled",
    "drain",
    "lowest",
    "new_heap",
    "pair_scores",
    "push",
    "top_k",
]
