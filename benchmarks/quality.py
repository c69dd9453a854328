"""Print the quality table: nDCG@10 over the whole catalogue, and what each stage costs, on boards given by path."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from implicit.cpu.als import AlternatingLeastSquares
from scipy.sparse import csr_matrix
from threadpoolctl import threadpool_limits

from benchmarks.boards import board_parser, figure, print_table, read_answers
from benchmarks.kept_nights import cost, kept_night
from jobrec.arrays import Floats
from jobrec.database import Database
from jobrec.evaluation.methods import Contest
from jobrec.evaluation.scoring import user_scores
from jobrec.history.seekers import Seekers
from jobrec.night import Night
from jobrec.plan import STAGES
from jobrec.signals.nearest import nearest
from jobrec.topk import Rows, Top, pair_scores

K = 10
ALS = "implicit ALS"
# Factors, the weight of a touch, and regularisation. The best on the answers themselves is shown, which flatters ALS.
ALS_GRID = list(product((32, 128), (5, 40), (1, 50)))
# Publishing clears a night's work away.
MEASURED_STAGES = [stage for stage in STAGES if stage != "publish"]


class Factors(NamedTuple):
    """A matrix factorisation, as a signal."""

    users: Floats
    jobs: Floats

    def top(self, seekers: Seekers, k: int) -> Top:
        return nearest(self.users[seekers.users], self.jobs, self.jobs.any(axis=1), seekers.mask, k)

    def scores(self, seekers: Seekers, jobs: Rows) -> Floats:
        return pair_scores(self.users[seekers.users], self.jobs, jobs)


def fit_als(everyone: Seekers, factors: int, alpha: float, regularisation: float) -> Factors:
    touches, shape = everyone.touches, (len(everyone.users), everyone.job_count)
    touched = csr_matrix((np.ones(len(touches.jobs), np.float32), touches.jobs, touches.starts), shape)
    with threadpool_limits(1, "blas"):
        model = AlternatingLeastSquares(factors, regularisation, alpha, random_state=0)
        model.fit(touched, show_progress=False)
    return Factors(model.user_factors, model.item_factors)


def score_night(night: Night, answers: pa.Table) -> Iterator[tuple[str, np.ndarray]]:
    """Each method's nDCG for every user in the answers."""
    contest = Contest.open(night)
    grid = {f"{ALS} {each}": contest.baseline("jme", fit_als(contest.everyone, *each)) for each in ALS_GRID}
    users = contest.users(answers["user_id"])
    with Database() as database:
        for name, method in (contest.own | contest.baselines | grid).items():
            yield name, user_scores(database, contest.lists(method, *users, K), answers, K).ndcg


def measure(board: Path, answers: Path, work: Path, overrides: list[str]) -> tuple[dict[str, float], list[Night]]:
    scores, nights = defaultdict(list), []
    for run_date, wanted in read_answers(answers).items():
        nights.append(kept_night(board, run_date, work, overrides, MEASURED_STAGES[-1]))
        for name, ndcg in score_night(nights[-1], wanted):
            scores[name].append(ndcg)
    means = {name: float(np.concatenate(parts).mean()) for name, parts in scores.items()}
    return means | {ALS: max(means[name] for name in means if name.startswith(ALS))}, nights


def main(arguments: list[str] | None = None) -> None:
    options = board_parser(__doc__).parse_args(arguments)
    names = [board.resolve().name for board, _ in options.board]
    qualities, nights = zip(*(measure(*each, options.work, options.set) for each in options.board), strict=True)
    methods = dict.fromkeys(name for board in qualities for name in board if not name.startswith(f"{ALS} "))
    rows = ([name, *(figure(board[name], 4) if name in board else "" for board in qualities)] for name in methods)
    print_table(f"nDCG@{K}, over the users of all run dates", ["Method", *names], rows)
    rows = (
        [stage, *("{:.1f} s, {:.1f} GiB".format(*cost(board[-1], stage)) for board in nights)]
        for stage in MEASURED_STAGES
    )
    print_table("Time and peak memory on the last run date", ["Stage", *names], rows)


if __name__ == "__main__":
    main()
