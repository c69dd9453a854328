"""The Siamese cosine loss, and the AUC that says how well it was learned."""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from jobrec.arrays import Bools, Floats, unit_rows
from jobrec.errors import JobrecError
from jobrec.sbert.pairs import Batch


def siamese_loss(left: Tensor, right: Tensor, batch: Batch, negative_weight: float) -> Tensor:
    """The squared distance of each cosine from 1 for texts of one session, and from 0 for texts that never met."""
    cosines = normalize(left) @ normalize(right).T
    apart = torch.from_numpy(batch.apart).to(cosines.device)
    negatives = (cosines.square() * apart).sum() / apart.sum().clamp(min=1)
    loss = (1 - cosines.diagonal()).square().mean() + negative_weight * negatives
    if not loss.isfinite():
        raise JobrecError("Tuning the text model gave a loss that is not a number. Lower sbert.learning_rate.")
    return loss


def auc(left: Floats, right: Floats, never_met: Bools) -> float | None:
    """The chance that texts of one session have a higher cosine than texts that never met."""
    cosines = unit_rows(left) @ unit_rows(right).T
    together, apart = cosines.diagonal(), np.sort(cosines[never_met])
    if not len(apart):
        return None
    below = (np.searchsorted(apart, together, "left") + np.searchsorted(apart, together, "right")) / 2
    return round(float(below.mean()) / len(apart), 4)
