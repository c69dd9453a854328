"""Commands that watch, undo and clean what is published."""

import json
from datetime import date
from pathlib import Path
from typing import Annotated

import typer

from jobrec.cli.options import OutputFolder, RunDate, TakesIds, app
from jobrec.errors import JobrecError, UnavailableError
from jobrec.layout import Output

BOARD_HELP = "The board's folder. By default, the newest night's."
KnownBoard = Annotated[
    Path | None,
    typer.Argument(envvar="JOBREC_BOARD", metavar="[BOARD]", help=BOARD_HELP),
]


@app.command()
def status(
    output: OutputFolder,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    max_age_hours: Annotated[float, typer.Option(help="Counted from the start of the served date.")] = 36,
) -> None:
    """Say what is served and how the last night ended. Exits with 1 when someone needs to act."""
    from jobrec.publishing.status import describe, status

    try:
        report = status(Output(output.resolve()), max_age_hours)
    except JobrecError as error:
        report = {"ok": False, "served": None, "last_night": None, "problems": [str(error)]}
    print(json.dumps(report, indent=1) if as_json else describe(report))
    raise typer.Exit(0 if report["ok"] else 1)


@app.command()
def overrule(
    output: OutputFolder,
    run_date: RunDate,
    new_normal: Annotated[bool, typer.Option("--new-normal", help="Judge later nights by this one.")] = False,
    undo: Annotated[bool, typer.Option("--undo", help="Take this date's overruling back.")] = False,
) -> None:
    """Let one date through the gate, unless its lists are faulty."""
    from jobrec.publishing.overrulings import overrule

    assert run_date
    overrule(Output(output.resolve()), run_date, None if undo else "new_normal" if new_normal else "once")
    print(f"The gate judges {run_date} again." if undo else f"Now run {run_date} again, or clear its gate task.")


@app.command()
def rollback(
    output: OutputFolder,
    board: KnownBoard = None,
    to: Annotated[
        date | None,
        typer.Option(
            "--to", "--date", parser=date.fromisoformat, metavar="YYYY-MM-DD", help="By default, the night before."
        ),
    ] = None,
) -> None:
    """Serve an earlier night, less the jobs closed since, and hold it until `release`."""
    from jobrec.publishing import undo

    print(undo.rollback(Output(output.resolve()), to, board), "It is held until `jobrec release`.")


@app.command()
def release(output: OutputFolder, board: KnownBoard = None) -> None:
    """End a rollback's hold, and serve the newest night."""
    from jobrec.publishing import undo

    print(undo.release(Output(output.resolve()), board))


@app.command()
def refresh(output: OutputFolder, board: KnownBoard = None) -> None:
    """Take the jobs that have closed since the night off the served lists."""
    from jobrec.publishing import undo

    print(undo.refresh(Output(output.resolve()), board))


@app.command(cls=TakesIds)
def forget(
    user_ids: Annotated[list[str], typer.Argument(metavar="USER_ID...")],
    output: OutputFolder,
    board: Annotated[
        Path | None, typer.Option("--board", envvar="JOBREC_BOARD", metavar="BOARD", help=BOARD_HELP)
    ] = None,
) -> None:
    """Remove users and their linked ids from every file, and keep them out of later nights."""
    import pyarrow as pa

    from jobrec.board import cleaning
    from jobrec.publishing.erasure import forget

    ids = cleaning.ids(pa.array(user_ids)).to_pylist()
    if not all(ids):
        raise JobrecError("One of the ids is empty. Nobody was erased.")
    erasure = forget(Output(output.resolve()), ids, board)
    print(f"Ids erased, with linked ones: {erasure.ids:,}. Revisions that held any of them: {erasure.revisions:,}.")
    if erasure.running:
        dates = ", ".join(sorted({str(attempt.run_date) for attempt in erasure.running}))
        raise UnavailableError(
            f"Nothing published holds these ids now, but a night is running ({dates}). It will publish without them. "
            "Its work files may hold them until it ends: run this again then, to be sure."
        )


@app.command()
def repair(output: OutputFolder) -> None:
    """Rebuild the views after the folder has moved, and current.json if it is damaged."""
    from jobrec.publishing.repair import repair

    print(f"The views are in order. Serving {repair(Output(output.resolve())).run_date}.")
