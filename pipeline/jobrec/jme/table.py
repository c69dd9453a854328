"""JME's trainable rows. A step reads and writes only the rows of its batch."""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import embedding, embedding_bag, normalize

from jobrec.arrays import Floats
from jobrec.device import training_device
from jobrec.errors import JobrecError
from jobrec.jme.losses import Triples, ranking_loss, soft_ranking_loss, translation_loss
from jobrec.jme.recipes import Recipe
from jobrec.jme.sampling import Batch

STARTING_LENGTH = 0.1


def joint_loss(table: Tensor, batch: Batch, recipe: Recipe) -> Tensor:
    """Equation 7."""

    def tensor(array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(table.device)

    sums, count = batch.sums, len(batch.behaviours)
    starts, weights = tensor(sums.starts[:-1].astype(np.int32)), tensor(sums.weights).to(table.dtype)
    summed = embedding_bag(tensor(sums.columns), table, starts, mode="sum", per_sample_weights=weights)
    users, jobs, negatives = (normalize(summed) if recipe.unit_vectors else summed).tensor_split([count, 2 * count])
    looked_up = embedding(tensor(np.concatenate([batch.behaviours, batch.triples.T.ravel()])), table)
    behaviours, *triples = looked_up.split([count] + [len(batch.triples)] * 5)
    if recipe.temperature is None:
        ranking = ranking_loss(users, jobs, behaviours, negatives) * tensor(batch.allowed)
    else:
        ranking = soft_ranking_loss(users, jobs, behaviours, negatives, tensor(batch.allowed), recipe.temperature)
    return ranking.sum() + translation_loss(Triples(*triples)).sum()


class Table:
    """Trained by Adagrad with one sum of squares a row, which takes a third of Adam's memory."""

    def __init__(self, rows: int, dimensions: int, recipe: Recipe, seed: int) -> None:
        start = torch.randn(rows, dimensions, generator=torch.Generator().manual_seed(seed))
        self.vectors = start.mul_(STARTING_LENGTH / dimensions**0.5).to(training_device())
        self.squares = torch.zeros(rows, device=self.vectors.device)
        self.recipe = recipe

    def step(self, batch: Batch) -> float:
        parts = batch.sums.columns, batch.behaviours, batch.triples.ravel()
        used, renumbered = np.unique(np.concatenate(parts), return_inverse=True)
        columns, behaviours, triples = np.split(
            renumbered.astype(np.int32), np.cumsum([len(each) for each in parts[:2]])
        )
        sums = batch.sums._replace(columns=columns)
        batch = batch._replace(sums=sums, behaviours=behaviours, triples=triples.reshape(-1, 5))

        rows = torch.from_numpy(used).long().to(self.vectors.device)
        vectors = self.vectors.index_select(0, rows).requires_grad_()
        loss = joint_loss(vectors, batch, self.recipe)
        if not loss.isfinite():
            raise JobrecError("Training JME gave a loss that is not a number.")
        [gradient] = torch.autograd.grad(loss, vectors)
        self.squares[rows] = squares = self.squares[rows] + torch.linalg.vector_norm(gradient, dim=1).square()
        steps = self.recipe.learning_rate / (squares.sqrt() + 1e-9)
        self.vectors.index_copy_(0, rows, vectors.detach().addcmul_(gradient, steps[:, None], value=-1))
        return loss.item()

    def read(self) -> Floats:
        return self.vectors.cpu().numpy()
