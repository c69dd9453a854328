"""Scores lists against what users went on to do. It knows nothing of how either was made.

- Lists have `list_id`, `rank` (from 1) and `job_id`. Rows without a `list_id` are the default list.
- Answers have `user_id`, `list_id` and `job_id`, each row once: shown that list, the user wanted that job.
- The catalogue has `job_id` and `new_job`.
"""

from collections.abc import Mapping
from typing import NamedTuple

import pyarrow as pa

from jobrec.arrays import columns
from jobrec.database import Database
from jobrec.evaluation.bootstrap import Bootstrap, Doubles, Estimate


class UserScores(NamedTuple):
    """For each user, sums over the lists that they were shown."""

    lists: Doubles
    ndcg: Doubles
    mrr: Doubles
    recall: Doubles


class Score(NamedTuple):
    users: int
    ndcg: Estimate
    mrr: Estimate
    recall: Estimate
    coverage: Estimate
    ndcg_difference: Estimate
    """From the first method, on the same users."""
    new_job_share: float
    """Of the places that open jobs took."""


def user_scores(database: Database, lists: pa.Table, answers: pa.Table, k: int) -> UserScores:
    database.view("lists", lists)
    database.view("answers", answers)
    database.query("evaluation/served", k=k).create_view("served")
    return UserScores(*columns(database.query("evaluation/user_scores")))


def score_lists(methods: Mapping[str, pa.Table], answers: pa.Table, catalogue: pa.Table, k: int) -> dict[str, Score]:
    """Each method's score on the first k places. Empty without answers."""
    if not len(answers):
        return {}
    bootstrap, scores, first = Bootstrap(len(answers["user_id"].unique())), {}, None
    with Database() as database:
        database.view("catalogue", catalogue)
        for name, lists in methods.items():
            own = user_scores(database, lists, answers, k)
            first = first or own
            jobs, users, is_new = columns(database.query("evaluation/exposure"))
            scores[name] = Score(
                users=len(own.lists),
                ndcg=bootstrap.mean(own.ndcg, own.lists),
                mrr=bootstrap.mean(own.mrr, own.lists),
                recall=bootstrap.mean(own.recall, own.lists),
                coverage=bootstrap.coverage(jobs, users, len(catalogue)),
                ndcg_difference=bootstrap.mean(own.ndcg - first.ndcg, own.lists),
                new_job_share=round(float(is_new.sum()) / max(len(is_new), 1), 6),
            )
    return scores
