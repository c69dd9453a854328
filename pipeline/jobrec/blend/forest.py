"""The blend's trees as arrays: quick to walk, able to say what raised a score, and usable without LightGBM."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from jobrec.arrays import Floats, Ints
from jobrec.topk import compiled

DEPTH = 5
LEAVES = 2**DEPTH
GROUPS = ("jme", "sbert", "covisits", "words", "trend", "freshness", "attributes", "wishes", "history")
ROWS_AT_ONCE = 128


def group_of(feature: str) -> int:
    return GROUPS.index(feature.partition(".")[0])


class Forest(NamedTuple):
    """Complete trees, so that every walk has the same length and no branch. Node n has children 2n and 2n + 1."""

    features: Ints
    thresholds: Floats
    values: Floats
    """Trees by leaves."""
    credits: Floats
    """Trees by leaves by GROUPS: how far the splits on each group moved the value on the way to the leaf."""

    @staticmethod
    def of(trees: Sequence[dict[str, Any]], feature_names: Sequence[str]) -> "Forest":
        """From the `tree_info` of a dumped LightGBM model."""
        shape = (len(trees), LEAVES)
        forest = Forest(
            np.zeros(shape, np.int32),
            np.full(shape, np.inf, np.float32),
            np.zeros(shape, np.float32),
            np.zeros((*shape, len(GROUPS)), np.float32),
        )

        def plant(tree: int, node: dict[str, Any], at: int, credit: Floats) -> None:
            if "leaf_value" in node:
                leaf = (at << DEPTH + 1 - at.bit_length()) - LEAVES
                forest.values[tree, leaf], forest.credits[tree, leaf] = node["leaf_value"], credit
                return
            forest.features[tree, at] = node["split_feature"]
            forest.thresholds[tree, at] = _round_down(node["threshold"])
            for side, child in enumerate((node["left_child"], node["right_child"])):
                moved = credit.copy()
                moved[group_of(feature_names[node["split_feature"]])] += _mean_value(child) - _mean_value(node)
                plant(tree, child, 2 * at + side, moved)

        for number, tree in enumerate(trees):
            plant(number, tree["tree_structure"], 1, np.zeros(len(GROUPS), np.float32))
        return forest

    def scores(self, rows: Floats) -> Floats:
        return _add_leaves(self.features, self.thresholds, self.values[:, :, None], rows)[:, 0]

    def credit(self, rows: Floats) -> Floats:
        """Rows by GROUPS: what each group added to the score of an average candidate."""
        return _add_leaves(self.features, self.thresholds, self.credits, rows)


def _round_down(threshold: float) -> np.float32:
    """The float32 that splits float32 features as the float64 threshold does."""
    rounded = np.float32(min(threshold, float(np.finfo(np.float32).max)))
    return rounded if float(rounded) <= threshold else np.nextafter(rounded, np.float32(-np.inf))


def _mean_value(node: dict[str, Any]) -> float:
    """Over the training rows that reached the node."""
    if "leaf_value" in node:
        return node["leaf_value"]
    children = node["left_child"], node["right_child"]
    counts = [child.get("leaf_count", child.get("internal_count")) for child in children]
    return float(np.average([_mean_value(child) for child in children], weights=np.maximum(counts, 1)))


@compiled
def _add_leaves(features: Ints, thresholds: Floats, leaves: Floats, rows: Floats) -> Floats:
    totals = np.zeros((len(rows), leaves.shape[2]), np.float32)
    nodes = np.empty(ROWS_AT_ONCE, np.uint32)
    for start in range(0, len(rows), ROWS_AT_ONCE):
        block, block_totals = rows[start : start + ROWS_AT_ONCE], totals[start : start + ROWS_AT_ONCE]
        for tree in range(len(features)):
            feature, threshold, leaf = features[tree].view(np.uint32), thresholds[tree], leaves[tree]
            nodes[:] = 1
            # Level by level, so that the processor has many independent walks under way.
            for _ in range(DEPTH):
                for row in range(len(block)):
                    node = nodes[row]
                    nodes[row] = node + node + np.uint32(block[row, feature[node]] > threshold[node])
            for part in range(leaf.shape[1]):
                for row in range(len(block)):
                    block_totals[row, part] += leaf[nodes[row] & np.uint32(LEAVES - 1), part]
    return totals
