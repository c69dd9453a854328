"""A rehearsal's labelled candidates."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from jobrec import ragged
from jobrec.arrays import Bools, Floats, Ints, Longs
from jobrec.sparse import Sparse

NDCG_AT = 10


class Examples(NamedTuple):
    """One query per user and fold, with one row per candidate."""

    users: Ints
    wanted: Longs
    """How many hidden jobs each query has, found by a signal or not."""
    sizes: Longs
    rows: Floats
    labels: Bools

    @staticmethod
    def joined(parts: Sequence["Examples"]) -> "Examples":
        return Examples(*map(np.concatenate, zip(*parts, strict=True)))

    @property
    def starts(self) -> Longs:
        return np.concatenate([[0], np.cumsum(self.sizes)])

    @property
    def has_hit(self) -> Bools:
        return np.bincount(ragged.owners(self.starts), self.labels, len(self.users)) > 0

    def where(self, kept: Bools) -> "Examples":
        rows = np.repeat(kept, self.sizes)
        return Examples(self.users[kept], self.wanted[kept], self.sizes[kept], self.rows[rows], self.labels[rows])

    def only_rows(self, kept: Bools) -> "Examples":
        sizes = np.bincount(ragged.owners(self.starts)[kept], minlength=len(self.users))
        return self._replace(sizes=sizes, rows=self.rows[kept], labels=self.labels[kept])

    def ndcg(self, scores: Floats) -> NDArray[np.float64]:
        """Of each query, were its candidates listed by these scores. One that scores minus infinity is not listed."""
        starts, discounts = self.starts, 1 / np.log2(np.arange(NDCG_AT) + 2)
        best = Sparse.in_rows(starts, ragged.places(starts).astype(np.int32), scores, 0).strongest(NDCG_AT)
        queries, places = ragged.owners(best.starts), ragged.places(best.starts)
        hits = (best.columns >= 0) & self.labels[starts[queries] + best.columns]
        gains = np.bincount(queries[hits], discounts[places[hits]], len(self.users))
        return gains / discounts.cumsum()[np.minimum(self.wanted, NDCG_AT) - 1]
