"""Works through many users, jobs or texts a batch at a time, on all cores."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from jobrec.topk.threads import count_cores

Batch = TypeVar("Batch")
Number = TypeVar("Number", bound=np.integer)
Result = TypeVar("Result")
MOST_THREADS = 8
"""Of those that each hold a batch's candidates. The kernel inside them takes every core."""


def side_by_side(
    work: Callable[[Batch], Result], batches: Iterable[Batch], most_threads: int = 1024
) -> Iterator[Result]:
    """The results come in order, and only a few batches are in memory at once."""
    threads = min(count_cores(), most_threads)
    under_way: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for batch in batches:
            under_way.append(pool.submit(work, batch))
            if len(under_way) > threads:
                yield under_way.popleft().result()
        for future in under_way:
            yield future.result()


def batches_of(numbers: NDArray[Number], size: int) -> list[NDArray[Number]]:
    return np.split(numbers, range(size, len(numbers), size)) if len(numbers) else []
