"""The rules that come after the blend: one place for a job's reposts, and a cap on one company's jobs."""

import numpy as np

from jobrec.arrays import Floats, Ints, Longs
from jobrec.topk import Rows, compiled


@compiled
def order_lists(
    candidates: Rows, scores: Floats, originals: Ints, companies: Ints, k: int, cap: int, capped_ranks: int
) -> tuple[Longs, Longs]:
    """The starts of the lists, and their entries as positions among the candidates. Ties fall by job number.

    A job over its company's cap moves to just below the capped ranks, so a list stays as long as it was.
    """
    users = len(candidates.starts) - 1
    starts, chosen = np.zeros(users + 1, np.int64), np.empty(users * k, np.int64)
    listed_for = np.zeros(len(originals), np.int32)
    for user in range(users):
        first = candidates.starts[user]
        ranked = first + np.argsort(-scores[first : candidates.starts[user + 1]], kind="mergesort")
        head, rest = np.empty_like(ranked), np.empty_like(ranked)
        in_head = in_rest = 0
        for at in ranked:
            job = candidates.values[at]
            if listed_for[originals[job]] == user + 1:
                continue
            listed_for[originals[job]] = user + 1
            fits = in_head < capped_ranks
            if fits and companies[job] >= 0 and in_head >= cap:
                fits = int(np.count_nonzero(companies[candidates.values[head[:in_head]]] == companies[job])) < cap
            if fits:
                head[in_head] = at
                in_head += 1
            else:
                rest[in_rest] = at
                in_rest += 1
        entries = np.concatenate((head[:in_head], rest[:in_rest]))[:k]
        starts[user + 1] = starts[user] + len(entries)
        chosen[starts[user] : starts[user + 1]] = entries
    return starts, chosen[: starts[-1]]
