"""Takes 2,000 users to their lists over 20 million generated text vectors, which are streamed from disk."""

import argparse
import os
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.processes import in_a_process
from jobrec.arrays import ROWS_AT_ONCE, Floats, mapped, save_rows, unit_rows
from jobrec.blend.model import Blend
from jobrec.blend.ranker import Ranker
from jobrec.blend.traits import JOB_FEATURES, Traits
from jobrec.history.seekers import Seekers
from jobrec.settings import Settings
from jobrec.signals.sbert import Sbert
from jobrec.signals.trend import Trend
from jobrec.topk import Mask, Rows

CLUSTERS, SEEN = 200, 10


def write_vectors(file: Path, jobs: int, width: int) -> None:
    """Job n is in cluster n % CLUSTERS. Each part reuses the noise with its dimensions in another order."""
    random = np.random.default_rng(0)
    centres = np.tile(random.standard_normal((CLUSTERS, width), np.float32), (ROWS_AT_ONCE // CLUSTERS, 1))
    noise = random.standard_normal(centres.shape, np.float32)

    def parts() -> Iterator[Floats]:
        for start in range(0, jobs, ROWS_AT_ONCE):
            part = noise.take(random.permutation(width), axis=1)
            part += centres
            yield unit_rows(part, out=part)[: jobs - start]

    save_rows(file, (jobs, width), parts())
    with file.open("rb") as stream:
        os.fsync(stream.fileno())
        os.posix_fadvise(stream.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def score(file: Path, users: int) -> tuple[float, int]:
    vectors, settings, random = mapped(file), Settings(), np.random.default_rng(1)
    jobs, everything = len(vectors), np.ones(len(vectors), np.bool_)
    numbers = np.arange(jobs, dtype=np.int32)
    features, no_tags = np.ones((jobs, len(JOB_FEATURES)), np.float32), np.empty(0, np.int32)
    traits = Traits(features, numbers, np.full(jobs, -1, np.int32), no_tags, no_tags.view(np.float32), None)
    trend = Trend(np.ones(jobs, np.float32), numbers)
    ranker = Ranker({"sbert": Sbert(vectors, everything)}, trend, traits, Blend.fixed(["sbert"]))
    viewed = CLUSTERS * random.integers(jobs // CLUSTERS, size=(users, SEEN)) + random.integers(
        CLUSTERS, size=(users, 1)
    )
    mask = Mask.of(everything, Rows.empty(0))
    seekers = Seekers.visitors(np.arange(users + 1) * SEEN, viewed.ravel().astype(np.int32), mask)

    def rows(_, batch, candidates) -> int:
        return len(ranker.recommend(batch, settings.top_k, settings.rules, candidates).jobs)

    started = time.perf_counter()
    total = sum(ranker.in_batches(rows, seekers, settings.top_k, "scoring"))
    return time.perf_counter() - started, total


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, required=True, help="needs 20 GiB for a while")
    parser.add_argument("--jobs", type=int, default=20_000_000)
    parser.add_argument("--users", type=int, default=2000)
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=options.work) as folder:
        write_vectors(file := Path(folder, "jobs.npy"), options.jobs, Settings().sbert.dimensions)
        (seconds, rows), _, peak, private = in_a_process(score, file, options.users)
        print(f"{rows:,} rows for {options.users:,} users, from {file.stat().st_size / 2**30:.1f} GiB of vectors")
        print(f"  {seconds:.1f} s, {peak:.1f} GiB at peak, {private:.1f} private")
