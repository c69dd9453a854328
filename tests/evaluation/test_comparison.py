"""One evaluation through the command, set beside the same night run in the ordinary way."""

import json
import shutil
import tempfile
from datetime import timedelta
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from typer.testing import CliRunner

from jobrec.cli import app
from jobrec.errors import JobrecError
from jobrec.evaluation.comparison import evaluate_board
from jobrec.evaluation.following import read_following
from jobrec.evaluation.methods import Contest
from jobrec.layout import Output
from jobrec.ledger import Ledger
from jobrec.runner import begin_night, run_stages

SIGNALS = ["jme", "sbert", "covisits", "words", "trend"]


def contents(folder):
    return {file: file.is_file() and file.read_bytes() for file in folder.rglob("*")}


@pytest.fixture(scope="module")
def settings(tiny_encoder):
    return [
        f"encoder={tiny_encoder}",
        "sbert.pairs=32",
        "sbert.head_epochs=2",
        "jme.max_epochs=3",
        "rules.company_cap=1",
    ]


@pytest.fixture(scope="module")
def night(small_board, small_board_date, settings, tmp_path_factory):
    night = begin_night(small_board, tmp_path_factory.mktemp("output"), small_board_date - timedelta(days=7), settings)
    run_stages(night, until="job_lists")
    return night


@pytest.fixture(scope="module")
def evaluated(night, settings, tmp_path_factory):
    """The ordinary night's own lists stand in as the board's present ones."""
    here, temporary, before = (
        tmp_path_factory.mktemp("here"),
        tmp_path_factory.mktemp("tmp"),
        contents(night.output.root),
    )
    arguments = ["evaluate", night.board, "--date", night.date, "--output", night.output.root]
    arguments += ["--present", night.folder("score", 0) / "recommendations.parquet"]
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(here)
        patch.setattr(tempfile, "tempdir", str(temporary))
        result = CliRunner().invoke(app, [*map(str, arguments), *(f"--set={each}" for each in settings)])
    assert result.exit_code == 0, result.exception
    [file] = here.iterdir()
    untouched = contents(night.output.root) == before and not any(temporary.iterdir())
    return SimpleNamespace(text=result.stdout, file=file, untouched=untouched, **json.loads(file.read_text()))


def test_it_leaves_only_the_json_behind(evaluated):
    assert evaluated.file.name == "evaluation_2026-02-23.json"
    assert evaluated.untouched


def test_the_table_and_the_json_hold_every_method_and_no_user(evaluated, night):
    methods = ["blend", "blend, no company cap", *(f"{name} alone" for name in SIGNALS)]
    baselines = ["trending", "MoreLikeThis", "untuned SBERT"]
    assert evaluated.complete
    for group in "all", "applications", "returning users", "new jobs":
        assert list(evaluated.groups[group]) == [*methods, *baselines, "present lists"]
    assert list(evaluated.groups["next view"]) == ["similar_jobs", *baselines]
    printed = next(line for line in evaluated.text.splitlines() if line.startswith("  MoreLikeThis"))
    assert float(printed.split()[1]) == round(evaluated.groups["all"]["MoreLikeThis"]["ndcg"]["value"], 3)
    written = evaluated.text + evaluated.file.read_text()
    assert not any(user in written for user in pd.read_csv(night.board / "events.csv").user_id.unique())


def test_the_blend_is_what_the_night_would_serve(evaluated):
    for group, scores in evaluated.groups.items():
        assert group == "next view" or scores.get("present lists") == scores.get("blend")


def test_the_planted_tastes_are_found_and_the_cap_changes_lists(evaluated):
    scores, similar = evaluated.groups["all"], evaluated.groups["next view"]
    assert scores["trending"]["ndcg_difference"]["high"] < 0
    assert similar["similar_jobs"]["recall"]["low"] > 1.5 * 10 / evaluated.counts["open_jobs"]  # chance
    assert scores["blend, no company cap"]["ndcg"] != scores["blend"]["ndcg"]


def test_trending_counts_the_users_of_the_last_week(night):
    contest, events = Contest.open(night), pq.read_table(night.folder("extract") / "events.parquet").to_pandas()
    firsts = events[events.event_type != "dismiss"].groupby(["job_id", "user_id"]).occurred_at.min()
    users = (firsts >= night.cutoff - timedelta(days=7)).groupby("job_id").sum()
    ranker, rules, _ = method = contest.baselines["trending"]
    uncapped = method._replace(rules=rules.model_copy(update={"company_cap": None}))
    lists = contest.lists(uncapped, *contest.users(pa.chunked_array([["nobody"]])), 10)
    open_jobs = contest.job_ids.take(ranker.trend.order).to_pylist()
    assert users[lists["job_id"].to_pylist()[:10]].tolist() == users[users.index.isin(open_jobs)].nlargest(10).tolist()


def test_more_like_this_knows_the_last_job_alone(night):
    contest = Contest.open(night)
    seekers = contest.everyone.take(np.flatnonzero(np.diff(contest.everyone.touches.starts) > 1))
    known = contest.baselines["MoreLikeThis"].knows(seekers)
    assert known.touches.jobs.tolist() == seekers.touches.jobs[seekers.touches.starts[:-1]].tolist()
    assert len(seekers.wishes.values) > 0 == len(known.wishes.values)


def test_untuned_sbert_is_the_base_model(night, tiny_encoder):
    from sentence_transformers import SentenceTransformer

    texts = pq.read_table(night.folder("index") / "job_texts.parquet").sort_by("job_id")["text"].to_pylist()[:20]
    expected = SentenceTransformer(str(tiny_encoder)).encode(texts, normalize_embeddings=True)
    ours = Contest.open(night).baselines["untuned SBERT"].ranker.signals["sbert"].jobs[:20]
    np.testing.assert_allclose(ours, expected, atol=5e-4)


def test_the_benchmark_scores_as_the_command_does(night, evaluated):
    from benchmarks.quality import score_night

    scores = {name: ndcg.mean() for name, ndcg in score_night(night, read_following(night, 7).answers)}
    assert scores["blend"] == pytest.approx(evaluated.groups["all"]["blend"]["ndcg"]["value"], abs=1e-6)
    assert max(value for name, value in scores.items() if "ALS" in name) > scores["trending"]


def test_erased_users_are_not_scored_and_gaps_are_told(night, evaluated, tmp_path):
    answers = read_following(night, 7).answers
    shutil.copytree(night.output.archive, tmp_path / "archive")
    Ledger(Output(tmp_path)).add(answers["user_id"].unique().to_pylist()[:5])
    evaluation = evaluate_board(night.board, night.date, ["signals=trend"], days=9, output=tmp_path)
    assert evaluation.groups["all"]["blend"].users == evaluated.counts["users"] - 5
    assert not evaluation.complete
    assert "are incomplete: the log ends on 2026-03-01" in evaluation.as_text()
    assert "MoreLikeThis is left out" in evaluation.as_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["--json", "missing/a.json"], "Cannot write"), (["--k", "101"], "top_k"), (["--output", "missing"], "no folder")],
)
def test_wrong_arguments_stop_it_before_any_work(small_board, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(JobrecError, match=message):
        CliRunner().invoke(app, ["evaluate", str(small_board), "--date=2026-02-23", *arguments], catch_exceptions=False)
