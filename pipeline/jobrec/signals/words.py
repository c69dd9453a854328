"""Jobs that share rare words and attribute values with a user's jobs and wishes: TF-IDF."""

from typing import NamedTuple

from jobrec.arrays import Bools, Floats, columns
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


class Words(NamedTuple):
    job_terms: Sparse
    tag_terms: Sparse
    postings: Sparse
    """For each term, the open jobs in which it weighs most."""

    def top(self, seekers: Seekers, k: int) -> Top:
        return product_top(self._profiles(seekers), self.postings, k, seekers.mask)

    def scores(self, seekers: Seekers, jobs: Rows) -> Floats:
        return row_products(self._profiles(seekers), self.job_terms, jobs)

    def _profiles(self, seekers: Seekers) -> Sparse:
        touched = seekers.touches.matrix(seekers.job_count, HALF_LIFE_JOBS)
        profiles = touched.capped_product(self.job_terms, TERMS_PER_USER).unit_rows()
        wished = Sparse.of_rows(seekers.wishes, self.tag_terms.size[0]).capped_product(self.tag_terms, TERMS_PER_USER)
        return profiles.plus(wished.unit_rows(), WISH_WEIGHT).unit_rows()


def fit_words(database: Database, available: Bools) -> Words:
    terms = database.count("terms")

    def matrix(table: str, rows: str) -> Sparse:
        row_numbers, term_numbers, weights = columns(database.connection.view(table))
        entries = Sparse.of(row_numbers, term_numbers, weights, (database.count(rows), terms))
        return entries.strongest(TERMS_PER_JOB).unit_rows()

    job_terms = matrix("job_terms", "job_index")
    postings = job_terms.only_rows(available).transposed().strongest(JOBS_PER_TERM)
    return Words(job_terms, matrix("tag_terms", "tags"), postings)
