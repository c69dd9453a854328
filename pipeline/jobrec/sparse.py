"""Products of sparse matrices that keep only what is asked for: the best entries, or given ones."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from jobrec import ragged
from jobrec.arrays import Floats, Ints, Longs
from jobrec.topk import Mask, Rows, Top, allows, compiled, drain, lowest, new_heap, push
from jobrec.topk.jit import inlined
from jobrec.topk.streaming import gathered


class Sparse(NamedTuple):
    """A matrix in compressed rows. `size` holds its number of rows and of columns."""

    starts: Longs
    columns: Ints
    weights: Floats
    size: Longs

    @staticmethod
    def in_rows(starts: Longs, columns: Ints, weights: NDArray[np.floating], width: int) -> "Sparse":
        return Sparse(
            starts.astype(np.int64, copy=False),
            columns.astype(np.int32, copy=False),
            weights.astype(np.float32, copy=False),
            np.array([len(starts) - 1, width]),
        )

    @staticmethod
    def of(rows: Ints, columns: Ints, weights: NDArray[np.floating], shape: tuple[int, int]) -> "Sparse":
        """From entries in any order. Those in one place add up."""
        matrix = csr_array((weights, (rows, columns)), shape=shape)
        return Sparse.in_rows(matrix.indptr, matrix.indices, matrix.data, shape[1])

    @staticmethod
    def of_rows(rows: Rows, width: int) -> "Sparse":
        return Sparse.in_rows(rows.starts, rows.values, np.ones(len(rows.values), np.float32), width)

    @staticmethod
    def stacked(parts: Sequence["Sparse"]) -> "Sparse":
        starts = np.cumsum(np.concatenate([[0], *(np.diff(part.starts) for part in parts)]))
        columns, weights = (
            np.concatenate([part.columns for part in parts]),
            np.concatenate([part.weights for part in parts]),
        )
        return Sparse.in_rows(starts, columns, weights, parts[0].size[1])

    def plus(self, other: "Sparse", factor: float) -> "Sparse":
        return Sparse.of(
            np.concatenate([ragged.owners(self.starts), ragged.owners(other.starts)]),
            np.concatenate([self.columns, other.columns]),
            np.concatenate([self.weights, factor * other.weights]),
            (self.size[0], self.size[1]),
        )

    def capped_product(self, right: "Sparse", k: int, mask: Mask | None = None) -> "Sparse":
        """The product, with each row cut to its k heaviest entries."""
        return Sparse.in_rows(*_capped_product(self, right, k, mask), right.size[1])

    def take(self, rows: Ints) -> "Sparse":
        columns = Rows(self.starts, self.columns).take(rows)
        weights = Rows(self.starts, self.weights.view(np.int32)).take(rows).values.view(np.float32)
        return Sparse.in_rows(*columns, weights, self.size[1])

    def transposed(self) -> "Sparse":
        return Sparse.of(self.columns, ragged.owners(self.starts), self.weights, (self.size[1], self.size[0]))

    def unit_rows(self) -> "Sparse":
        rows = ragged.owners(self.starts)
        lengths = np.sqrt(np.bincount(rows, np.square(self.weights), self.size[0])).astype(np.float32)
        return self._replace(weights=self.weights / lengths[rows])

    def strongest(self, k: int) -> "Sparse":
        """Each row's k heaviest entries, the heaviest first."""
        starts = np.concatenate([[0], np.cumsum(np.minimum(np.diff(self.starts), k))])
        kept = Sparse.in_rows(starts, np.empty(starts[-1], np.int32), np.empty(starts[-1], np.float32), self.size[1])
        _keep_strongest(self, kept)
        return kept

    def dense_product(self, vectors: Floats, out: Floats | None = None) -> Floats:
        product = np.empty((self.size[0], vectors.shape[1]), np.float32) if out is None else out
        # Only a mapped file is read-only.
        vectors, columns = (vectors, self.columns) if vectors.flags.writeable else gathered(vectors, self.columns)
        _dense_product(self._replace(columns=columns), vectors, product)
        return product


@inlined
def _positions(matrix: Sparse, row: int) -> range:
    """Unsigned, they need no check for counting from the end."""
    return range(np.uint64(matrix.starts[row]), np.uint64(matrix.starts[row + 1]))


@compiled
def _keep_strongest(matrix: Sparse, kept: Sparse) -> None:
    for row in range(matrix.size[0]):
        start, end = kept.starts[row], kept.starts[row + 1]
        if end > start:
            heap = new_heap(end - start)
            for at in range(matrix.starts[row], matrix.starts[row + 1]):
                push(heap, matrix.columns[at], matrix.weights[at])
            drain(heap, kept.columns[start:end], kept.weights[start:end])


@compiled
def _dense_product(matrix: Sparse, vectors: Floats, product: Floats) -> None:
    for row in range(len(product)):
        product[row].fill(0)
        for at in range(matrix.starts[row], matrix.starts[row + 1]):
            weight, vector, total = matrix.weights[at], vectors[matrix.columns[at]], product[row]
            for dimension in range(len(total)):
                total[dimension] += weight * vector[dimension]


@compiled
def _add_up(left: Sparse, row: int, right: Sparse, sums: Floats, reached: Ints) -> int:
    """Add one row of the product to `sums`, list its columns in `reached`, and count them. No weight is negative."""
    count = 0
    for at in range(left.starts[row], left.starts[row + 1]):
        inner, weight = left.columns[at], left.weights[at]
        for position in _positions(right, inner):
            column, term = np.uint32(right.columns[position]), weight * right.weights[position]
            reached[np.uint64(count)] = column
            count += (sums[column] == 0) & (term > 0)
            sums[column] += term
    return count


@compiled
def _capped_product(left: Sparse, right: Sparse, k: int, mask: Mask | None) -> tuple[Longs, Ints, Floats]:
    room = k * np.count_nonzero(np.diff(left.starts))
    starts, columns, weights = (
        np.zeros(left.size[0] + 1, np.int64),
        np.empty(room, np.int32),
        np.empty(room, np.float32),
    )
    sums, reached = np.zeros(right.size[1], np.float32), np.empty(right.size[1] + 1, np.int32)
    for row in range(left.size[0]):
        start, count = starts[row], _add_up(left, row, right, sums, reached)
        end = start + min(k, count)
        if count:
            heap = new_heap(end - start)
            for column in reached[:count]:
                if sums[column] >= lowest(heap) and (mask is None or allows(mask, row, column)):
                    push(heap, column, sums[column])
                sums[column] = 0
            drain(heap, columns[start:end], weights[start:end])
        starts[row + 1] = start + np.count_nonzero(columns[start:end] >= 0)
    return starts, columns[: starts[-1]], weights[: starts[-1]]


def product_top(left: Sparse, right: Sparse, k: int, mask: Mask) -> Top:
    """The k largest entries of each row of the product, among those that the mask allows."""
    best = left.capped_product(right, k, mask)
    top = Top(np.full((left.size[0], k), -1, np.int32), np.full((left.size[0], k), -np.inf, np.float32))
    filled = np.arange(k) < np.diff(best.starts)[:, None]
    top.items[filled], top.scores[filled] = best.columns, best.weights
    return top


@compiled
def product_at(left: Sparse, right: Sparse, wanted: Rows) -> Floats:
    """The wanted entries of each row of the product."""
    values = np.empty(len(wanted.values), np.float32)
    sums, reached = np.zeros(right.size[1], np.float32), np.empty(right.size[1] + 1, np.int32)
    for row in range(left.size[0]):
        count = _add_up(left, row, right, sums, reached)
        for at in range(wanted.starts[row], wanted.starts[row + 1]):
            values[at] = sums[wanted.values[at]]
        for column in reached[:count]:
            sums[column] = 0
    return values


@compiled
def row_products(left: Sparse, right: Sparse, wanted: Rows) -> Floats:
    """The inner products of each row on the left with its wanted rows on the right."""
    values, spread = np.empty(len(wanted.values), np.float32), np.zeros(left.size[1], np.float32)
    for row in range(left.size[0]):
        for at in range(left.starts[row], left.starts[row + 1]):
            spread[left.columns[at]] += left.weights[at]
        for at in range(wanted.starts[row], wanted.starts[row + 1]):
            other, total = wanted.values[at], np.float32(0)
            for position in _positions(right, other):
                total += spread[np.uint32(right.columns[position])] * right.weights[position]
            values[at] = total
        for at in range(left.starts[row], left.starts[row + 1]):
            spread[left.columns[at]] = 0
    return values
