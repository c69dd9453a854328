"""Commands for trying jobrec, and for getting its DAG into an Airflow."""

import importlib.util
import shlex
import signal
import sys
import time
from pathlib import Path
from typing import Annotated

import typer

from jobrec.cli.options import app
from jobrec.errors import JobrecError
from jobrec.layout import Output
from jobrec.resources import DAGS

StateFolder = Annotated[Path, typer.Option(metavar="DIR", help="Holds Airflow's state and the demo board.")]


@app.command()
def dag() -> None:
    """Print the DAG file, to save in Airflow's dags folder."""
    print((DAGS / "jobrec_nightly.py").read_text(encoding="utf-8"), end="")


@app.command()
def demo(folder: StateFolder = Path(".local")) -> None:
    """Run the DAG once on a generated board, and show one user's list."""
    _prepare_for_airflow()
    from jobrec.demo.local_airflow import LocalAirflow
    from jobrec.demo.tour import run_dag_once, show_one_user, write_demo_board

    board, output = write_demo_board(folder / "demo" / "board"), folder / "demo" / "output"
    print(f"Running the DAG on a generated board, {board}. The first run downloads the encoder.", flush=True)
    run_dag_once(LocalAirflow(folder / "demo" / "airflow", board, output))
    show_one_user(board, Output(output))


@app.command()
def airflow(
    board: Annotated[Path | None, typer.Argument(envvar="JOBREC_BOARD", help="Default: a generated board.")] = None,
    output: Annotated[Path | None, typer.Option(envvar="JOBREC_OUTPUT", metavar="DIR", help="For your board.")] = None,
    port: Annotated[int, typer.Option(min=1, max=65535, help="On 127.0.0.1.")] = 8080,
    folder: StateFolder = Path(".local"),
) -> None:
    """Start a local Airflow with the DAG ready to trigger. Ctrl-C stops it."""
    _prepare_for_airflow()
    from jobrec.demo.local_airflow import DAG_ID, LocalAirflow
    from jobrec.demo.tour import write_demo_board
    from jobrec.settings import load_settings

    if board is None and output is None:
        board, output = write_demo_board(folder / "demo" / "board"), folder / "demo" / "output"
    if board is None or output is None:
        raise JobrecError("Set both JOBREC_BOARD and JOBREC_OUTPUT, or neither for a generated board.")
    load_settings(board)
    local = LocalAirflow(folder / "airflow", board, output, port=port)
    print(f"Starting Airflow for {board}, publishing in {output}.", flush=True)
    with local.serving():
        trigger = shlex.join([str(Path(sys.executable).with_name("airflow")), "dags", "trigger", DAG_ID])
        print(
            f"Airflow is ready at {local.url}. Sign in as admin, with the password in {local.password_file}.\n"
            f"To run a night from another terminal:\n\n  . {shlex.quote(str(local.home / 'env.sh'))}\n  {trigger}\n\n"
            "Ctrl-C stops it.",
            flush=True,
        )
        while True:
            local.check_services()
            time.sleep(1)


def _prepare_for_airflow() -> None:
    if importlib.util.find_spec("airflow") is None:
        raise JobrecError("This needs Airflow: install jobrec with its extra `airflow`, or run `make setup`.")

    stops = signal.SIGINT, signal.SIGTERM, signal.SIGHUP

    def unwind(*_: object) -> None:
        # A second signal must not cut short the stopping of Airflow's processes.
        for stop in stops:
            signal.signal(stop, signal.SIG_IGN)
        raise KeyboardInterrupt

    for stop in stops:
        signal.signal(stop, unwind)
