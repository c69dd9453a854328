from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from pyarrow import parquet
from typer.testing import CliRunner

from jobrec.blend.fitted import open_ranker
from jobrec.cli import app
from jobrec.errors import JobrecError
from jobrec.layout import Output
from jobrec.publishing.current import require_current
from jobrec.publishing.erasure import forget
from jobrec.publishing.undo import refresh
from jobrec.schemas import REASONS
from jobrec.serving import explanation, profiles
from jobrec.serving.explanation import explain
from jobrec.serving.replay import Replay
from jobrec.serving.rules import broken_rules
from jobrec.serving.vectors import read_vectors
from tests.planted import ids, lists, table
from tests.publishing.nights import files_holding
from tests.serving.cases import REPOSTS, board_after_closing


def verdicts(output, user, job):
    return [verdict for verdict, _ in explain(output, user, job).findings]


def published_users(output):
    """Each user's id, with the user and the ranker as the published files give them."""
    folder = output.revisions / require_current(output).served
    vectors = read_vectors(folder / "vectors")
    for row in parquet.read_table(folder / "profiles" / "users.parquet").to_pylist()[::7]:
        user = profiles.seeker_of(row, vectors)
        yield row["user_id"], user, profiles.ranker_of(row, vectors, folder / "profiles"), vectors


def test_the_published_files_give_the_nights_lists_again_also_after_an_erasure(whole_night, own_night):
    forget(own_night, ["user-0-17"])
    assert files_holding(own_night, "user-0-17") == []
    assert whole_night.facts("rehearse")["trees"]
    counts = whole_night.facts("index")
    lengths = {len(np.load(file)) for file in own_night.revisions.rglob("*.npy")}
    assert not lengths & {counts[users] + more for users in ("users", "listed_users") for more in (0, 1)}

    rows = table(whole_night, "score", "recommendations")
    for user_id, user, ranker, vectors in published_users(own_night):
        again = ranker.recommend(user, vectors.top_k, vectors.rules)
        served = [row for row in rows if row["user_id"] == user_id]
        assert len(ranker.signals) == 5
        assert vectors.job_ids[again.jobs].tolist() == [row["job_id"] for row in served]
        assert again.scores == pytest.approx([row["score"] for row in served], abs=1e-5)


def test_a_listed_job_has_its_rank_reason_and_each_signals_part(whole_night):
    row = [row for row in table(whole_night, "score", "recommendations") if row["user_id"] == "user-2-3"][1]
    found = explain(whole_night.output, "user-2-3", row["job_id"])

    assert found.rank == 2 and f"Reason ({row['reason']})" in str(found)
    assert sum(part.share for part in found.parts) == pytest.approx(1)
    ranker, everyone = open_ranker(whole_night)
    user, job = ids(whole_night, "user").index("user-2-3"), ids(whole_night, "job").index(row["job_id"])
    for name, top in ranker.tops(everyone.take(np.array([user])), 12).items():
        own = top.items[0].tolist()
        assert [part.rank for part in found.parts if part.name == name] == [own.index(job) + 1 if job in own else None]
    assert set(explanation.REASONS) == set(REASONS)


@pytest.mark.parametrize(
    ("user", "job", "verdict", "words"),
    [
        ("user-0-0", "job-3-closed", "closed", "2026-02-28"),
        ("user-0-once", "job-0-00", "seen", "already seen it."),
        ("user-2-picky", "job-2-11", "seen", "dismissed it."),
        ("user-0-applied", REPOSTS[4], "seen", "a repost of it"),
        ("user-0-once", REPOSTS[11], "repost", "newest reposts"),
        ("user-0-strict", "job-0-01", "required_wish", "industry = trade 2"),
        ("user-1-0", "job-1-licensed", "requirement", "driving_licence = hgv"),
        ("user-0-blocker", REPOSTS[0], "blocked_company", "ward"),
        ("user-0-away", "job-0-01", "beyond_max_users", "max_users"),
    ],
)
def test_the_rule_that_kept_a_job_off_is_named(whole_night, user, job, verdict, words):
    found = explain(whole_night.output, user, job)
    assert found.rank is None
    assert [name for name, _ in found.findings] == [verdict]
    assert words in str(found)


def test_every_job_that_no_rule_forbids_gets_a_verdict_that_the_facts_bear_out(whole_night):
    served, seen = lists(whole_night), Counter()
    for user_id, user, ranker, vectors in list(published_users(whole_night.output))[::4]:
        replay, listed = Replay(ranker, user, vectors), vectors.job_numbers(served[user_id])
        allowed = set(ranker.trend._replace(order=np.arange(len(vectors.job_ids), dtype=np.int32)).top(user, 999)[0][0])
        scores = dict(zip(replay.jobs.values, replay.scores, strict=True))
        for job in np.setdiff1d(np.r_[:200], listed):
            assert bool(list(broken_rules(user, job, vectors))) == (job not in allowed)
            if job in allowed:
                verdict, _ = replay.why_not(job)
                seen[verdict] += 1
                assert {
                    "repost": vectors.job_ids[job] in REPOSTS,
                    "no_candidate": job not in scores,
                    "company_cap": np.sum(vectors.companies[listed] == vectors.companies[job]) == 2,
                    "below_k": sum(score >= scores.get(job, np.inf) for score in scores.values()) > 12,
                }[verdict]
    assert set(seen) == {"repost", "no_candidate", "company_cap", "below_k"}


def test_a_dismissal_shows_among_the_parts(whole_night):
    found = explain(whole_night.output, "user-2-picky", "job-2-13")
    assert [part.effect < 0 for part in found.parts if part.name == "dismissals"] == [True]


def test_a_refresh_shows_in_verdicts_and_ranks(whole_night, own_night, tmp_path):
    first, second = lists(whole_night)["user-2-3"][:2]
    refresh(own_night, board_after_closing(tmp_path, [first]))
    assert verdicts(own_night, "user-2-3", first) == ["closed"]
    assert explain(own_night, "user-2-3", second).rank == 1


def test_another_release_explains_the_rules_and_guesses_no_scores(whole_night, monkeypatch):
    monkeypatch.setattr(profiles, "BLEND_FOLDER", "blend_of_other_features")
    assert verdicts(whole_night.output, "user-0-strict", "job-0-01") == ["required_wish"]
    assert verdicts(whole_night.output, "user-2-3", lists(whole_night)["user-2-3"][0]) == ["listed", "no_details"]
    assert verdicts(whole_night.output, "user-2-3", "job-9-399") == ["no_rule", "no_details"]


def test_the_command_explains_and_refuses_unknown_ids(whole_night):
    def run(user, job):
        arguments = ["explain", user, job, "--output", str(whole_night.output.root)]
        return CliRunner().invoke(app, arguments, catch_exceptions=False).stdout

    assert "at rank 1 of" in run(" user-2-3", lists(whole_night)["user-2-3"][0])
    with pytest.raises(JobrecError, match="no list for this user"):
        run("nobody'", "job-0-00")
    with pytest.raises(JobrecError, match="does not know the job job-x"):
        run("user-2-3", "job-x")


def test_a_night_stored_by_an_earlier_release_is_scored_again_as_it_was():
    """If this fails, a feature has changed its meaning: rename BLEND_FOLDER, and store a new night."""
    output = Output(Path(__file__).with_name("stored_night"))
    [file] = output.revisions.glob("*/recommendations.0.parquet")
    rows, users = parquet.read_table(file).to_pylist(), list(published_users(output))
    assert len(users) > 20
    for user_id, user, ranker, vectors in users:
        again = ranker.recommend(user, vectors.top_k, vectors.rules)
        assert len(ranker.signals) == 5 and len(ranker.blend.forest.values)
        assert again.scores == pytest.approx([row["score"] for row in rows if row["user_id"] == user_id], abs=1e-3)
