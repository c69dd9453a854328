"""JME's losses and their gradients, against the paper's equations written out one term at a time."""

import math

import numpy as np
import pytest
import torch

from jobrec.errors import JobrecError
from jobrec.history.folds import show_fold
from jobrec.history.reading import read_history
from jobrec.jme.fitting import latest_touches, make_sampler
from jobrec.jme.losses import ranking_loss, soft_ranking_loss
from jobrec.jme.recipes import RECIPES
from jobrec.jme.table import Step, Table, joint_loss, product
from jobrec.topk import Rows
from tests.planted import ago, build_night, event

DIMENSIONS = 3
TOUCHES = {
    ("u0", "j0"): ["view"],
    ("u0", "j1"): ["view", "favorite", "apply"],
    ("u1", "j1"): ["favorite"],
    ("u1", "j2"): ["view", "apply"],
    ("u2", "j3"): ["apply"],
    ("u2", "j4"): ["view", "favorite"],
    ("u3", "j5"): ["favorite", "apply"],
}


@pytest.fixture(scope="module")
def night(tmp_path_factory):
    tables = {
        "events": [event(*pair, ago(3), kind) for pair, kinds in TOUCHES.items() for kind in kinds]
        + [event("u3", "j0", ago(2), "dismiss")],
        "jobs": [{"job_id": f"j{number}", "location": f"town {number % 3}"} for number in range(7)],
        "preferences": [{"user_id": f"u{n}", "attribute": "location", "value": f"town {n % 2}"} for n in range(5)],
    }
    return build_night(tmp_path_factory.mktemp("jme"), tables, until="preference_graph")


def draw(night, recipe):
    with night.database("index", "preference_graph") as database:
        show_fold(database, night.cutoff)
        history = read_history(database)
        observed = latest_touches(history, 100)
        sampler = make_sampler(database, history, observed, RECIPES[recipe], np.random.default_rng(0))
    return sampler.graph, observed, sampler.batch(observed)


def d(x, y):
    return math.dist(x, y)


def sigmoid(x):
    return 1 / (1 + math.exp(-x))


def papers_loss(table, graph, observed, batch):
    """Equations 1, 2 and 4 to 7, on the negatives that the batch drew."""
    users, count, total = 5, len(observed.users), 0.0
    for at, (user, job, behaviours, _) in enumerate(zip(*observed, strict=True)):
        rows = graph.behaviour_rows[user], graph.behaviour_rows[users + job], batch.triples[at, 4]
        (u, e_u), (v, e_v), (v_other, e_other) = (table[row : row + 2] for row in rows)
        b = table[behaviours - 1]
        total += max(0, 1 + d(u + b, v) - d(u + b, v_other))
        m_b = 1.5 - sigmoid(math.hypot(*b))
        total += max(0, m_b + d(u + e_u, v + e_v) - d(u + e_u, v_other + e_other))
    for h, r, t, h_other, t_other in table[batch.triples[count:]]:
        total += max(0, 1 + d(h + r, t) - d(h_other + r, t_other))
    return total


def test_the_joint_loss_and_its_gradient_are_the_papers(night):
    graph, observed, batch = draw(night, "paper")
    start = np.random.default_rng(1).normal(size=(graph.rows, DIMENSIONS))
    table = torch.tensor(start, requires_grad=True)

    loss = joint_loss(product(Step.of(batch).lookups, table), batch, RECIPES["paper"])
    loss.backward()

    assert loss.item() == pytest.approx(papers_loss(start, graph, observed, batch))
    slopes = np.zeros_like(start)
    for place in np.ndindex(start.shape):
        nudge = np.zeros_like(start)
        nudge[place] = 1e-6
        above, below = (papers_loss(start + sign * nudge, graph, observed, batch) for sign in (1, -1))
        slopes[place] = (above - below) / 2e-6
    assert np.abs(slopes).max() > 0.5
    np.testing.assert_allclose(table.grad, slopes, atol=1e-6)


def test_the_seven_behaviour_combinations_are_seven_relations_and_a_dismissal_is_none(night):
    _, observed, batch = draw(night, "paper")
    assert len(observed.users) == len(TOUCHES)
    assert sorted(batch.behaviours) == list(range(7))


def test_a_corrupted_triple_keeps_its_head_or_its_tail(night):
    graph, observed, batch = draw(night, "paper")
    triples = batch.triples[len(observed.users) :]
    assert {tuple(triple[:3]) for triple in triples} <= set(map(tuple, graph.triples))
    assert ((triples[:, 0] == triples[:, 3]) | (triples[:, 2] == triples[:, 4])).all()
    assert (triples[:, [0, 2]] != triples[:, [3, 4]]).any()


def test_an_entity_without_events_has_no_row_and_stands_at_the_mean_of_tail_minus_relation(night):
    graph, _, _ = draw(night, "paper")
    table = np.random.default_rng(2).normal(size=(graph.rows, DIMENSIONS)).astype(np.float32)
    unseen_job, job_in_the_same_town = 5 + 6, 5 + 0
    [[_, relation, tail]] = graph.triples[graph.triples[:, 0] == graph.behaviour_rows[job_in_the_same_town] + 1]

    assert graph.behaviour_rows[unseen_job] == -1
    means = graph.means(Rows.of([0], [0], 1), np.zeros(3, np.int32), of_jobs=True)
    np.testing.assert_allclose(means.dense_product(table)[0], table[tail] - table[relation], atol=1e-6)


def test_the_softened_hinge_matches_its_formula_and_tends_to_the_hinge_on_the_hardest_negative():
    vectors = torch.randn(4, 6, 5, dtype=torch.float64, generator=torch.Generator().manual_seed(0))
    users, jobs, negatives, behaviours = torch.nn.functional.normalize(vectors, dim=2)
    allowed = ~torch.eye(6, dtype=torch.bool)
    distances = torch.cdist(users, negatives).masked_fill(~allowed, math.inf)
    margin = 1.5 - sigmoid(1)

    plain = [
        0.2 * math.log(1 + sum(math.exp((margin + d(user, job) - distance) / 0.2) for distance in row))
        for user, job, row in zip(users, jobs, distances.tolist(), strict=True)
    ]
    np.testing.assert_allclose(soft_ranking_loss(users, jobs, behaviours, negatives, allowed, 0.2), plain, atol=1e-4)
    hardest = ranking_loss(users, jobs, behaviours, negatives[distances.argmin(dim=1)])
    np.testing.assert_allclose(soft_ranking_loss(users, jobs, behaviours, negatives, allowed, 0.03), hardest, atol=0.05)


@pytest.mark.parametrize("recipe", RECIPES)
def test_a_sparse_step_moves_the_rows_as_the_dense_gradient_says(night, recipe):
    graph, _, batch = draw(night, recipe)
    table = Table(graph.rows + 3, DIMENSIONS, RECIPES[recipe], seed=0)
    before = table.vectors.clone().requires_grad_()
    [gradient] = torch.autograd.grad(
        joint_loss(product(Step.of(batch).lookups, before), batch, RECIPES[recipe]), before
    )

    table.take(Step.of(batch))

    expected = before - RECIPES[recipe].learning_rate * gradient / (gradient.norm(dim=1, keepdim=True) + 1e-9)
    moved = gradient.norm(dim=1) > 1e-4
    np.testing.assert_allclose(table.vectors[moved].cpu(), expected[moved].detach().cpu(), atol=1e-4)
    assert torch.equal(table.vectors[-3:], before[-3:])


def test_a_loss_that_is_not_a_number_stops_training(night):
    graph, _, batch = draw(night, "jobrec")
    table = Table(graph.rows, DIMENSIONS, RECIPES["jobrec"], seed=0)
    table.vectors[0] = math.nan
    with pytest.raises(JobrecError, match="not a number"):
        table.take(Step.of(batch))
