"""The two ways to train JME: as the paper does, and with the changes that win on real logs."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Recipe:
    batch_size: int
    negatives: int
    """Drawn once for a whole batch."""
    temperature: float | None
    """Of a softened hinge over all of the batch's negatives. None is the paper's hinge, with one negative each."""
    unit_vectors: bool
    translation_share: float
    """The share of a batch that the two TransE losses see."""
    tag_weight: float
    """How much of the mean of t − r over its triples is added to a trained user or job."""
    smoothing_hops: int
    half_life_days: float
    learning_rate: float
    init: float = 0.1


RECIPES = {
    "jobrec": Recipe(2048, 256, 0.15, True, 0.125, 1.0, 2, float("inf"), 0.3),
    "paper": Recipe(2048, 2048, None, False, 1, 0, 0, float("inf"), 0.3),
}
