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

from jobrec import durable
from jobrec.allocation import keep_freed_memory
from jobrec.errors import JobrecError
from jobrec.layout import Output
from jobrec.night import FACTS_FILE, Facts, Night
from jobrec.plan import STAGES
from jobrec.progress import log
from jobrec.publishing.current import locked, read_current
from jobrec.publishing.disk import explaining_full_disk
from jobrec.publishing.outcomes import WHOLE_NIGHT, Attempt
from jobrec.publishing.pruning import prune_work
from jobrec.report.writing import report_published, reporting_failure
from jobrec.settings import Settings, load_settings

SETTINGS_FILE = "settings.json"


def begin_night(
    board: Path,
    output: Path,
    run_date: date | None,
    overrides: Sequence[str] = (),
    run: str | None = None,
    *,
    replace: bool = True,
) -> Night:
    """Start from an empty work folder, and fix the settings for all later stages. The date defaults to today.

    Without `replace`, a date that is already published is refused.
    """
    settings = _settings_of_attempt(board, Output(output.resolve()), run_date, overrides)
    today = datetime.now(ZoneInfo(settings.timezone)).date()
    if run_date and run_date > today:
        raise JobrecError(f"The run date {run_date} is in the future: it is {today} in {settings.timezone}.")
    night = Night(board.resolve(), Output(output.resolve()), run_date or today, settings, run or uuid.uuid4().hex[:12])
    current = read_current(night.output)
    if not replace and current and night.date in current.history:
        raise JobrecError(
            f"{night.date} is already published in {night.output.root}, and --set would replace its lists. "
            "Add --replace to do that, or try the settings with another --output."
        )
    with explaining_full_disk(night.output):
        night.output.create()
        with locked(night.output):
            prune_work(night.output, settings.keep, superseded=night.date)
            shutil.rmtree(night.work, ignore_errors=True)
            _attempt(night).start()
            night.work.mkdir()
            durable.write_text(night.work / SETTINGS_FILE, settings.model_dump_json())
    return night


def _settings_of_attempt(board: Path, output: Output, run_date: date | None, overrides: Sequence[str]) -> Settings:
    """A night that dies on its jobrec.toml shows in `status` like any other failure. A mistyped --set does not."""
    try:
        return load_settings(board, overrides)
    except JobrecError:
        if overrides or not output.outcomes.exists():
            raise
        attempt = Attempt(output, output.run_folder(run_date or date.today(), "settings").name)
        attempt.start()
        with attempt.running("extract"):
            raise


def is_finished(output: Path, run_date: date, run: str) -> bool:
    """Whether the run has published its night and cleared its work away."""
    folder = Output(output.resolve())
    attempt = Attempt(folder, folder.run_folder(run_date, run).name)
    return attempt.published and not attempt.work.exists()


def resume_night(board: Path, output: Path, run_date: date, run: str) -> Night:
    folder = Output(output.resolve())
    file = folder.run_folder(run_date, run) / SETTINGS_FILE
    if not file.exists():
        raise JobrecError(f"{file.parent} holds no run. Run the night again from extract.")
    return Night(board.resolve(), folder, run_date, Settings.model_validate_json(file.read_bytes()), run)


def run_stage(night: Night, name: str, shard: int | None = None) -> Facts:
    with reporting_failure(night, name), _attempt(night).running(night.folder(name, shard).name):
        facts = write_stage(night, name, shard)
        if name == "publish":
            _finish(night)
    return facts


def run_stages(night: Night, until: str = "publish") -> None:
    with _attempt(night).running(WHOLE_NIGHT):
        for name in STAGES:
            for shard in night.shards(name):
                run_stage(night, name, shard)
            if name == until:
                return


def _attempt(night: Night) -> Attempt:
    return Attempt(night.output, night.work.name)


def _finish(night: Night) -> None:
    with locked(night.output):
        _attempt(night).mark("published")
        report_published(night)
        prune_work(night.output, night.settings.keep)
        if night.output.transformers.exists():
            from jobrec.sbert import store

            store.prune(night.output)


def write_stage(night: Night, name: str, shard: int | None = None) -> Facts:
    """The stage alone, with no record for `status` and no report."""
    started = time.monotonic()
    keep_freed_memory()
    folder = night.folder(name, shard)
    # Its facts go first: without them, a folder that a crash left half removed is no result.
    (folder / FACTS_FILE).unlink(missing_ok=True)
    shutil.rmtree(folder, ignore_errors=True)
    # A name of its own, because a worker that was given up on may still be writing.
    draft = durable.draft_of(folder)
    draft.mkdir()
    try:
        stage = importlib.import_module(f"jobrec.stages.{name}")
        with explaining_full_disk(night.output):  # Before the draft goes and leaves room again.
            facts: Facts = stage.run(night, draft) if shard is None else stage.run(night, draft, shard)
        facts["seconds"] = round(time.monotonic() - started, 2)
        (draft / FACTS_FILE).write_text(_strict_json(facts), encoding="utf-8")
        draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    log.info("%s took %.1f s", folder.name, facts["seconds"])
    return facts


def _strict_json(facts: Facts) -> str:
    """JSON has no NaN, so it becomes null."""
    return json.dumps(json.loads(json.dumps(facts, default=str), parse_constant=lambda _: None))
