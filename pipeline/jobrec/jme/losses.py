"""JME's three losses. Equation numbers are the paper's, and no distance is squared."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.linalg import vector_norm
from torch.nn.functional import softplus

TRANSLATION_MARGIN = 1.0


class Triples(NamedTuple):
    """Vectors, one row per triple. In its corrupted twin, the head or the tail is another."""

    heads: Tensor
    relations: Tensor
    tails: Tensor
    other_heads: Tensor
    other_tails: Tensor


def translation_loss(triples: Triples) -> Tensor:
    """TransE, for each triple: equation 1 on (user, behaviours, job), and equation 2 on the preference graph."""
    true = vector_norm(triples.heads + triples.relations - triples.tails, dim=1)
    corrupted = vector_norm(triples.other_heads + triples.relations - triples.other_tails, dim=1)
    return (TRANSLATION_MARGIN + true - corrupted).relu()


def behaviour_margin(behaviours: Tensor) -> Tensor:
    """Equation 6."""
    return 1.5 - vector_norm(behaviours, dim=1).sigmoid()


def ranking_loss(users: Tensor, jobs: Tensor, behaviours: Tensor, negatives: Tensor) -> Tensor:
    """Equation 5, for each touch and its one negative."""
    gaps = vector_norm(users - jobs, dim=1) - vector_norm(users - negatives, dim=1)
    return (behaviour_margin(behaviours) + gaps).relu()


def soft_ranking_loss(
    users: Tensor, jobs: Tensor, behaviours: Tensor, negatives: Tensor, allowed: Tensor, temperature: float
) -> Tensor:
    """Equation 5 for unit vectors and shared negatives, of which the nearest weigh most.

    As the temperature falls to zero, it becomes the paper's hinge on the hardest allowed negative.
    """
    distances = torch.addmm(users.new_tensor(2 + 1e-5), users, negatives.T, alpha=-2).sqrt()
    nearness = ((distances * (-1 / temperature)).exp() * allowed).sum(dim=1).clamp(min=1e-30).log()
    reach = behaviour_margin(behaviours) + vector_norm(users - jobs, dim=1)
    return temperature * softplus(nearness + reach / temperature)
