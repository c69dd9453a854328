import hashlib
import json
import shutil
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest
from pyarrow import parquet

from jobrec.errors import JobrecError
from jobrec.runner import run_stage
from tests.publishing.nights import (
    DAY,
    as_tuples,
    ask,
    day,
    gated_night,
    lists_of,
    personal_lists,
    pointer,
    publish,
    write_stage,
)


def test_the_pointer_names_the_files_with_their_rows_and_checksums(tmp_path):
    output = publish(tmp_path)

    current = pointer(output)
    assert (current["run_date"], current["format_version"], current["held"]) == ("2026-03-02", 1, False)
    assert sum(file["rows"] for file in current["files"] if file["table"] == "recommendations") == 400
    for file in current["files"]:
        path = output.root / file["path"]
        assert hashlib.sha256(path.read_bytes()).hexdigest() == file["sha256"]
        assert parquet.read_metadata(path).num_rows == file["rows"]
    assert lists_of(output) == as_tuples(personal_lists())


def test_lists_are_linked_not_rewritten(tmp_path):
    night = gated_night(tmp_path)
    scored = (night.folder("score", 0) / "recommendations.parquet").stat().st_ino

    run_stage(night, "publish")

    assert (night.output.root / pointer(night.output)["files"][0]["path"]).stat().st_ino == scored
    assert not night.work.exists()


def test_runs_holds_the_facts_of_every_stage(tmp_path):
    output = publish(tmp_path, overrides=["top_k=7"], rehearse={"ndcg": 0.25, "weights": {"trend": 1}})

    query = """select run_date, listed_users, ndcg, auc_head, rehearsal, stage_seconds->>'score', settings->>'top_k',
        facts->>'$.rehearse.weights.trend', versions->>'duckdb' is not null from runs"""
    assert ask(output, query) == [(DAY, 40, 0.25, None, "weeks", "2.0", "7", "1", True)]


def test_a_rerun_replaces_its_date_and_a_backfill_only_adds_history(tmp_path):
    publish(tmp_path)
    publish(tmp_path, lists=personal_lists(seed=1))
    output = publish(tmp_path, day(-3), lists=personal_lists(seed=2))

    assert pointer(output)["run_date"] == str(DAY)
    assert lists_of(output) == as_tuples(personal_lists(seed=1))
    assert lists_of(output, day(-3)) == as_tuples(personal_lists(seed=2))
    assert ask(output, "select count(*) from runs") == [(2,)]


def test_a_leftover_shard_is_not_read(tmp_path):
    night = gated_night(tmp_path)
    write_stage(night, "score", 2, recommendations=personal_lists(seed=9))

    run_stage(night, "publish")

    assert lists_of(night.output) == as_tuples(personal_lists())


def test_a_missing_shard_publishes_nothing(tmp_path):
    night = gated_night(tmp_path)
    shutil.rmtree(night.folder("score", 1))

    with pytest.raises(JobrecError, match="score has no result"):
        run_stage(night, "publish")
    assert not night.output.current.exists()


def test_ten_runs_publish_at_once(tmp_path):
    offsets = [0, 0, 0, -1, -2, -3, -4, -5, -6, -7]
    nights = [gated_night(tmp_path, day(offset), lists=personal_lists(seed)) for seed, offset in enumerate(offsets)]

    with ThreadPoolExecutor(10) as pool:
        list(pool.map(lambda night: run_stage(night, "publish"), nights))

    output = nights[0].output
    assert pointer(output)["run_date"] == str(DAY)
    assert lists_of(output) in [as_tuples(personal_lists(seed)) for seed in range(3)]
    for seed in range(3, 10):
        assert lists_of(output, day(offsets[seed])) == as_tuples(personal_lists(seed))


def test_a_second_try_of_publish_changes_nothing(tmp_path):
    night = gated_night(tmp_path, overrides=["keep.work=true"])
    run_stage(night, "publish")
    before = night.output.current.read_bytes()

    run_stage(night, "publish")

    assert night.output.current.read_bytes() == before


@pytest.mark.parametrize("exists", [False, True])
def test_the_folder_is_closed_to_others(tmp_path, exists):
    if exists:
        (tmp_path / "out").mkdir()
        (tmp_path / "out").chmod(0o775)

    mode = stat.S_IMODE(publish(tmp_path).root.stat().st_mode)

    assert mode == (0o770 if exists else 0o750)


def test_a_newer_format_is_refused_before_any_work(tmp_path):
    output = publish(tmp_path)
    output.current.write_text(json.dumps({**pointer(output), "format_version": 2}))

    with pytest.raises(JobrecError, match="Upgrade jobrec"):
        gated_night(tmp_path, day(1))
