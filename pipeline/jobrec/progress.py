"""Progress of long work: a bar on a terminal, plain log lines anywhere else."""

import logging
import sys
import time
from collections.abc import Collection, Iterator
from typing import TypeVar

from tqdm import tqdm

log = logging.getLogger("jobrec")
SECONDS_BETWEEN_LINES = 30
Step = TypeVar("Step")


def track(steps: Collection[Step], label: str) -> Iterator[Step]:
    if sys.stderr.isatty():
        yield from tqdm(steps, desc=label, leave=False)
        return
    last_line = time.monotonic()
    for done, step in enumerate(steps):
        if time.monotonic() - last_line > SECONDS_BETWEEN_LINES:
            log.info("%s: %d of %d", label, done, len(steps))
            last_line = time.monotonic()
        yield step
