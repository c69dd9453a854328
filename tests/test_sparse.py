import numpy as np
import pytest

from jobrec import ragged
from jobrec.sparse import Sparse, product_at, product_top, row_products
from jobrec.topk import Mask, Rows


def matrix(random, rows, columns):
    """Small whole numbers, so that sums are exact and ties are common."""
    dense = (random.integers(1, 4, (rows, columns)) * (random.random((rows, columns)) < 0.3)).astype(np.float32)
    return dense, Sparse.of(*dense.nonzero(), dense[dense > 0], dense.shape)


def dense_of(sparse):
    return sparse.dense_product(np.eye(sparse.size[1], dtype=np.float32))


@pytest.mark.parametrize("seed", range(10))
def test_products_match_dense_algebra(seed):
    random = np.random.default_rng(seed)
    rows, inner, columns = random.integers(1, 15, 3)
    (a, left), (b, right) = matrix(random, rows, inner), matrix(random, inner, columns)
    excluded, available = random.random((rows, columns)) < 0.2, random.random(columns) < 0.8
    wanted, product = Rows.of(*excluded.nonzero(), rows), a @ b

    top = product_top(left, right, 4, Mask.of(available, wanted))

    for row, scores in enumerate(product * available * ~excluded):
        best = sorted(np.flatnonzero(scores), key=lambda column: (-scores[column], column))[:4]
        assert top.items[row].tolist() == best + [-1] * (4 - len(best))
    assert np.array_equal(product_at(left, right, wanted), product[excluded])
    assert np.array_equal(row_products(left, right.transposed(), wanted), product[excluded])
    assert np.array_equal(dense_of(left.capped_product(right, columns)), product)
    assert np.array_equal(dense_of(left.plus(left, 2)), 3 * a)
    assert np.array_equal(dense_of(right.transposed().take(np.flatnonzero(available))), b.T[available])
    assert np.array_equal(dense_of(Sparse.stacked([left, left])), np.vstack([a, a]))
    assert np.array_equal(dense_of(left.strongest(2)).sum(axis=1), np.sort(a, axis=1)[:, -2:].sum(axis=1))


def test_ragged_rows_are_selected_and_cut():
    starts, at = ragged.select(np.array([0, 3, 3, 4]), np.array([2, 1, 0]), 2)
    assert (starts.tolist(), at.tolist()) == ([0, 1, 1, 3], [3, 0, 1])
