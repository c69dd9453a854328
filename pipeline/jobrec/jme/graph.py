"""Lays JME's vectors out in one table, and says how each user and job is summed from its rows."""

from typing import NamedTuple

import numpy as np

from jobrec.arrays import Bools, Floats, Ints, columns
from jobrec.database import Database
from jobrec.sparse import Sparse

BEHAVIOUR_COMBINATIONS = 7


class Graph(NamedTuple):
    """Users and jobs are entities, users first. Only those with events have rows, and only their triples train."""

    behaviour_rows: Ints
    """For each entity, the row of u or v; -1 without events. The row of e_u or e_v is the next one."""
    triples: Ints
    """The rows of h, r and t."""
    sums: Sparse
    """Entities by rows: equation 4. One without events stands at the mean of t − r over its triples."""

    @property
    def rows(self) -> int:
        return int(self.sums.size[1])


def read_graph(database: Database, users: int, has_events: Bools, tag_weight: float) -> Graph:
    """The table holds the behaviour combinations, then two rows an entity, then attribute values, then relations."""
    head_is_job, heads, relations, tags = columns(database.connection.view("preference_graph"))
    heads = heads + users * head_is_job.astype(np.int32)
    trained = np.flatnonzero(has_events).astype(np.int32)
    own = np.full(len(has_events), -1, np.int32)
    own[trained] = BEHAVIOUR_COMBINATIONS + 2 * np.arange(len(trained))

    first_tag = BEHAVIOUR_COMBINATIONS + 2 * len(trained)
    tag_rows, first_relation = _number(tags, has_events[heads], first_tag)
    relation_rows, rows = _number(relations, has_events[heads], first_relation)
    known = tag_rows >= 0
    heads, tag_rows, relation_rows = heads[known], tag_rows[known], relation_rows[known]
    triples = np.stack([own[heads] + 1, relation_rows, tag_rows], axis=1)[has_events[heads]]

    shares: Floats = (np.where(has_events[heads], tag_weight, 1) / np.bincount(heads)[heads]).astype(np.float32)
    summed, shifted, ones = (
        shares > 0,
        (shares > 0) & (relation_rows >= 0),
        np.ones(len(trained), np.float32),
    )
    sums = Sparse.of(
        np.concatenate([trained, trained, heads[summed], heads[shifted]]),
        np.concatenate([own[trained], own[trained] + 1, tag_rows[summed], relation_rows[shifted]]),
        np.concatenate([ones, ones, shares[summed], -shares[shifted]]),
        (len(has_events), rows),
    )
    return Graph(own, triples, sums)


def _number(values: Ints, trained: Bools, first_row: int) -> tuple[Ints, int]:
    """Give a row to each value that occurs in a trained triple, and -1 to the others. Also the next free row."""
    used = np.flatnonzero(np.bincount(values[trained]))
    rows = np.full(values.max(initial=-1) + 1, -1, np.int32)
    rows[used] = first_row + np.arange(len(used))
    return rows[values], first_row + len(used)
