"""Builds a night in a temporary folder, and scores every method on the following days."""

import shutil
from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from jobrec.errors import JobrecError
from jobrec.evaluation.following import GROUPS, MOST_USERS, Following, read_following
from jobrec.evaluation.methods import LIST_SCHEMA, Contest
from jobrec.evaluation.present import read_present
from jobrec.evaluation.results import Evaluation
from jobrec.evaluation.scoring import Score, score_lists
from jobrec.layout import Output
from jobrec.plan import STAGES
from jobrec.runner import begin_night, write_stage

# Lists are made only for the users who are scored, and nothing is published.
SKIPPED_STAGES = ("extract", "score", "gate", "publish")
FEW_USERS = 30


def evaluate_board(
    board: Path,
    run_date: date,
    overrides: Sequence[str] = (),
    *,
    days: int = 7,
    k: int = 10,
    present: Path | None = None,
    output: Path | None = None,
) -> Evaluation:
    """`output` is only read."""
    with TemporaryDirectory(prefix="jobrec-evaluate-") as temporary:
        night = begin_night(board, Path(temporary), run_date, overrides)
        if k > night.settings.top_k:
            raise JobrecError(f"--k is {k}, but lists end at top_k, which is {night.settings.top_k}. Lower --k.")
        if output:
            _borrow(Output(output), night.output)
        # All input is read before anything is trained, so that a mistake in it costs little time.
        write_stage(night, "extract")
        following = read_following(night, days)
        present_lists = read_present(night, present, following) if present else None
        for stage in STAGES:
            for shard in [] if stage in SKIPPED_STAGES else night.shards(stage):
                write_stage(night, stage, shard)
        contest = Contest.open(night)
        groups = _score_users(contest, following, present_lists, k) | {"next view": _score_jobs(contest, following, k)}
        notices = list(_notices(contest, following, present_lists, groups))
    return Evaluation(run_date, days, k, not following.incomplete, following.counts, groups, notices)


def _borrow(stored: Output, own: Output) -> None:
    if not stored.root.is_dir():
        raise JobrecError(f"--output: there is no folder {stored.root} to read the archive and the erasures from.")
    for source, copy in (stored.archive, own.archive), (stored.ledger, own.ledger):
        if source.exists():
            shutil.copytree(source, copy, copy_function=shutil.copyfile)


def _score_users(
    contest: Contest, following: Following, present: pa.Table | None, k: int
) -> dict[str, dict[str, Score]]:
    users = contest.users(following.answers["user_id"])
    lists = {name: contest.lists(method, *users, k) for name, method in (contest.own | contest.baselines).items()}
    if present is not None:
        default = lists["blend"].filter(pc.field("list_id").is_null())
        lists["present lists"] = pa.concat_tables([present.cast(LIST_SCHEMA), default])
    return {
        group: score_lists(lists, following.answers.filter(kept), following.catalogue, k)
        for group, kept in GROUPS.items()
    }


def _score_jobs(contest: Contest, following: Following, k: int) -> dict[str, Score]:
    if not len(following.next_views):
        return {}
    job_ids, visitors = contest.visitors(following.next_views["list_id"])
    similar = pq.read_table(
        contest.night.folder("job_lists") / "similar_jobs.parquet",
        columns=["job_id", "rank", "similar_job_id"],
        filters=pc.field("job_id").isin(job_ids),
    )
    lists = {"similar_jobs": similar.rename_columns(LIST_SCHEMA.names)}
    lists |= {name: contest.lists(method, job_ids, visitors, k) for name, method in contest.baselines.items()}
    return score_lists(lists, following.next_views, following.catalogue, k)


def _notices(
    contest: Contest, following: Following, present: pa.Table | None, groups: dict[str, dict[str, Score]]
) -> Iterator[str]:
    if following.incomplete:
        yield following.incomplete
    users = {group: max((score.users for score in scores.values()), default=0) for group, scores in groups.items()}
    if following.counts["users"] > users["all"]:
        yield f"A sample of {MOST_USERS:,} of the {following.counts['users']:,} users is scored."
    if present is not None and (without := users["all"] - len(present["list_id"].unique())):
        yield f"{without:,} of {users['all']:,} users have no present list, and get jobrec's default list in that row."
    if empty := [group for group, count in users.items() if not count]:
        yield f"Nothing to score for: {', '.join(empty)}."
    if small := [group for group, count in users.items() if 0 < count < FEW_USERS]:
        yield f"Fewer than {FEW_USERS} users, too few to trust the intervals: {', '.join(small)}."
    for baseline, signal in ("MoreLikeThis", "words"), ("untuned SBERT", "sbert"):
        if baseline not in contest.baselines:
            yield f"{baseline} is left out, because the night has no signal {signal}."
