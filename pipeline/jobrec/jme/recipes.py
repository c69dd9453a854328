"""The two ways to train JME: as the paper does, and with the changes that win on real logs."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Recipe:
    batch_size: int
    negatives: int
    """For each touch. More than one are drawn once for a whole batch."""
    temperature: float | None
    """Of a softened hinge over all of the batch's negatives. None is the paper's hinge, with one negative each."""
    unit_vectors: bool
    translation_share: float
    """The share of a batch that the two TransE losses see."""
    tag_weight: float
    """How much of the mean of t − r over its triples is added to a trained user or job."""
    smoothing_hops: int
    popularity_weight: float
    """Of the log of a job's users, in its score."""
    learning_rate: float = 0.3


RECIPES = {
    "jobrec": Recipe(
        batch_size=2048,
        negatives=256,
        temperature=0.15,
        unit_vectors=True,
        translation_share=0.125,
        tag_weight=1,
        smoothing_hops=2,
        popularity_weight=0.06,
    ),
    "paper": Recipe(
        batch_size=2048,
        negatives=1,
        temperature=None,
        unit_vectors=False,
        translation_share=1,
        tag_weight=0,
        smoothing_hops=0,
        popularity_weight=0,
    ),
}
