"""Works through many users or jobs a batch at a time, on all cores."""

import os
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

import numpy as np

from jobrec.arrays import Ints
from jobrec.progress import track

Result = TypeVar("Result")
MOST_THREADS = 8


def in_batches(work: Callable[[Ints], Result], numbers: Ints, size: int, label: str) -> Iterator[Result]:
    """The results come in order, and only a few batches are in memory at once."""
    threads = min(os.cpu_count() or 1, MOST_THREADS)
    under_way: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for batch in track(np.split(numbers, range(size, len(numbers), size)) if len(numbers) else [], label):
            under_way.append(pool.submit(work, batch))
            if len(under_way) > threads:
                yield under_way.popleft().result()
        for future in under_way:
            yield future.result()
