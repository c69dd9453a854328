"""The application, and the arguments that its commands share."""

import re
from datetime import date
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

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


class TakesIds(TyperCommand):
    """An id such as -42 is no option. The space that hides its minus goes again when ids are cleaned."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        for place, (before, argument) in enumerate(zip(["", *args], list(args), strict=False)):
            if re.match(r"-\d", argument) and not re.fullmatch(r"-k|--[a-z]+", before):
                args[place] = f" {argument}"
        return super().parse_args(ctx, args)
