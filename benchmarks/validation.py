"""Times the suite for `events` inside DuckDB, beside the same suite through Great Expectations on pandas.

Each side runs in a process of its own, from the same Parquet file to its results. Imports are not timed.

    python -m benchmarks.validation [--events 5000000]
"""

import argparse
import shutil
import time
from collections.abc import Callable
from datetime import date, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.processes import in_a_process, peak_gib

END = date(2026, 3, 2)
CUTOFF = datetime(END.year, END.month, END.day)
PARAMETERS: dict[str, object] = {"cutoff": CUTOFF, "window_start": CUTOFF - timedelta(days=365)}
Verdicts = list[tuple[str, str | None, bool]]


def extract_events(folder: Path, events: int) -> Path:
    from jobrec.demo import generate_board
    from jobrec.runner import begin_night, run_stage

    generate_board(folder / "board", users=events // 50, jobs=max(300, events // 100), days=60, end=END, events=events)
    night = begin_night(folder / "board", folder / "output", END)
    run_stage(night, "extract")
    return night.folder("extract") / "events.parquet"


def in_duckdb(events: Path, suite: Path) -> Callable[[], Verdicts]:
    from jobrec.validation import run_suites

    return lambda: [
        (result["expectation"], result["column"], result["success"])
        for result in run_suites(suite.parent, {"events": events}, PARAMETERS)
    ]


def in_pandas(events: Path, suite: Path) -> Callable[[], Verdicts]:
    import great_expectations as gx
    import pandas as pd
    from great_expectations.data_context.types.base import ProgressBarsConfig

    from jobrec.validation.suite_files import read_suite

    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = ProgressBarsConfig(globally=False)
    frames = context.data_sources.add_pandas("pandas").add_dataframe_asset("events")

    def validate() -> Verdicts:
        batch = frames.add_batch_definition_whole_dataframe("all").get_batch({"dataframe": pd.read_parquet(events)})
        expectations = gx.ExpectationSuite("events", read_suite(suite, PARAMETERS))
        outcome = batch.validate(expectations, result_format="BOOLEAN_ONLY")
        return [
            (one.expectation_config.type, one.expectation_config.kwargs.get("column"), one.success)
            for one in outcome.results
        ]

    return validate


def measure(
    prepare: Callable[[Path, Path], Callable[[], Verdicts]], events: Path, suite: Path
) -> tuple[float, float, Verdicts]:
    validate = prepare(events, suite)
    started = time.perf_counter()
    verdicts = validate()
    seconds = time.perf_counter() - started
    return seconds, peak_gib(), sorted(verdicts, key=str)


def main(events: int = 5_000_000) -> None:
    from jobrec.resources import EXPECTATIONS

    with TemporaryDirectory() as temporary:
        suite = Path(shutil.copy(EXPECTATIONS / "events.json", temporary))
        file = in_a_process(extract_events, Path(temporary), events).result
        ours, peer = (in_a_process(measure, side, file, suite).result for side in (in_duckdb, in_pandas))
    if ours[2] != peer[2]:
        raise SystemExit(f"The two disagree:\n{ours[2]}\n{peer[2]}")
    print(f"Validating {events:,} generated events against {len(ours[2])} expectations")
    for name, (seconds, memory, _) in (("DuckDB", ours), ("pandas", peer)):
        print(f"  {name:8}{seconds:7.2f} s{memory:6.1f} GiB at peak")
    print(f"  {peer[0] / ours[0]:.1f}x")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--events", type=int, default=5_000_000)
    main(parser.parse_args().events)
