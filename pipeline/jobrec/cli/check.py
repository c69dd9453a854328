"""The command that looks at a board before its first night."""

from pathlib import Path
from typing import Annotated

import typer

from jobrec.cli.options import Board, Overrides, RunDate, app
from jobrec.errors import JobrecError


@app.command()
def check(
    board: Board,
    run_date: RunDate = None,
    overrides: Overrides = None,
    output: Annotated[
        Path | None,
        typer.Option(envvar="JOBREC_OUTPUT", metavar="DIR", help="Read its archive and erasures. Nothing is written."),
    ] = None,
    rejected: Annotated[Path | None, typer.Option(metavar="FILE", help="Save the rejected rows as Parquet.")] = None,
) -> None:
    """Show what would be read and rejected, and what a night would cost. Trains nothing."""
    from jobrec.board.checking import check_board
    from jobrec.settings import load_settings

    lines, problems = check_board(board, load_settings(board, overrides or ()), run_date, output, rejected)
    print("\n".join(lines), flush=True)
    if problems:
        raise JobrecError("\n".join(["The night would stop.", *problems]))
