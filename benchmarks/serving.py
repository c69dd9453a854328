"""Time `jobrec load` on generated lists, and a visitor's list beside faiss flat on generated jobs."""

import argparse
import os
import tempfile
import time
from collections.abc import Callable, Sized
from datetime import date
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import parquet

from jobrec.arrays import unit_rows
from jobrec.blend.model import Blend
from jobrec.blend.naming import Names
from jobrec.blend.ranker import Ranker
from jobrec.blend.traits import Traits
from jobrec.layout import Output
from jobrec.publishing.current import Current, commit
from jobrec.publishing.revision import Draft
from jobrec.schemas import LISTS, REASONS
from jobrec.serving import Recommender
from jobrec.serving.connection import URL_VARIABLE, ask, store_cursor
from jobrec.serving.store import load
from jobrec.serving.vectors import write_vectors
from jobrec.settings import Settings
from jobrec.signals import covisits, words
from jobrec.signals.jme import Jme
from jobrec.signals.sbert import Sbert
from jobrec.signals.trend import Trend
from jobrec.sparse import Sparse
from jobrec.topk import Mask, Rows
from jobrec.topk.threads import count_cores

DAY = date(2026, 3, 2)
JOBS, K, VIEWS, VISITORS = 100_000, 100, 5, 100
SHARD_USERS, TERMS, PLACES = 50_000, 20_000, 50
random = np.random.default_rng(0)


def ids(kind: str, first: int, end: int) -> pa.Array:
    return pa.array([f"{kind}-{number:07}" for number in range(first, end)])


def publish(root: Path, table: str) -> Output:
    """Serve the files under `root/table` as a night."""
    output = Output(root)
    draft = Draft(output, root / "draft", DAY, "benchmark")
    for file in sorted((root / table).iterdir()):
        draft.add(table, f"{table}/{file.name}", file)
    name = draft.install().name
    commit(output, None, Current({DAY: name}, name))
    return output


def write_lists(folder: Path, users: int, k: int) -> None:
    """Half of the rows name a job as their reason. Shards differ only in their users."""
    folder.mkdir()
    rows, job_ids = SHARD_USERS * k, ids("job", 0, JOBS)
    names_job = random.random(rows) < 0.5
    entries = [
        pa.array(np.tile(np.arange(1, k + 1, dtype=np.int32), SHARD_USERS)),
        job_ids.take(random.integers(JOBS, size=rows)),
        pa.array(random.random(rows, np.float32)),
        pa.array(REASONS).take(np.where(names_job, REASONS.index("similar_job"), REASONS.index("trending"))),
        job_ids.take(pa.array(random.integers(JOBS, size=rows), mask=~names_job)),
        *[pa.nulls(rows, pa.string())] * 2,
    ]
    for first in range(0, users, SHARD_USERS):
        count = min(SHARD_USERS, users - first) * k
        user_ids = ids("user", first, first + SHARD_USERS).take(np.arange(count) // k)
        table = pa.table([user_ids, *(column[:count] for column in entries)], schema=LISTS["recommendations"])
        parquet.write_table(table, folder / f"{first:09}.parquet", compression="zstd")


def time_load(root: Path, url: str, users: int, k: int) -> None:
    os.environ[URL_VARIABLE] = url
    with store_cursor() as cursor:
        if ask(cursor, "exists")["found"]:
            raise SystemExit("That database already has a store. Give an empty one.")
    write_lists(root / "recommendations", users, k)
    output = publish(root, "recommendations")
    print("Loading", flush=True)
    started = time.perf_counter()
    load(output)
    seconds = time.perf_counter() - started
    with store_cursor() as cursor:
        cursor.execute("select pg_total_relation_size('jobrec_store.lists_1')")
        [size] = cursor.fetchone()
        started = time.perf_counter()
        for user_id in ids("user", 0, users).take(random.integers(users, size=200)).to_pylist():
            cursor.execute("select * from jobrec.recommendations where user_id = $1 order by rank", [user_id])
            if len(cursor.fetch_arrow_table()) != k:
                raise SystemExit("A list is not whole.")
        reading = (time.perf_counter() - started) / 200
    print(f"{users:,} users with {k} jobs each: {seconds:.1f} s, {size / 1e9:.1f} GB. One list: {reading * 1e3:.1f} ms")


def full_matrix(rows: int, width: int, entries: int) -> Sparse:
    """Every row is at its cap, which is the slowest case."""
    columns, weights = random.integers(width, size=rows * entries, dtype=np.int32), random.random(rows * entries, "f4")
    return Sparse.in_rows(np.arange(rows + 1) * entries, columns, weights, width)


def write_jobs(folder: Path, vectors: np.ndarray) -> None:
    numbers, heat = np.arange(JOBS, dtype=np.int32), random.random(JOBS, np.float32)
    trend = Trend(heat, np.argsort(-heat).astype(np.int32))
    signals = {
        "sbert": Sbert(vectors, vectors.any(axis=1)),
        "jme": Jme.of(vectors[:0], vectors, heat),
        "covisits": covisits.Covisits(full_matrix(JOBS, JOBS, covisits.NEIGHBOURS)),
        "words": words.Words(
            full_matrix(JOBS, TERMS, words.TERMS_PER_JOB),
            full_matrix(PLACES, TERMS, 2),
            full_matrix(TERMS, JOBS, words.JOBS_PER_TERM),
        ),
        "trend": trend,
    }
    traits = Traits(*[None] * len(Traits._fields))._replace(originals=numbers, companies=np.full(JOBS, -1, np.int32))
    places = Rows.of(numbers, random.integers(PLACES, size=JOBS), JOBS)
    mask = Mask.of(np.ones(JOBS, np.bool_), Rows.empty(0))._replace(item_tags=places)
    names = Names(ids("job", 0, JOBS), pa.repeat("location", PLACES), ids("place", 0, PLACES))
    write_vectors(folder, Ranker(signals, trend, traits, Blend.fixed(signals)), mask, names, Settings())


def time_visitors(root: Path, width: int) -> None:
    import faiss

    vectors = unit_rows(random.standard_normal((JOBS, width), np.float32))
    write_jobs(root / "vectors", vectors)
    recommender, index = Recommender(publish(root, "vectors").root), faiss.IndexFlatIP(width)
    index.add(vectors)
    viewed = random.integers(JOBS, size=(VISITORS, VIEWS))
    viewed_ids, queries = [[f"job-{job:07}" for job in jobs] for jobs in viewed], vectors[viewed].mean(axis=1)

    def search(threads: int, visitor: int) -> np.ndarray:
        faiss.omp_set_num_threads(threads)
        return index.search(queries[visitor : visitor + 1], K + VIEWS)[1][0][:K]

    calls: dict[str, Callable[[int], Sized]] = {
        "faiss": partial(search, count_cores()),
        "faiss on one thread": partial(search, 1),
        "jobrec": lambda visitor: recommender.recommend(viewed_ids[visitor], K).job_ids,
        "with a required wish": lambda visitor: (
            recommender.recommend(viewed_ids[visitor], K, required={"location": "place-0000007"}).job_ids
        ),
    }
    medians: dict[str, list[float]] = {name: [] for name in calls}
    for _ in range(3):  # They take turns, so that a busy moment cannot favour one.
        for name, call in calls.items():
            time.sleep(0.15)
            times = []
            for visitor in range(VISITORS):
                started = time.perf_counter()
                found = call(visitor)
                times.append(time.perf_counter() - started)
                if len(found) != K:
                    raise SystemExit(f"{name} gave a short list.")
            medians[name].append(1000 * np.median(times))
    best = {name: min(each) for name, each in medians.items()}
    peer = min(best["faiss"], best["faiss on one thread"])
    print(f"{width} wide:", ", ".join(f"{name} {ms:.2f} ms ({peer / ms:.2f}x)" for name, ms in best.items()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    loading = commands.add_parser("load")
    loading.add_argument("url", help="an empty PostgreSQL database")
    loading.add_argument("--users", type=int, default=1_000_000)
    loading.add_argument("--k", type=int, default=K)
    commands.add_parser("recommend").add_argument("--widths", type=int, nargs="+", default=[256, 128, 64])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if options.command == "load":
            time_load(Path(folder), options.url, options.users, options.k)
        for width in getattr(options, "widths", []):
            (root := Path(folder, str(width))).mkdir()
            time_visitors(root, width)


if __name__ == "__main__":
    main()
