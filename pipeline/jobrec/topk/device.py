"""The scan on a CUDA device. The device only sieves; survivors get the same exact score as without it."""

import ctypes
from functools import cache

import numpy as np

from jobrec.topk.arrays import Floats, Heaps
from jobrec.topk.exact import MAX_SQUARED_NORM, NOT_FINITE, Search, offer
from jobrec.topk.jit import compiled
from jobrec.topk.rows import Rows
from jobrec.topk.threads import run_all

MIN_QUERIES, MIN_PAIRS = 1000, 10**9  # below either, the CPU is done before the items reach the device
TILE_CELLS = 1 << 26  # scores, or numbers of items, on the device at a time
# Of the product of the norms. It covers bfloat16, the coarsest that torch can be told to multiply float32 in.
RELATIVE_ERROR = 2**-7 + 2**-10
MIN_NORM = 1e-15  # a smaller one may have lost its squares to underflow


def choose(queries: int, items: int) -> str | None:
    """The torch device for a search of this size, or None for the CPU's own scan."""
    return "cuda" if queries >= MIN_QUERIES and queries * items >= MIN_PAIRS and _has_cuda() else None


@cache
def _has_cuda() -> bool:
    try:
        ctypes.CDLL("libcuda.so.1")  # without a driver, spare the import
    except OSError:
        return False
    import torch

    return torch.cuda.is_available()


def scan(search: Search, heaps: Heaps, start: int, end: int, device: str, query_parts: list[tuple[int, int]]) -> None:
    """Offer a range of the items to every query's heap. Earlier items must come first."""
    import torch

    def upload(vectors: Floats) -> tuple[torch.Tensor, torch.Tensor]:
        return (on_device := torch.tensor(vectors, device=device)), on_device.square().sum(1)

    def norms(vectors: torch.Tensor, squares: torch.Tensor) -> torch.Tensor:
        if not (squares < MAX_SQUARED_NORM).all():
            raise ValueError(NOT_FINITE)
        return squares.sqrt().clamp(min=MIN_NORM) * vectors.any(1)

    queries, squares = upload(search.queries)
    slacks = RELATIVE_ERROR * norms(queries, squares)
    cutoffs = np.empty(len(queries), np.float32)
    _offer_rows(search, heaps, Rows.empty(len(queries)), cutoffs, 0, len(queries))  # reads the cutoffs so far
    while start < end:
        size = min(max(start, 2048), max(1, TILE_CELLS // max(queries.shape)))  # cutoffs rise fastest at first
        tile = slice(start, min(start + size, end))
        available = torch.tensor(search.mask.available[tile], device=device).nonzero()[:, 0]
        items, squares = (values[available] for values in upload(search.items[tile]))
        bounds = (queries @ items.T).addr_(slacks, norms(items, squares))
        bounds += torch.tensor(search.bias[tile], device=device)[available]
        rows, columns = (bounds > torch.tensor(cutoffs, device=device)[:, None]).nonzero().T.contiguous()
        starts = torch.searchsorted(rows, torch.arange(len(queries) + 1, device=device))
        survivors = Rows(starts.cpu().numpy(), (available[columns] + start).int().cpu().numpy())
        run_all(_offer_rows, [(search, heaps, survivors, cutoffs, *part) for part in query_parts])
        start = tile.stop


@compiled
def _offer_rows(search: Search, heaps: Heaps, survivors: Rows, cutoffs: Floats, first: int, end: int) -> None:
    for query in range(first, end):
        items = survivors.values[survivors.starts[query] : survivors.starts[query + 1]]
        cutoffs[query] = offer(search, heaps, query, items, np.empty(len(items), np.float32))
