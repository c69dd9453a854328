"""Times the default encoder beside `SentenceTransformer.encode`, and the text stages of a second night."""

import argparse
import time
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow.parquet as pq

from benchmarks.kept_nights import cost, kept_night
from benchmarks.processes import in_a_process
from benchmarks.scale import END
from jobrec.arrays import Floats, unit_rows
from jobrec.demo import generate_board
from jobrec.night import Night
from jobrec.runner import begin_night, run_stages
from jobrec.sbert.store import Stored
from jobrec.settings import Settings

TEXT_STAGES = "tune_sbert", "encode_jobs", "tune_head"
DAYS = 29
"""With these, a day's new jobs are a fiftieth of the generated table."""


def timed_encoding(texts: list[str], as_it_comes: bool) -> tuple[float, Floats]:
    from jobrec.allocation import keep_freed_memory
    from jobrec.sbert.encoding import encode
    from jobrec.sbert.transformer import load_base

    model = load_base(Settings().encoder, Settings().sbert.max_tokens)
    keep_freed_memory()
    call = model.encode if as_it_comes else lambda some: encode(model, some)
    call(texts[:4])
    started = time.perf_counter()
    vectors = call(texts)
    return len(texts) / (time.perf_counter() - started), unit_rows(vectors)


def compare(name: str, texts: list[str]) -> tuple[float, float]:
    """Texts a second: ours, and the library's."""
    ours, peer = (in_a_process(timed_encoding, texts, as_it_comes) for as_it_comes in (False, True))
    (own_rate, own_vectors), (peer_rate, peer_vectors) = ours.result, peer.result
    print(f"Encoding {len(texts):,} generated {name}")
    for side, rate, memory in ("jobrec", own_rate, ours.peak_gib), ("as it comes", peer_rate, peer.peak_gib):
        print(f"  {side:12}{rate:6.0f} a second{memory:5.1f} GiB at peak")
    print(f"  {own_rate / peer_rate:.1f}x, at a mean cosine of {(own_vectors * peer_vectors).sum(axis=1).mean():.4f}")
    return own_rate, peer_rate


def stand_in_for_first_night(night: Night, width: int = 384) -> list[str]:
    """Store random vectors, which spares the benchmark the first night's encoding. Returns a sample of the texts."""
    run_stages(night, until="tune_sbert")
    stored = Stored(night.output.transformers / night.facts("tune_sbert")["transformer"])
    for file in sorted(night.folder("tune_sbert").glob("texts_*.parquet"), reverse=True):
        texts = pq.read_table(file)
        stored.add(texts["text_key"].to_numpy(), np.random.default_rng(0).standard_normal((len(texts), width), "f4"))
    return texts["text"][:1000].to_pylist()


def main(jobs: int) -> None:
    second, untuned = END + timedelta(days=1), ["sbert.pairs=0", "sbert.nightly_texts=0"]
    with TemporaryDirectory() as folder:
        board = generate_board(
            Path(folder, "board"), users=jobs // 10, jobs=jobs, events=2 * jobs, days=DAYS, end=second
        )
        first = begin_night(board, Path(folder, f"board_{second}"), END, untuned)
        texts = in_a_process(stand_in_for_first_night, first).result
        rates = compare("job texts", texts)
        compare("texts that fill the window of 128 tokens", [text * 4 for text in texts[:256]])
        night = kept_night(board, second, Path(folder), untuned, until=TEXT_STAGES[-1])
        seconds, memory, _ = cost(night, *TEXT_STAGES)
        new, every = night.facts("tune_sbert")["new_texts"], night.facts("index")["texts"]
    print(f"The text stages of a second night, with {new:,} new texts of {every:,} ({new / every:.1%})")
    print(f"  {seconds:.1f} s{memory:5.1f} GiB at peak")
    for side, rate in zip(("by jobrec", "as it comes"), rates, strict=True):
        print(
            f"  {every / rate / seconds:.0f}x every text encoded again {side}, {every / rate:,.0f} s at the rate above"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=300_000)
    main(parser.parse_args().jobs)
