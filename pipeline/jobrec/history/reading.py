"""Reads the known part of a board from its tables."""

from typing import NamedTuple

import numpy as np

from jobrec import ragged
from jobrec.arrays import Floats, Ints, columns, rows_of
from jobrec.database import Database
from jobrec.history.seekers import Seekers, Touches
from jobrec.topk import Mask, Rows


class Catalogue(NamedTuple):
    """One entry per job."""

    days_since_posted: Floats
    days_since_closed: Floats
    originals: Ints
    """The same for all reposts of a job."""
    companies: Ints
    """A tag, or -1."""


class History(NamedTuple):
    everyone: Seekers
    catalogue: Catalogue


def read_history(database: Database) -> History:
    """Needs the views of index, of `show_fold` and of `build_graphs`."""
    users, jobs = database.count("user_index"), database.count("job_index")
    view = database.connection.view
    owners, *touched = columns(view("behaviour_combinations"))
    database.query("history/listable").create_view("listable")
    available = np.zeros(jobs, np.bool_)
    available[columns(view("listable"))[0]] = True
    wishers, wished, required = columns(view("wishes"))

    def rule(name: str, size: int) -> Rows:
        return rows_of(database.query("history/rule", rule=name), size)

    mask = Mask(
        available=available,
        excluded=rows_of(database.query("history/seen"), users),
        item_tags=rows_of(view("job_tags"), jobs),
        blocked=rule("blocked", users),
        required=Rows.of(wishers[required], wished[required], users),
        item_demands=rule("demanded", jobs),
        query_tags=rule("held", users),
        tag_groups=columns(view("tags").select("attribute_no"))[0],
    )
    everyone = Seekers(
        users=np.arange(users, dtype=np.int32),
        touches=Touches(ragged.starts_of(owners, users), *touched),
        wishes=Rows.of(wishers, wished, users),
        dismissed=rows_of(database.query("history/dismissals"), users),
        mask=mask,
    )
    return History(everyone, Catalogue(*columns(database.query("history/catalogue"))))
