"""The arguments that the quality benchmarks share, the answers that they read, and the tables that they print."""

import argparse
from collections.abc import Iterable, Sequence
from datetime import date
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv


def board_parser(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument(
        "--board",
        nargs=2,
        action="append",
        type=Path,
        required=True,
        metavar=("FOLDER", "ANSWERS"),
        help="a board, and a CSV file of user_id, job_id and run_date that names its run dates; may be repeated",
    )
    parser.add_argument("--work", type=Path, required=True, help="keeps the nights; delete it after a change of code")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="override a setting")
    return parser


def read_answers(file: Path) -> dict[date, pa.Table]:
    """For each run date, in order, answers in the form of `jobrec.evaluation.scoring`."""
    types = {"user_id": pa.string(), "job_id": pa.string(), "run_date": pa.date32()}
    rows = csv.read_csv(file, convert_options=csv.ConvertOptions(column_types=types, include_columns=list(types)))
    rows = rows.group_by(list(types)).aggregate([])
    rows = rows.append_column("list_id", rows["user_id"])
    return {day: rows.filter(pc.field("run_date") == day) for day in sorted(rows["run_date"].unique().to_pylist())}


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    lines = [f"| {' | '.join(row)} |" for row in (header, *rows)]
    print(title, "", lines[0], "|---" * len(header) + "|", *lines[1:], "", sep="\n", flush=True)


def figure(number: float, digits: int = 3) -> str:
    return f"{number:.{digits}f}".replace("0.", ".")
