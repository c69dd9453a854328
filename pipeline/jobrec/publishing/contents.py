"""The files of a revision. To publish another, add a line to `PARTS`.

Erasure, rollback and refresh go by a Parquet file's columns (see `trimming`), so ids of users belong only in
Parquet files whose rows stand alone.
"""

from typing import NamedTuple


class Part(NamedTuple):
    name: str
    """The table `<name>.parquet`, or a file or folder of this very name."""
    stage: str
    """The stage that writes it."""
    view: bool = False
    """A view of jobrec.duckdb. Every night must have it."""
    served: bool = False
    """Named in current.json."""
    model: bool = False
    """Too large for history: only the newest nights keep it."""


PARTS = {
    part.name: part
    for part in (
        Part("recommendations", "score", view=True, served=True),
        Part("similar_jobs", "job_lists", view=True, served=True),
        Part("default_list", "job_lists", view=True, served=True),
        Part("default_list_by_attribute", "job_lists", view=True, served=True),
        Part("jobs", "publish", view=True),
        Part("runs", "publish", view=True),
        Part("first_touches", "publish", view=True),
        Part("rejected", "extract"),
        Part("encoder", "tune_head", model=True),
        Part("vectors", "job_lists", served=True, model=True),
        Part("profiles", "job_lists", model=True),
        # Written by a rollback or a refresh: the jobs that it took off the lists.
        Part("closed_jobs", "publish", served=True),
    )
}
