"""Searches items as they are, and shares the work out."""

import numpy as np

from jobrec.topk import device
from jobrec.topk.arrays import Floats, read_only
from jobrec.topk.checks import check_bias, checked_arrays, checked_mask
from jobrec.topk.exact import NOT_FINITE, Search, scan_exactly, score_pairs
from jobrec.topk.heap import fill
from jobrec.topk.mask import Mask
from jobrec.topk.rows import Rows, check_range
from jobrec.topk.scan import scan
from jobrec.topk.streaming import gathered, is_streamed, stretches
from jobrec.topk.threads import count_threads, run_all, split
from jobrec.topk.top import Top, collected

FEW_QUERIES = 4  # up to here, rounding the items costs more than it saves
MIN_QUERIES_TO_GUESS = 32
SAMPLE_STEP = 64  # a guess comes from one item in so many
ROUNDINGS_PER_PLACE = 4  # keeping one place of one list costs about as much as rounding so many items


def top_k(queries: Floats, items: Floats, k: int, mask: Mask | None = None, bias: Floats | None = None) -> Top:
    """For each query, the k allowed items with the highest query . item + bias[item]; the lower item wins a tie."""
    arrays = checked_arrays(queries, items, bias)
    if bias is not None:
        check_bias(bias)
    return _guess_and_search(Search(*arrays, checked_mask(mask, len(queries), len(items), k)), k)


def pair_scores(queries: Floats, items: Floats, candidates: Rows, bias: Floats | None = None) -> Floats:
    """The score of each query with each item of its row, bit for bit as top_k gives it."""
    arrays = checked_arrays(queries, items, bias)
    candidates.check(len(queries), "candidates")
    check_range(candidates.values, len(items), "candidates")
    if is_streamed(items):
        vectors, numbers = gathered(arrays[1], candidates.values)
        own_bias = np.empty(len(vectors), np.float32)
        own_bias[numbers] = arrays[2][candidates.values]
        arrays, candidates = checked_arrays(queries, vectors, own_bias), candidates._replace(values=numbers)
    scores = np.empty(len(candidates.values), np.float32)
    parts = split(0, len(queries), count_threads(len(scores) * arrays[0].shape[1]))
    run_all(score_pairs, [(*arrays, candidates, scores, *part) for part in parts])
    if not np.isfinite(scores).all():
        raise ValueError(NOT_FINITE)
    return scores


def _guess_and_search(search: Search, k: int) -> Top:
    """Start each query from a low guess at its k-th score, which spares it most of the items that it would drop again.

    A guess that was too high shows as a short list, and that query is searched again without one.
    """
    no_floors = np.full(len(search.queries), -np.inf, np.float32)
    in_sample = k / SAMPLE_STEP  # so many of a query's k best are expected there
    rank = int(in_sample + 5 * in_sample**0.5 + 5)  # for about one query in a million, chance puts more there
    streamed = is_streamed(search.items)  # a sample could read the whole file once more
    if len(search.queries) < MIN_QUERIES_TO_GUESS or 2 * rank > k or streamed:
        return _search(search, k, no_floors)
    sample = np.zeros_like(search.mask.available)
    sample[np.flatnonzero(search.mask.available)[::SAMPLE_STEP]] = True
    guesses = _search(search._replace(mask=search.mask._replace(available=sample)), rank, no_floors).scores[:, -1]
    top = _search(search, k, np.nextafter(guesses, -np.inf))
    short = np.flatnonzero((top.items[:, -1] < 0) & (guesses > -np.inf))
    if len(short):
        again = search._replace(queries=read_only(search.queries[short]), mask=search.mask.take(short))
        top.items[short], top.scores[short] = _search(again, k, no_floors[short])
    return top


def _search(search: Search, k: int, floors: Floats) -> Top:
    """The k best items of each query, among those that score above its floor."""
    (n, width), m = search.queries.shape, int(np.count_nonzero(search.mask.available))
    threads, gpu = count_threads(n * m * width), device.choose(n, m)
    query_parts = split(0, n, threads if gpu else _count_query_parts(n, m, k, threads))
    heaps = np.empty((threads // len(query_parts), n, k), np.float64)
    fill(heaps, floors)
    for stretch in stretches(search.items) if n else []:
        if gpu:
            device.scan(search, heaps[0], *stretch, gpu, query_parts)
        else:
            item_parts = zip(heaps, split(*stretch, len(heaps)), strict=True)
            calls = [(search, own, *some, *part) for own, part in item_parts for some in query_parts]
            run_all(scan if n > FEW_QUERIES else scan_exactly, calls)
    return collected(heaps, threads)


def _count_query_parts(n: int, m: int, k: int, threads: int) -> int:
    """Threads that split the queries each round every item, and threads that split the items each keep every heap."""
    divisors = [parts for parts in range(1, min(threads, max(n, 1)) + 1) if threads % parts == 0]
    return min(divisors, key=lambda parts: m * parts / threads + ROUNDINGS_PER_PLACE * k * n / parts)
