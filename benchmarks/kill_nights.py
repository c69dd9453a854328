"""Kills nights with SIGKILL at random moments, while a reader polls current.json and the views.

    python benchmarks/kill_nights.py --kills 30 --seed 0 [--set KEY=VALUE ...]

Every other kill falls inside `publish`, which a purely random moment would seldom hit. After each one the night is run
again, and must give the lists of a clean run. Exits with 1 if it does not, or if the reader saw a partial night.
"""

import argparse
import hashlib
import json
import multiprocessing
import random
import shutil
import sys
import tempfile
import threading
import time
from collections import Counter
from datetime import date, timedelta
from multiprocessing.process import BaseProcess
from pathlib import Path

import duckdb

from jobrec.demo import generate_board
from jobrec.layout import Output
from jobrec.plan import STAGES
from jobrec.publishing.outcomes import attempts
from jobrec.runner import begin_night, run_stages
from jobrec.schemas import LISTS

TONIGHT = date(2026, 3, 2)
QUICK = ['signals=["covisits", "trend"]', "shard_users=80"]
PROCESSES = multiprocessing.get_context("forkserver")


def night(board: Path, output: Path, run_date: date, overrides: list[str]) -> None:
    run_stages(begin_night(board, output, run_date, overrides))


def start(board: Path, output: Output, run_date: date, overrides: list[str]) -> BaseProcess:
    process = PROCESSES.Process(target=night, args=(board, output.root, run_date, overrides))
    process.start()
    return process


def finish(process: BaseProcess) -> None:
    process.join()
    if process.exitcode:
        sys.exit(f"A night that was left alone ended with code {process.exitcode}.")


def wait_for_publish(process: BaseProcess, output: Output) -> None:
    while process.is_alive() and not any(output.outcomes.glob(f"{TONIGHT}_*/publish.running")):
        time.sleep(0.002)


def is_committed(output: Output) -> bool:
    return json.loads(output.current.read_bytes())["run_date"] == str(TONIGHT)


def look(output: Output, connection: duckdb.DuckDBPyConnection) -> dict[str, object]:
    """What a reader gets from each view, and from the pointer. Each is a reading of its own."""
    seen: dict[str, object] = {
        table: connection.sql(f"select count(*), sum(hash(rows)) from {table} as rows").fetchall() for table in LISTS
    }
    seen["runs"] = connection.sql("select run_date from runs order by all").fetchall()
    pointer = json.loads(output.current.read_bytes())
    whole = [
        hashlib.sha256((output.root / file["path"]).read_bytes()).hexdigest() == file["sha256"]
        for file in pointer["files"]
    ]
    seen["current.json"] = pointer["run_date"], all(whole), [(file["table"], file["rows"]) for file in pointer["files"]]
    return seen


def look_once(output: Output) -> dict[str, object]:
    with duckdb.connect(output.database) as connection:
        return look(output, connection)


class Reader(threading.Thread):
    """Keeps the database open for writing, and notes every reading that is neither last night's nor tonight's."""

    def __init__(self, output: Output, before: dict[str, object], after: dict[str, object]) -> None:
        super().__init__(daemon=True)
        self.output, self.before, self.after = output, before, after
        self.stop = threading.Event()
        self.readings = 0
        self.faults: list[str] = []

    def run(self) -> None:
        with duckdb.connect(self.output.database, config={"threads": 1}) as connection:
            moved_on = False
            while not self.stop.wait(0.01):
                try:
                    for name, value in look(self.output, connection).items():
                        self.readings += 1
                        if value != self.after[name] and (moved_on or value != self.before[name]):
                            self.faults.append(f"{name} showed {value}")
                        moved_on |= value != self.before[name]
                except Exception as error:
                    self.faults.append(repr(error))


def main(folder: Path, kills: int, seed: int, overrides: list[str]) -> int:
    # Each night starts as a copy of one process that has done the imports, which take longer than a small night.
    PROCESSES.set_forkserver_preload([f"jobrec.stages.{name}" for name in STAGES])
    board = generate_board(folder / "board", users=200, jobs=300, days=35, end=TONIGHT, seed=seed)
    output, saved = Output(folder / "out"), folder / "last_night"
    finish(start(board, output, TONIGHT - timedelta(days=1), overrides))
    before = look_once(output)
    shutil.copytree(output.root, saved, symlinks=True)

    began, process = time.monotonic(), start(board, output, TONIGHT, overrides)
    wait_for_publish(process, output)
    publishing = time.monotonic()
    while process.is_alive() and not is_committed(output):
        time.sleep(0.002)
    # To a little past the commit. The report, which comes after it, takes far longer and would draw most kills.
    publish_seconds = 1.5 * (time.monotonic() - publishing)
    finish(process)
    night_seconds = time.monotonic() - began
    clean = look_once(output)

    chance, hit, readings, faults = random.Random(seed), Counter[str](), 0, []
    while hit.total() < kills:
        shutil.rmtree(output.root)
        shutil.copytree(saved, output.root, symlinks=True)
        reader = Reader(output, before, clean)
        reader.start()
        process = start(board, output, TONIGHT, overrides)
        if hit.total() % 2:
            time.sleep(chance.uniform(0, night_seconds))
        else:
            wait_for_publish(process, output)
            time.sleep(chance.uniform(0, publish_seconds))
        process.kill()
        process.join()
        if process.exitcode:  # Otherwise the kill came too late to count.
            committed = is_committed(output)
            hit["publish, after the commit" if committed else attempts(output)[-1].outcome().stage or "start"] += 1
            finish(start(board, output, TONIGHT, overrides))
        reader.stop.set()
        reader.join()
        readings += reader.readings
        faults += reader.faults
        if look_once(output) != clean:
            faults.append("a rerun did not give the lists of a clean run")

    print(
        f"{kills} kills in nights of {night_seconds:.1f} s:",
        ", ".join(f"{count} in {at}" for at, count in hit.most_common()),
    )
    print(f"{readings:,} readings, {len(faults)} faults", *faults, sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--kills", type=int, default=30)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help=f"On top of {QUICK}.")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        sys.exit(main(Path(temporary).resolve(), arguments.kills, arguments.seed, QUICK + arguments.set))
