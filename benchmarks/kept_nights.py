"""Builds a night once, in a folder that is kept, with each stage in a process of its own to learn its peak memory."""

import re
import subprocess
import sys
from datetime import date
from pathlib import Path

from jobrec.layout import Output
from jobrec.night import FACTS_FILE, Night
from jobrec.runner import SETTINGS_FILE, begin_night, resume_night, run_stage, shards
from jobrec.settings import load_settings
from jobrec.stages import STAGES

RUN = "kept"
PEAK_FILE = "peak_kib.txt"


def kept_night(board: Path, run_date: date, work: Path, overrides: list[str], until: str) -> Night:
    """Stages that have a result are not run again, unless the settings differ. Changes of code go unnoticed."""
    board = board.resolve()
    root = work.resolve() / f"{board.name}_{run_date}"
    night = Night(board, Output(root), run_date, load_settings(board, overrides), RUN)
    if not (night.work / SETTINGS_FILE).exists() or resume_night(board, root, run_date, RUN) != night:
        begin_night(board, root, run_date, overrides, RUN)
    for stage in list(STAGES)[: list(STAGES).index(until) + 1]:
        for shard in shards(night, stage):
            if not (night.folder(stage, shard) / FACTS_FILE).exists():
                print(f"{root.name}: {stage}", file=sys.stderr)
                arguments = [board, root, run_date, stage, *([] if shard is None else [shard])]
                subprocess.run([sys.executable, __file__, *map(str, arguments)], check=True)
    return night


def cost(night: Night, stage: str) -> tuple[float, float]:
    """A stage's seconds over all shards, imports included, and the peak MiB of the largest."""
    parts = shards(night, stage)
    peaks = [file for shard in parts if (file := night.folder(stage, shard) / PEAK_FILE).exists()]
    seconds = sum(night.facts(stage, shard)["seconds"] for shard in parts)
    return seconds, max((int(file.read_text()) / 1024 for file in peaks), default=0)


def _run_measured(board: str, root: str, run_date: str, stage: str, shard: str | None = None) -> None:
    night, number = resume_night(Path(board), Path(root), date.fromisoformat(run_date), RUN), shard and int(shard)
    run_stage(night, stage, number)
    # Not ru_maxrss, which starts from the memory of the parent process.
    [peak] = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    (night.folder(stage, number) / PEAK_FILE).write_text(peak)


if __name__ == "__main__":
    _run_measured(*sys.argv[1:])
