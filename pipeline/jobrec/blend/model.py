"""Turns a candidate's features into its score."""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from jobrec.arrays import Floats
from jobrec.blend.forest import GROUPS, ROWS_AT_ONCE, Forest, group_of
from jobrec.topk import compiled

FIXED_WEIGHTS = {"jme": 1.0, "sbert": 1.0, "covisits": 1.0, "words": 1.0, "trend": 0.7}
# Trend fills a list up even where it is not among the signals.
FILLER_WEIGHT = 1e-4
RANK_OFFSET = 10
# Trees are steps, fitted to noisy labels. Where taste decides, a share of this smooth score steadies their order.
SMOOTH_SCORE = {"jme.score": 1.0, "covisits.latent_share": 0.3, "attributes.rarity": 0.01}


class Blend(NamedTuple):
    """A forest, plus weighted reciprocal ranks. Alone these are the fixed weights; beside trees they break ties."""

    forest: Forest
    feature_names: NDArray[np.str_]
    rank_weights: Floats
    """For each of GROUPS."""
    smooth_weight: Floats

    @staticmethod
    def fixed(signals: Collection[str]) -> "Blend":
        weights = {"trend": FILLER_WEIGHT} | {name: FIXED_WEIGHTS[name] for name in signals}
        rank_weights = np.array([weights.get(group, 0) for group in GROUPS], np.float32)
        return Blend(Forest.of([], []), np.array([], np.str_), rank_weights, np.zeros(1, np.float32))

    def scores(self, features: Mapping[str, Floats]) -> Floats:
        return self.forest.scores(self._rows(features)) + self.linear_scores(features)

    def linear_scores(self, features: Mapping[str, Floats]) -> Floats:
        return np.asarray(sum(term for _, term in self._linear_terms(features)))

    def credit(self, features: Mapping[str, Floats]) -> Floats:
        credit = self.forest.credit(self._rows(features))
        for group, term in self._linear_terms(features):
            credit[:, group] += term
        return credit

    def _rows(self, features: Mapping[str, Floats]) -> Floats:
        return feature_rows(features, self.feature_names.tolist() or ["trend.rank"])

    def _linear_terms(self, features: Mapping[str, Floats]) -> Iterator[tuple[int, Floats]]:
        for group, name in enumerate(GROUPS):
            if f"{name}.rank" in features:
                yield group, self.rank_weights[group] / (RANK_OFFSET + features[f"{name}.rank"])
        for name, weight in SMOOTH_SCORE.items():
            if name in features:
                yield group_of(name), self.smooth_weight * weight * features[name]


def feature_rows(features: Mapping[str, Floats], names: Collection[str]) -> Floats:
    return _transposed(np.stack([features[name] for name in names], dtype=np.float32))


@compiled
def _transposed(columns: Floats) -> Floats:
    """In pieces that stay in the cache, which numpy's own copy does not do."""
    rows = np.empty(columns.shape[::-1], np.float32)
    for start in range(0, len(rows), ROWS_AT_ONCE):
        piece = rows[start : start + ROWS_AT_ONCE]
        for feature in range(len(columns)):
            values = columns[feature, start:]
            for row in range(len(piece)):
                piece[row, feature] = values[row]
    return rows
