"""Lays JME's vectors out in one table, and says how each user and job is summed from its rows."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from jobrec import ragged
from jobrec.arrays import Bools, Ints, columns
from jobrec.database import Database
from jobrec.sparse import Sparse
from jobrec.topk import Rows

BEHAVIOUR_COMBINATIONS = 7


class Graph(NamedTuple):
    """Users and jobs are entities, users first. Only those with events have rows, and only their triples train."""

    behaviour_rows: Ints
    """For each entity, the row of u or v; -1 without events. The row of e_u or e_v is the next one."""
    triples: Ints
    """The rows of h, r and t."""
    sums: Sparse
    """Entities by rows: equation 4. Empty for one without events."""
    tag_rows: Ints
    relation_rows: Ints
    """Two for each attribute: wishing for a value, and having one. Like a tag's, -1 if no trained triple has it."""

    @property
    def rows(self) -> int:
        return int(self.sums.size[1])

    def means(self, tags: Rows, tag_groups: Ints, of_jobs: bool) -> Sparse:
        """For each row of tags, the mean of t − r over its triples. An entity without events stands there."""
        relations = self.relation_rows[2 * tag_groups[tags.values] + of_jobs]
        shape = len(tags.starts) - 1, self.rows
        return _means(ragged.owners(tags.starts), relations, self.tag_rows[tags.values], shape)


def read_graph(database: Database, users: int, has_events: Bools, tag_groups: Ints, tag_weight: float) -> Graph:
    """The table holds the behaviour combinations, then two rows an entity, then attribute values, then relations."""
    trained = np.flatnonzero(has_events).astype(np.int32)
    database.view("trained", pa.table({"entity_no": trained}))
    heads, relations, tags = columns(database.query("history/trained_triples", users=users))
    own = np.full(len(has_events), -1, np.int32)
    own[trained] = BEHAVIOUR_COMBINATIONS + 2 * np.arange(len(trained))
    tag_rows, first_relation = _number(tags, len(tag_groups), BEHAVIOUR_COMBINATIONS + 2 * len(trained))
    relation_rows, rows = _number(relations, 2 * tag_groups.max(initial=0) + 2, first_relation)
    triples = np.stack([own[heads] + 1, relation_rows[relations], tag_rows[tags]], axis=1)

    starts, shape = np.append(0, 2 * np.cumsum(has_events)), (len(has_events), rows)
    sums = Sparse.of_rows(Rows(starts, BEHAVIOUR_COMBINATIONS + np.arange(2 * len(trained), dtype=np.int32)), rows)
    if tag_weight:
        sums = sums.plus(_means(heads, triples[:, 1], triples[:, 2], shape), tag_weight)
    return Graph(own, triples, sums, tag_rows, relation_rows)


def _means(heads: Ints, relations: Ints, tags: Ints, shape: tuple[int, int]) -> Sparse:
    """A triple whose tag has no row is left out."""
    heads, relations, tags = (each[tags >= 0] for each in (heads, relations, tags))
    shares, shifted = (1 / np.bincount(heads)[heads]).astype(np.float32), relations >= 0
    rows, weights = np.concatenate([tags, relations[shifted]]), np.concatenate([shares, -shares[shifted]])
    return Sparse.of(np.concatenate([heads, heads[shifted]]), rows, weights, shape)


def _number(values: Ints, count: int, first_row: int) -> tuple[Ints, int]:
    """Give a row to each number that occurs, and -1 to the others. Also the next free row."""
    used = np.flatnonzero(np.bincount(values))
    rows = np.full(count, -1, np.int32)
    rows[used] = first_row + np.arange(len(used))
    return rows, first_row + len(used)
