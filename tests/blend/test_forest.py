import lightgbm
import numpy as np
import pytest

from jobrec.blend.examples import Examples
from jobrec.blend.forest import GROUPS, Forest
from jobrec.blend.learning import PARAMETERS

NAMES = ["jme.rank", "trend.day", "words.score"]


@pytest.fixture(scope="module")
def fitted():
    random = np.random.default_rng(0)
    rows = random.normal(size=(6000, 3)).round(1).astype(np.float32)
    labels = rows[:, 1] + 0.3 * random.normal(size=len(rows)) > 1
    rows[::3, 0] = np.inf
    booster = lightgbm.train(PARAMETERS, lightgbm.Dataset(rows, labels, group=[30] * 200), 40)
    return rows, booster, Forest.of(booster.dump_model()["tree_info"], NAMES)


def test_scores_equal_lightgbms(fitted):
    rows, booster, forest = fitted
    np.testing.assert_allclose(forest.scores(rows), booster.predict(rows), atol=1e-5)


def test_credit_adds_up_to_the_score_and_goes_to_the_feature_that_matters(fitted):
    rows, _, forest = fitted
    credit, scores = forest.credit(rows), forest.scores(rows)
    np.testing.assert_allclose(credit.sum(axis=1), scores - scores.mean(), atol=1e-3)
    assert (credit[rows[:, 1] > 1.5].argmax(axis=1) == GROUPS.index("trend")).all()


def test_ndcg_counts_hidden_jobs_that_no_signal_found():
    labels = np.array([0, 1, 0, 1, 1], np.bool_)
    examples = Examples(np.arange(3), np.array([2, 1, 1]), np.array([3, 1, 1]), np.zeros((5, 1)), labels)
    second_of_two = (1 / np.log2(3)) / (1 + 1 / np.log2(3))
    np.testing.assert_allclose(examples.ndcg(np.array([3, 2, 1, 5, -np.inf])), [second_of_two, 1, 0])
