"""Learns the blend from a rehearsal's labelled candidates."""

from typing import Any

import lightgbm
import numpy as np
from numpy.typing import NDArray

from jobrec.arrays import Floats
from jobrec.blend.examples import Examples
from jobrec.blend.forest import DEPTH, GROUPS, LEAVES, Forest, group_of
from jobrec.blend.model import Blend
from jobrec.blend.rehearsal import Rehearsed, is_held_out
from jobrec.night import Facts

LEAST_USERS = 100
LEAST_TREES, MOST_TREES = 60, 400
PATIENCE = 40
TIE_BREAK = 0.01
SMOOTH_WEIGHTS = (0, 1, 2, 4)
PARAMETERS = {
    "objective": "lambdarank",
    "metric": "ndcg",
    "eval_at": [30],
    "learning_rate": 0.06,
    "max_depth": DEPTH,
    "num_leaves": LEAVES,
    "min_data_in_leaf": 100,
    "lambda_l2": 10,
    "feature_fraction": 0.5,
    "lambdarank_truncation_level": 12,
    "use_missing": False,
    "deterministic": True,
    "force_col_wise": True,
    "seed": 0,
    "verbosity": -1,
}


def learn_blend(rehearsed: Rehearsed, fixed: Blend) -> tuple[Blend, Facts]:
    """Grow trees until they stop helping the held-out users, measure there, then fit as many on all users."""
    everyone, held_out, names = rehearsed
    training = everyone.where(~is_held_out(everyone.users))
    features = dict(zip(names, held_out.rows.T, strict=True))
    signals = [name.removesuffix(".of_best") for name in names if name.endswith(".of_best")]
    blend, ndcg = fixed, None
    weights: Any = fixed.rank_weights
    if len(training.users) >= LEAST_USERS and held_out.labels.any() and len(signals) > 1:
        rows = _dataset(training)
        trial = lightgbm.train(
            PARAMETERS,
            rows,
            MOST_TREES,
            valid_sets=[_dataset(held_out.where(held_out.has_hit), reference=rows)],
            callbacks=[lightgbm.early_stopping(PATIENCE, verbose=False)],
        )
        final = lightgbm.train(PARAMETERS, _dataset(everyone), max(trial.best_iteration, LEAST_TREES))
        forests = [Forest.of(booster.dump_model()["tree_info"], names) for booster in (trial, final)]
        measured = Blend(forests[0], np.array(names), fixed.rank_weights * TIE_BREAK, fixed.smooth_weight)
        measured, ndcg = _smoothest(measured, held_out, features)
        blend = measured._replace(forest=forests[1])
        weights = np.bincount([group_of(name) for name in names], final.feature_importance("gain"), len(GROUPS))
    facts: Facts = {"trees": len(blend.forest.values), "weights": _shares(weights)}
    facts["smooth_weight"] = blend.smooth_weight.item()
    if len(held_out.users) > 1:
        ndcg = held_out.ndcg(fixed.scores(features)) if ndcg is None else ndcg
        facts["ndcg"] = round(float(ndcg.mean()), 4)
        facts["ndcg_error"] = round(float(ndcg.std(ddof=1) / len(ndcg) ** 0.5), 4)
        facts["signal_ndcg"] = {
            name: round(float(held_out.ndcg(-features[f"{name}.rank"]).mean()), 4) for name in signals
        }
    return blend, facts


def _smoothest(blend: Blend, held_out: Examples, features: dict[str, Floats]) -> tuple[Blend, NDArray[np.float64]]:
    """The most weight on the smooth score that is within one standard error of the best for the held-out users."""
    blends = [blend._replace(smooth_weight=np.array([weight], np.float32)) for weight in SMOOTH_WEIGHTS]
    by_trees = blend.forest.scores(held_out.rows)
    ndcg = np.array([held_out.ndcg(by_trees + each.linear_scores(features)) for each in blends])
    losses = ndcg[ndcg.mean(axis=1).argmax()] - ndcg
    chosen = np.flatnonzero(losses.mean(axis=1) <= losses.std(axis=1) / losses.shape[1] ** 0.5)[-1]
    return blends[chosen], ndcg[chosen]


def _dataset(examples: Examples, **options: Any) -> lightgbm.Dataset:
    return lightgbm.Dataset(examples.rows, examples.labels, group=examples.sizes, **options)


def _shares(weights: Any) -> dict[str, float]:
    shares = (weights / max(weights.sum(), 1e-12)).tolist()
    return {group: round(share, 3) for group, share in zip(GROUPS, shares, strict=True) if round(share, 3)}
