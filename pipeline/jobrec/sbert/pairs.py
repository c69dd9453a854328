"""The pairs that tuning learns from: texts that shared a session, and texts that never did."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from jobrec.arrays import Bools, Keys, Longs, columns
from jobrec.database import Database

MOST_PAIRS = 200_000
SAMPLE_SIZE = 20_000
LEAST_PAIRS = 16
HELD_OUT = 128


class Batch(NamedTuple):
    """`left[i]` and `right[i]` shared a session. `right` goes on with texts drawn from the whole catalogue."""

    left: Longs
    right: Longs
    apart: Bools
    """Left by right: the negatives, which never shared a session."""


class Pairs(NamedTuple):
    """Texts are numbered by their place in `keys`."""

    keys: Keys
    sample: Longs
    training: Longs
    held_out: Longs
    sessions: csr_array

    def batch(self, pairs: Longs, drawn: int, random: np.random.Generator) -> Batch:
        left, right = random.permuted(pairs, axis=1).T
        right = np.concatenate([right, random.choice(self.sample, drawn)])
        shared = (self.sessions[left] @ self.sessions[right].T).toarray()
        return Batch(left, right, ~shared)

    def batches(self, steps: int, size: int, drawn: int) -> Iterator[Batch]:
        random, size = np.random.default_rng(0), min(size, len(self.training))
        for step in range(steps if size else 0):
            yield self.batch(self.training[(step * size + np.arange(size)) % len(self.training)], drawn, random)

    def test(self) -> Batch | None:
        return self.batch(self.held_out, 8, np.random.default_rng(0)) if len(self.held_out) >= LEAST_PAIRS else None


def read_pairs(database: Database) -> Pairs:
    """Needs the views of index, of `show_fold` and of `build_session_pairs`."""
    *sides, held_out = columns(database.query("sessions/text_pairs", most_pairs=MOST_PAIRS))
    pair_keys = np.stack(sides, axis=1)
    [sample] = columns(database.query("sessions/text_sample", sample_size=SAMPLE_SIZE))
    keys = np.union1d(pair_keys, sample)

    sessions, texts = columns(database.query("sessions/session_texts"))
    used = np.isin(texts, keys)
    distinct, session_numbers = np.unique(sessions[used], return_inverse=True)
    entries = np.ones(len(session_numbers), np.bool_), (np.searchsorted(keys, texts[used]), session_numbers)
    membership = csr_array(entries, shape=(len(keys), len(distinct)))

    pairs = np.searchsorted(keys, pair_keys)
    training = pairs[~held_out & (len(pairs) >= LEAST_PAIRS)]
    return Pairs(keys, np.searchsorted(keys, sample), training, pairs[held_out][:HELD_OUT], membership)
