"""Commands that run a night, or one stage of it."""

import json
from typing import Annotated

import typer

from jobrec.cli.options import Board, OutputFolder, Overrides, RunDate, app
from jobrec.errors import JobrecError
from jobrec.plan import STAGES


@app.command()
def run(
    board: Board,
    output: OutputFolder,
    run_date: RunDate = None,
    overrides: Overrides = None,
    replace: Annotated[bool, typer.Option("--replace", help="Let --set replace a night that is published.")] = False,
) -> None:
    """Build and publish one night. The date defaults to today in the board's time zone."""
    from jobrec.runner import begin_night, run_stages

    run_stages(begin_night(board, output, run_date, overrides or (), replace=replace or not overrides))


@app.command()
def stage(
    name: Annotated[str, typer.Argument(metavar="STAGE", help=", ".join(STAGES))],
    board: Board,
    output: OutputFolder,
    run_date: RunDate,
    run: Annotated[str, typer.Option(help="Names the run that the stage belongs to: letters and digits.")],
    shard: Annotated[int | None, typer.Option(help="For encode_jobs and score.")] = None,
) -> None:
    """Run one stage, as a task of the DAG does. Prints how many shards the next stage has, as JSON."""
    from jobrec.runner import begin_night, is_finished, resume_night, run_stage

    if name not in STAGES or not run.isalnum() or run_date is None:
        raise JobrecError(f"Give one of the stages {', '.join(STAGES)}, and a run name of letters and digits.")
    if (shard is None) != (STAGES[name].shards_from is None):
        raise JobrecError("--shard goes with encode_jobs and score, and with no other stage.")
    if name == "publish" and is_finished(output, run_date, run):
        print(json.dumps({"shards": None}))
        return
    night = (
        begin_night(board, output, run_date, run=run)
        if name == "extract"
        else resume_night(board, output, run_date, run)
    )
    print(json.dumps({"shards": run_stage(night, name, shard).get("shards")}))
