import numpy as np
import pyarrow as pa
import pytest
import pytrec_eval
from scipy import stats

from jobrec.evaluation.bootstrap import Bootstrap
from jobrec.evaluation.scoring import score_lists

JOBS = [f"j{number}" for number in range(60)]
CATALOGUE = pa.table({"job_id": JOBS, "new_job": [number < 15 for number in range(60)]})


def as_lists(lists):
    rows = [(name, rank, job) for name, jobs in lists.items() for rank, job in enumerate(jobs, 1)]
    schema = pa.schema({"list_id": pa.string(), "rank": pa.int32(), "job_id": pa.string()})
    return pa.Table.from_pylist([dict(zip(schema.names, row, strict=True)) for row in rows], schema)


def as_answers(wanted):
    rows = [{"user_id": user, "list_id": user, "job_id": job} for user, jobs in wanted.items() for job in jobs]
    return pa.Table.from_pylist(rows)


def drawn(random, users, most):
    return {f"u{user}": random.permutation(JOBS)[: random.integers(1, most)].tolist() for user in range(users)}


@pytest.mark.parametrize("k", [1, 5, 10])
def test_metrics_agree_with_trec_eval(k):
    random = np.random.default_rng(k)
    lists, wanted = drawn(random, 80, 20), drawn(random, 80, 15)
    run = {user: {job: float(-place) for place, job in enumerate(jobs[:k])} for user, jobs in lists.items()}
    judgements = {user: dict.fromkeys(jobs, 1) for user, jobs in wanted.items()}
    theirs = pytrec_eval.RelevanceEvaluator(judgements, {f"ndcg_cut.{k}", "recip_rank", f"recall.{k}"}).evaluate(run)

    ours = score_lists({"lists": as_lists(lists)}, as_answers(wanted), CATALOGUE, k)["lists"]

    for estimate, name in (ours.ndcg, f"ndcg_cut_{k}"), (ours.mrr, "recip_rank"), (ours.recall, f"recall_{k}"):
        assert estimate.value == pytest.approx(np.mean([each[name] for each in theirs.values()]), abs=1e-6)
        assert estimate.low < estimate.value < estimate.high
    shown = [job for jobs in run.values() for job in jobs]
    assert ours.coverage.value == pytest.approx(len(set(shown)) / 60, abs=1e-6)
    assert ours.new_job_share == pytest.approx(np.isin(shown, JOBS[:15]).mean(), abs=1e-6)


def test_only_a_user_without_a_list_gets_the_default_list():
    answers = as_answers({"listed": ["j1"], "unlisted": ["j1"]})
    lists = {"default": as_lists({"listed": ["j5"], None: ["j0", "j1"]}), "none": as_lists({"stranger": ["j1"]})}
    scores = score_lists(lists, answers, CATALOGUE, 10)
    assert scores["default"].mrr.value == 0.25
    assert scores["none"].mrr == scores["none"].coverage == (0, 0, 0)


def test_a_job_that_is_not_open_takes_a_place_and_covers_nothing():
    score = score_lists({"": as_lists({"u": ["gone", "j1"]})}, as_answers({"u": ["j1"]}), CATALOGUE, 10)[""]
    assert score.mrr.value == 0.5
    assert score.coverage.value == pytest.approx(1 / 60, abs=1e-6)


def test_the_lists_of_one_user_are_drawn_together():
    answers = pa.table({"user_id": ["busy"] * 59 + ["quiet"], "list_id": JOBS, "job_id": ["j0"] * 59 + ["j1"]})
    score = score_lists({"": as_lists({None: ["j0"]})}, answers, CATALOGUE, 10)[""]
    assert score.users == 2
    assert score.recall == pytest.approx((59 / 60, 0, 1), abs=1e-6)


def test_differences_are_paired():
    random = np.random.default_rng(0)
    lists, wanted = drawn(random, 100, 20), drawn(random, 100, 15)
    better = lists | {user: wanted[user] for user in list(wanted)[:6]}
    first, second = score_lists({1: as_lists(lists), 2: as_lists(better)}, as_answers(wanted), CATALOGUE, 10).values()
    assert second.ndcg.low < first.ndcg.high
    assert second.ndcg_difference.low > 0
    assert second.ndcg_difference.value == pytest.approx(second.ndcg.value - first.ndcg.value, abs=2e-6)


def test_the_interval_of_a_mean_agrees_with_scipy():
    values = np.random.default_rng(0).beta(0.3, 1, 500)
    theirs = stats.bootstrap((values,), np.mean, method="percentile", rng=1).confidence_interval
    ours = Bootstrap(500).mean(values, np.ones(500))
    assert (ours.low, ours.high) == pytest.approx(theirs, abs=0.08 * (theirs.high - theirs.low))


def test_the_interval_of_coverage_is_about_as_wide_as_fresh_samples_scatter():
    def estimate(seed):
        jobs = np.random.default_rng(seed).zipf(1.3, 1000) % 2000
        order = np.argsort(jobs)
        return bootstrap.coverage(jobs[order], order // 5, 2000)

    bootstrap = Bootstrap(200)
    values, lows, highs = np.array([estimate(seed) for seed in range(100)]).T
    assert ((lows < values) & (values < highs)).all()
    assert np.mean(highs - lows) == pytest.approx(2 * 1.96 * values.std(), rel=0.4)
