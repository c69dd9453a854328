import json
import subprocess
import sys
from collections import Counter
from datetime import timedelta

import numpy as np
import pytest
from pyarrow import parquet
from typer.testing import CliRunner

from jobrec.cli import app
from jobrec.errors import JobrecError
from jobrec.publishing.undo import refresh, release, rollback
from jobrec.serving import Recommender
from jobrec.serving.explanation import explain
from tests.planted import DAY, QUICK, planted_board, taste_of
from tests.publishing.nights import pointer
from tests.serving.cases import REPOSTS, board_after_closing, board_of_cases, published


@pytest.fixture(scope="module")
def recommender(whole_night):
    return Recommender(whole_night.output.root)


@pytest.mark.parametrize("viewed", [["job-0-00"], ["job-3-closed"], ["job-2-textless"], ["job-2-01", "job-2-02"]])
def test_a_visitor_gets_a_full_list_of_open_unseen_jobs_of_their_taste(recommender, viewed):
    found = recommender.recommend(viewed)
    assert found.run_date == DAY and len(set(found.job_ids)) == 12
    assert not {*viewed, "job-3-closed"} & set(found.job_ids)
    assert Counter(map(taste_of, found.job_ids))[taste_of(viewed[0])] >= 9


def test_reposts_take_one_place_and_a_company_is_capped(recommender):
    assert len(set(recommender.recommend("job-0-00", 1000).job_ids) & set(REPOSTS)) == 1
    companies = {job["job_id"]: job.get("company") for job in board_of_cases()["jobs"]}
    listed = [companies[job] == "Big Haulage" for job in recommender.recommend("job-1-00", 40).job_ids]
    assert sum(listed[:12]) == 2 and sum(listed) > 10


def test_the_callers_rules_hold_however_they_are_typed(recommender):
    def jobs(**rules):
        return set(recommender.recommend(["job-1-00"], 1000, **rules).job_ids)

    assert Counter(map(taste_of, jobs(required={"Industry": [" ＴＲＡＤＥ 2", "trade 3", "none"]}))) == {2: 30, 3: 30}
    assert jobs(required={"industry": "trade 2", "company": "Ward"}) == set()
    assert jobs(required={"industry": "no such trade"}) == set()
    assert jobs() - jobs(blocked_companies="BIG HAULAGE") == {f"job-1-{number:02}" for number in range(1, 20)}
    assert jobs(held={"Driving licence": "HGV", "hobby": "chess"}) - jobs() == {"job-1-licensed"}
    with pytest.raises(JobrecError, match="Did you mean industry"):
        jobs(required={"industri": "trade 2"})
    with pytest.raises(JobrecError, match="from 1 to"):
        recommender.recommend([], 0)


def test_unknown_jobs_are_reported_and_play_no_part(recommender):
    found = recommender.recommend(["zzz", "job-0-00", 7, "job-0-00"])
    assert found == recommender.recommend("job-0-00")._replace(unknown_jobs=["zzz", "7"])
    assert len(recommender.recommend(["zzz"]).job_ids) == 12


def test_a_long_visit_keeps_all_of_its_jobs_off(recommender):
    viewed = [f"job-9-{number:03}" for number in range(300)]
    assert not set(viewed) & set(recommender.recommend(viewed, 1000).job_ids)


def test_an_open_recommender_follows_a_refresh(own_night, tmp_path):
    recommender = Recommender(own_night.root)
    closed = recommender.recommend("job-2-00").job_ids[:5]
    refresh(own_night, board_after_closing(tmp_path, closed))
    assert not set(closed) & set(recommender.recommend("job-2-00", 1000).job_ids)
    assert len(recommender.recommend("job-2-00").job_ids) == 12


def test_a_rollback_is_followed_as_far_as_models_are_kept(tmp_path):
    board = planted_board(users_per_taste=3)
    for days in (2, 1, 0):
        output = published(tmp_path, board, QUICK, DAY - timedelta(days)).output
    recommender = Recommender(output.root)

    rollback(output, None, board_after_closing(tmp_path, ["job-2-01"]))
    found = recommender.recommend("job-2-00", 1000)
    assert found.run_date == DAY - timedelta(1) and len(found.job_ids) == 118 and "job-2-01" not in found.job_ids

    rollback(output, None)
    assert not list((output.revisions / pointer(output)["revision"]).glob("*/"))
    with pytest.raises(JobrecError, match=r"keep\.models"):
        recommender.recommend("job-2-00")
    assert "keep.models" in str(explain(output, "user-2-0", "job-2-00"))
    release(output)
    assert recommender.recommend("job-2-00").run_date == DAY


def test_the_vectors_are_published_as_documented(whole_night):
    """Stored nights and other programs rely on these names and types: a change needs a new format version."""
    served = pointer(whole_night.output)
    folder = whole_night.output.revisions / served["revision"] / "vectors"
    rows = {"starts": "int64", "columns": "int32"}
    matrix = rows | {"weights": "float32", "size": "int64"}
    expected = {"sbert": "float32", "jme": "float32", "heat": "float32", "listable": "bool"}
    expected |= dict.fromkeys(["originals", "companies", "trending"], "int32")
    for names, parts in (
        (["job_tags", "job_demands"], rows),
        (["covisits", "job_terms", "tag_terms", "postings"], matrix),
    ):
        expected |= {f"{name}.{part}": kind for name in names for part, kind in parts.items()}

    assert {file.stem: np.load(file, allow_pickle=False).dtype.name for file in folder.glob("*.npy")} == expected
    named = {whole_night.output.root / file["path"] for file in served["files"] if file["table"] == "vectors"}
    assert named == set(folder.iterdir())
    assert json.loads((folder / "about.json").read_text())["format_version"] == 1
    assert (folder / "sbert.npy").samefile(whole_night.folder("tune_head") / "sbert" / "jobs.npy")
    assert (folder / "jme.npy").samefile(whole_night.folder("train_jme") / "jme" / "jobs.npy")
    job_ids = parquet.read_table(folder / "job_ids.parquet")["job_id"].to_pylist()
    lengths = np.linalg.norm(np.load(folder / "sbert.npy"), axis=1)
    assert lengths == pytest.approx([float(job != "job-2-textless") for job in job_ids], abs=1e-5)


def test_the_command_prints_the_same_list_and_loads_no_model(whole_night, recommender):
    arguments = ["recommend", "job-1-00", "new", "--output", str(whole_night.output.root), "-k", "99"]
    rules = ["--require", "industry=Trade 1", "--block", "Big Haulage", "--hold", "driving licence=hgv"]
    command = [sys.executable, "-X", "importtime", "-m", "jobrec", *arguments, *rules]
    printed = subprocess.run(command, capture_output=True, text=True, check=True)

    expected = recommender.recommend(
        "job-1-00",
        99,
        required={"industry": "trade 1"},
        blocked_companies="big haulage",
        held={"driving_licence": "hgv"},
    )
    assert [line.split(",")[1] for line in printed.stdout.splitlines()] == ["job_id", *expected.job_ids]
    assert len(expected.job_ids) == 11 and "does not know these jobs: new." in printed.stderr
    imported = {line.rpartition("|")[2].strip() for line in printed.stderr.splitlines()}
    assert "numba" in imported and not {"torch", "transformers", "lightgbm"} & imported

    for wrong, message in (["new"], "does not know"), (["job-1-00", "--require", "tokyo"], "ATTRIBUTE=VALUE"):
        with pytest.raises(JobrecError, match=message):
            CliRunner().invoke(app, ["recommend", *wrong, *arguments[3:]], catch_exceptions=False)
