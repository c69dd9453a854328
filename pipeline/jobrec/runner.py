"""Runs stages so that each leaves a whole result or none."""

import importlib
import json
import shutil
import time
import uuid
from collections.abc import Sequence
from datetime import date, datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from jobrec.errors import JobrecError
from jobrec.layout import Output
from jobrec.night import FACTS_FILE, Facts, Night
from jobrec.progress import log
from jobrec.settings import Settings, load_settings
from jobrec.stages import STAGES

SETTINGS_FILE = "settings.json"


def begin_night(
    board: Path, output: Path, run_date: date | None, overrides: Sequence[str] = (), run: str | None = None
) -> Night:
    """Start from an empty work folder, and fix the settings for all later stages. The date defaults to today."""
    settings = load_settings(board, overrides)
    today = datetime.now(ZoneInfo(settings.timezone)).date()
    if run_date and run_date > today:
        raise JobrecError(f"The run date {run_date} is in the future: it is {today} in {settings.timezone}.")
    night = Night(board.resolve(), Output(output.resolve()), run_date or today, settings, run or uuid.uuid4().hex[:12])
    night.output.create()
    shutil.rmtree(night.work, ignore_errors=True)
    night.work.mkdir(parents=True)
    (night.work / SETTINGS_FILE).write_text(settings.model_dump_json(), encoding="utf-8")
    return night


def resume_night(board: Path, output: Path, run_date: date, run: str) -> Night:
    folder = Output(output.resolve())
    file = folder.run_folder(run_date, run) / SETTINGS_FILE
    if not file.exists():
        raise JobrecError(f"{file.parent} holds no run. Run the night again from extract.")
    return Night(board.resolve(), folder, run_date, Settings.model_validate_json(file.read_bytes()), run)


def run_stage(night: Night, name: str, shard: int | None = None) -> Facts:
    started = time.monotonic()
    folder = night.folder(name, shard)
    # A name of its own, because a worker that was given up on may still be writing.
    draft = folder.with_name(f"{folder.name}.draft-{uuid.uuid4().hex[:8]}")
    shutil.rmtree(folder, ignore_errors=True)
    draft.mkdir()
    stage = importlib.import_module(f"jobrec.stages.{name}")
    facts: Facts = stage.run(night, draft) if shard is None else stage.run(night, draft, shard)
    facts["seconds"] = round(time.monotonic() - started, 2)
    (draft / FACTS_FILE).write_text(json.dumps(facts, default=str), encoding="utf-8")
    draft.rename(folder)
    log.info("%s took %.1f s", folder.name, facts["seconds"])
    return facts


def shards(night: Night, name: str) -> Sequence[int | None]:
    source = STAGES[name].shards_from
    return range(night.facts(source)["shards"]) if source else [None]


def run_stages(night: Night, until: str = "publish") -> None:
    for name in STAGES:
        for shard in shards(night, name):
            run_stage(night, name, shard)
        if name == until:
            return
