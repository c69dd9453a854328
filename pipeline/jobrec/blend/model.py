"""Turns a candidate's features into its score."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from jobrec.arrays import Floats
from jobrec.blend.forest import GROUPS, Forest

FIXED_WEIGHTS = {"jme": 1.0, "sbert": 1.0, "covisits": 1.0, "words": 1.0, "trend": 0.7}
# Trend fills a list up even where it is not among the signals.
FILLER_WEIGHT = 1e-4
RANK_OFFSET = 10


class Blend(NamedTuple):
    """A forest, plus weighted reciprocal ranks. Alone these are the fixed weights; beside trees they break ties."""

    forest: Forest
    feature_names: NDArray[np.str_]
    rank_weights: Floats
    """For each of GROUPS."""

    @staticmethod
    def fixed(signals: Collection[str]) -> "Blend":
        weights = {"trend": FILLER_WEIGHT} | {name: FIXED_WEIGHTS[name] for name in signals}
        rank_weights = np.array([weights.get(group, 0) for group in GROUPS], np.float32)
        return Blend(Forest.of([], []), np.array([], np.str_), rank_weights)

    def scores(self, features: Mapping[str, Floats]) -> Floats:
        return self.forest.scores(self._rows(features)) + sum(self._rank_terms(features).values())

    def credit(self, features: Mapping[str, Floats]) -> Floats:
        credit = self.forest.credit(self._rows(features))
        for group, term in self._rank_terms(features).items():
            credit[:, group] += term
        return credit

    def _rows(self, features: Mapping[str, Floats]) -> Floats:
        return feature_rows(features, self.feature_names.tolist() or ["trend.rank"])

    def _rank_terms(self, features: Mapping[str, Floats]) -> dict[int, Floats]:
        return {
            group: self.rank_weights[group] / (RANK_OFFSET + features[f"{name}.rank"])
            for group, name in enumerate(GROUPS)
            if f"{name}.rank" in features
        }


def feature_rows(features: Mapping[str, Floats], names: Collection[str]) -> Floats:
    return np.ascontiguousarray(np.stack([features[name] for name in names], dtype=np.float32).T)
