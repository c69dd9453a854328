"""Jobs that share rare words and attribute values with a user's jobs and wishes: TF-IDF."""

from typing import NamedTuple

import numpy as np
from duckdb import ColumnExpression

from jobrec.arrays import Bools, Floats, columns
from jobrec.batches import batches_of
from jobrec.database import Database
from jobrec.history.seekers import Seekers
from jobrec.sparse import Sparse, product_top, row_products
from jobrec.topk import Rows, Top

# With these caps, a user's search costs the same in a catalogue of any size.
TERMS_PER_JOB = 32
TERMS_PER_USER = 48
JOBS_PER_TERM = 500
HALF_LIFE_JOBS = 5.0
WISH_WEIGHT = 0.3
JOBS_AT_ONCE = 500_000


class Words(NamedTuple):
    job_terms: Sparse
    tag_terms: Sparse
    postings: Sparse
    """For each term, the open jobs in which it weighs most."""

    def top(self, seekers: Seekers, k: int) -> Top:
        return product_top(self._profiles(seekers), self.postings, k, seekers.mask)

    def scores(self, seekers: Seekers, jobs: Rows) -> Floats:
        return row_products(self._profiles(seekers), self.job_terms, jobs)

    def among(self, available: Bools) -> "Words":
        """With postings for these jobs, which are merged in a part at a time."""
        postings, jobs = _no_postings(self.job_terms), np.flatnonzero(available)
        for part in batches_of(jobs.astype(np.int32), JOBS_AT_ONCE):
            own = self.job_terms.take(part).transposed().strongest(JOBS_PER_TERM)
            postings = postings.plus(own._replace(columns=part[own.columns]), 1).strongest(JOBS_PER_TERM)
        return self._replace(postings=postings)

    def _profiles(self, seekers: Seekers) -> Sparse:
        touched = seekers.touches.matrix(seekers.job_count, HALF_LIFE_JOBS)
        profiles = touched.capped_product(self.job_terms, TERMS_PER_USER).unit_rows()
        wished = Sparse.of_rows(seekers.wishes, self.tag_terms.size[0]).capped_product(self.tag_terms, TERMS_PER_USER)
        return profiles.plus(wished.unit_rows(), WISH_WEIGHT).unit_rows()


def read_words(database: Database) -> Words:
    """Without postings: only they depend on which jobs are open."""
    terms = database.count("terms")

    def matrix(table: str, owner: str, rows: int) -> Sparse:
        parts = []
        for first in range(0, max(rows, 1), JOBS_AT_ONCE):
            number, end = ColumnExpression(owner), min(first + JOBS_AT_ONCE, rows)
            owners, numbers, weights = columns(
                database.connection.view(table).filter((number >= first) & (number < end))
            )
            entries = Sparse.of(owners - first, numbers, weights, (end - first, terms))
            parts.append(entries.strongest(TERMS_PER_JOB).unit_rows())
        return Sparse.stacked(parts)

    job_terms = matrix("job_terms", "job_no", database.count("job_index"))
    return Words(job_terms, matrix("tag_terms", "tag_no", database.count("tags")), _no_postings(job_terms))


def _no_postings(job_terms: Sparse) -> Sparse:
    jobs, terms = job_terms.size
    return Sparse.of_rows(Rows.empty(terms), jobs)
