"""Commands that take the served night to a site, and answer for it."""

import csv
import sys
from typing import Annotated

import typer

from jobrec.cli.options import OutputFolder, TakesIds, app
from jobrec.errors import JobrecError
from jobrec.layout import Output

PAIR = "ATTRIBUTE=VALUE"


@app.command()
def load(output: OutputFolder) -> None:
    """Make the PostgreSQL database at JOBREC_STORE_URL hold the served night."""
    from jobrec.serving.store import load

    loaded = load(Output(output.resolve()))
    print(f"The store {'now' if loaded.changed else 'already'} serves {loaded.run_date} (revision {loaded.revision}).")


@app.command(cls=TakesIds)
def recommend(
    viewed: Annotated[list[str], typer.Argument(metavar="JOB_ID...", help="The jobs just viewed, the latest first.")],
    output: OutputFolder,
    k: Annotated[int, typer.Option("--top", "-k", metavar="N", help="How many jobs to list.")] = 10,
    require: Annotated[list[str] | None, typer.Option(metavar=PAIR, help="A required wish. May be repeated.")] = None,
    block: Annotated[list[str] | None, typer.Option(metavar="COMPANY", help="A company to leave out.")] = None,
    hold: Annotated[list[str] | None, typer.Option(metavar=PAIR, help="What the visitor has, like a licence.")] = None,
) -> None:
    """Print, as CSV, a list for a visitor who has just viewed these jobs."""
    from jobrec.serving import Recommender

    ids, required, held = _ids(*viewed), _by_attribute(require), _by_attribute(hold)
    found = Recommender(output).recommend(ids, k, required=required, blocked_companies=block or (), held=held)
    if found.unknown_jobs:
        message = (
            f"The night of {found.run_date} does not know these jobs: {', '.join(found.unknown_jobs)}. "
            "Check the ids. A job that was posted since is known from the next night on."
        )
        if set(found.unknown_jobs) == set(ids):
            raise JobrecError(message)
        print(message, file=sys.stderr)
    if not found.job_ids:
        print("No open job passes the rules. Check the required values.", file=sys.stderr)
    rows = [(place + 1, job_id, f"{found.scores[place]:.4f}") for place, job_id in enumerate(found.job_ids)]
    csv.writer(sys.stdout, lineterminator="\n").writerows([("rank", "job_id", "score"), *rows])


@app.command(cls=TakesIds)
def explain(
    user_id: Annotated[str, typer.Argument(metavar="USER")],
    job_id: Annotated[str, typer.Argument(metavar="JOB")],
    output: OutputFolder,
) -> None:
    """Say why a job is on a user's served list, or which rule or score kept it off."""
    from jobrec.serving.explanation import explain

    print(explain(Output(output.resolve()), *_ids(user_id, job_id)))


def _ids(*typed: str) -> list[str]:
    import pyarrow as pa

    from jobrec.board import cleaning

    ids = cleaning.ids(pa.array(typed)).to_pylist()
    if not all(ids):
        raise JobrecError("One of the ids is empty.")
    return ids


def _by_attribute(pairs: list[str] | None) -> dict[str, list[str]]:
    values: dict[str, list[str]] = {}
    for pair in pairs or ():
        attribute, _, value = pair.partition("=")
        if not (attribute.strip() and value.strip()):
            raise JobrecError(f"Write {PAIR}, such as location=Tokyo, not {pair!r}.")
        values.setdefault(attribute, []).append(value)
    return values
