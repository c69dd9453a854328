"""JME's trainable rows. A step reads and writes only the rows of its batch."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import embedding_bag, normalize

from jobrec import ragged
from jobrec.arrays import Floats, Longs
from jobrec.device import training_device
from jobrec.errors import JobrecError
from jobrec.jme.losses import Triples, ranking_loss, soft_ranking_loss, translation_loss
from jobrec.jme.recipes import Recipe
from jobrec.jme.sampling import Batch
from jobrec.sparse import Sparse

STARTING_LENGTH = 0.1


class Step(NamedTuple):
    """A batch as one sparse product with the table. Its transpose takes the gradient back, quicker than autograd's."""

    batch: Batch
    lookups: Sparse
    """The batch's sums, then its behaviours, then each column of its triples."""
    rows: Longs
    transposed: Sparse
    """Has only those rows."""

    @staticmethod
    def of(batch: Batch) -> "Step":
        sums, singles = batch.sums, np.concatenate([batch.behaviours, batch.triples.T.ravel()])
        starts = np.concatenate([sums.starts, sums.starts[-1] + 1 + np.arange(len(singles))])
        weights = np.concatenate([sums.weights, np.ones(len(singles), np.float32)])
        lookups = Sparse.in_rows(starts, np.concatenate([sums.columns, singles]), weights, sums.size[1])
        keys = np.sort(lookups.columns.astype(np.int64) << 32 | np.arange(len(weights)))
        rows, order = keys >> 32, keys & 0xFFFFFFFF
        firsts = np.flatnonzero(np.diff(rows, prepend=-1, append=-1))
        transposed = Sparse.in_rows(firsts, ragged.owners(starts)[order], weights[order], len(starts) - 1)
        return Step(batch, lookups, rows[firsts[:-1]], transposed)


def joint_loss(looked_up: Tensor, batch: Batch, recipe: Recipe) -> Tensor:
    """Equation 7."""
    count, allowed = len(batch.behaviours), torch.from_numpy(batch.allowed).to(looked_up.device)
    summed, behaviours, *triples = looked_up.split([int(batch.sums.size[0]), count] + [len(batch.triples)] * 5)
    users, jobs, negatives = (normalize(summed) if recipe.unit_vectors else summed).split(
        [count, count, len(summed) - 2 * count]
    )
    if recipe.temperature is None:
        ranking = ranking_loss(users, jobs, behaviours, negatives) * allowed
    else:
        ranking = soft_ranking_loss(users, jobs, behaviours, negatives, allowed, recipe.temperature)
    return ranking.sum() + translation_loss(Triples(*triples)).sum()


def product(matrix: Sparse, vectors: Tensor) -> Tensor:
    parts = matrix.columns, matrix.starts[:-1].astype(np.int32), matrix.weights
    columns, starts, weights = (torch.from_numpy(part).to(vectors.device) for part in parts)
    return embedding_bag(columns, vectors, starts, mode="sum", per_sample_weights=weights.to(vectors.dtype))


class Table:
    """Trained by Adagrad with one sum of squares a row, which takes a third of Adam's memory."""

    def __init__(self, rows: int, dimensions: int, recipe: Recipe, seed: int) -> None:
        start = torch.randn(rows, dimensions, generator=torch.Generator().manual_seed(seed))
        self.vectors = start.mul_(STARTING_LENGTH / dimensions**0.5).to(training_device())
        self.squares = torch.zeros(rows, device=self.vectors.device)
        self.recipe = recipe

    def take(self, step: Step) -> float:
        looked_up = product(step.lookups, self.vectors).requires_grad_()
        loss = joint_loss(looked_up, step.batch, self.recipe)
        if not loss.isfinite():
            raise JobrecError("Training JME gave a loss that is not a number.")
        gradient = product(step.transposed, *torch.autograd.grad(loss, looked_up))
        rows = torch.from_numpy(step.rows).to(self.vectors.device)
        self.squares[rows] = squares = self.squares[rows] + torch.linalg.vector_norm(gradient, dim=1).square()
        lengths = self.recipe.learning_rate / (squares.sqrt() + 1e-9)
        moved = self.vectors.index_select(0, rows).addcmul_(gradient, lengths[:, None], value=-1)
        self.vectors.index_copy_(0, rows, moved)
        return loss.item()

    def read(self) -> Floats:
        return self.vectors.cpu().numpy()
