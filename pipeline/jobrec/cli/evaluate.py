"""The command that judges a past night by what users did next."""

import os
from pathlib import Path
from typing import Annotated

import typer

from jobrec.cli.options import Board, Overrides, RunDate, app
from jobrec.errors import JobrecError


@app.command()
def evaluate(
    board: Board,
    run_date: RunDate,
    days: Annotated[int, typer.Option(min=1, max=365, metavar="N", help="How many days to score the lists on.")] = 7,
    k: Annotated[int, typer.Option("--k", min=1, metavar="N", help="How many places of a list count.")] = 10,
    present: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The board's present lists: user_id, job_id, and rank or score.")
    ] = None,
    json_file: Annotated[
        Path | None,
        typer.Option("--json", metavar="FILE", help="Where the JSON goes.  [default: evaluation_DATE.json]"),
    ] = None,
    overrides: Overrides = None,
    output: Annotated[
        Path | None,
        typer.Option(envvar="JOBREC_OUTPUT", metavar="DIR", help="Read its archive and erasures. Nothing is written."),
    ] = None,
) -> None:
    """Score a past date's lists, and the baselines, on what users did next. Publishes nothing."""
    from jobrec.evaluation.comparison import evaluate_board

    assert run_date
    file = json_file or Path(f"evaluation_{run_date}.json")
    if file.is_dir() or not file.parent.is_dir() or not os.access(file.parent, os.W_OK):
        raise JobrecError(f"Cannot write {file}. Give --json a file in a folder that you can write to.")
    evaluation = evaluate_board(board, run_date, overrides or (), days=days, k=k, present=present, output=output)
    print(evaluation.as_text(), flush=True)
    try:
        file.write_text(evaluation.as_json(), encoding="utf-8")
    except OSError as error:
        raise JobrecError(f"Cannot write {file}: {error.strerror}.") from None
    print(f"\nWrote {file}")
