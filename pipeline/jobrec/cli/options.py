"""The application, and the arguments that its commands share."""

from datetime import date
from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer(
    help="The nightly recommender for job boards.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

Board = Annotated[Path, typer.Argument(envvar="JOBREC_BOARD", metavar="BOARD", help="The board's folder.")]
OutputFolder = Annotated[
    Path, typer.Option("--output", envvar="JOBREC_OUTPUT", metavar="DIR", help="The folder of published nights.")
]
RunDate = Annotated[
    date | None,
    typer.Option("--date", parser=date.fromisoformat, metavar="YYYY-MM-DD", help="The day that the lists are for."),
]
Overrides = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Override a setting. May be repeated.")
]
