"""Builds a night once, in a folder that is kept, with each stage in a process of its own, as under Airflow."""

import json
import sys
from datetime import date
from pathlib import Path
from typing import NamedTuple

from benchmarks.processes import in_a_process
from jobrec.layout import Output
from jobrec.night import Night
from jobrec.plan import STAGES
from jobrec.runner import SETTINGS_FILE, begin_night, resume_night, run_stage
from jobrec.settings import load_settings

RUN = "kept"
COST_FILE = "cost.json"


class Cost(NamedTuple):
    seconds: float
    peak_gib: float
    private_gib: float


def kept_night(board: Path, run_date: date, work: Path, overrides: list[str], until: str = "publish") -> Night:
    """Stages that have a result are not run again, unless the settings differ. Changes of code go unnoticed."""
    board, overrides = board.resolve(), [*overrides, "keep.work=true"]
    root = work.resolve() / f"{board.name}_{run_date}"
    night = Night(board, Output(root), run_date, load_settings(board, overrides), RUN)
    if not (night.work / SETTINGS_FILE).exists() or resume_night(board, root, run_date, RUN) != night:
        begin_night(board, root, run_date, overrides, RUN)
    for stage in list(STAGES)[: list(STAGES).index(until) + 1]:
        for shard in night.shards(stage):
            if (night.folder(stage, shard) / COST_FILE).exists():
                print(
                    f"{board.name} {run_date} {night.folder(stage, shard).name}: kept from an earlier run",
                    file=sys.stderr,
                )
            else:
                measured = Cost(*in_a_process(run_stage, night, stage, shard)[1:])
                (night.folder(stage, shard) / COST_FILE).write_text(json.dumps(measured))
                line = "{:.1f} s, {:.1f} GiB, {:.1f} private".format(*measured)
                print(f"{board.name} {run_date} {night.folder(stage, shard).name}: {line}", file=sys.stderr)
    return night


def cost(night: Night, *stages: str) -> Cost:
    """Seconds over all shards of these stages, imports included, and the memory of the largest."""
    files = [night.folder(stage, shard) / COST_FILE for stage in stages for shard in night.shards(stage)]
    seconds, peaks, private = zip(Cost(0, 0, 0), *(json.loads(file.read_text()) for file in files), strict=True)
    return Cost(sum(seconds), max(peaks), max(private))
