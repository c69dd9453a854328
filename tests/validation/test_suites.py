import json
from datetime import datetime

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from jobrec.errors import JobrecError
from jobrec.resources import EXPECTATIONS
from jobrec.runner import run_stage
from jobrec.schemas import BOARD
from jobrec.validation import SuitesFailedError, run_suites
from tests.board.boards import Board

CUTOFF = datetime(2026, 3, 20)


def suite(*expectations):
    return json.dumps(
        {"expectations": [{"type": kind, "kwargs": arguments, **more} for kind, arguments, more in expectations]}
    )


@pytest.fixture
def run(tmp_path):
    file = tmp_path / "it's [a] table.parquet"
    pq.write_table(pa.table({"user_id": ["secret-a", "secret-b", "secret-a", None], "age": [1, 2, 30, 4]}), file)

    def run(kind, arguments, name="users.json", **more):
        (tmp_path / name).write_text(suite((kind, arguments, more)))
        return run_suites(tmp_path, {"users": file}, {"oldest": 9})

    return run


USER = {"column": "user_id"}
FAILURES = [
    ("expect_column_values_to_not_be_null", USER, {"unexpected_count": 1, "rows": [4]}),
    ("expect_column_values_to_be_unique", USER, {"unexpected_count": 2, "rows": [1, 3]}),
    ("expect_column_values_to_be_in_set", USER | {"value_set": ["secret-a"]}, {"rows": [2]}),
    ("expect_column_values_to_match_regex", USER | {"regex": "-b"}, {"rows": [1, 3]}),
    ("expect_column_values_to_not_match_regex", USER | {"regex": "-b"}, {"rows": [2]}),
    ("expect_column_values_to_match_like_pattern", USER | {"like_pattern": "%a"}, {"rows": [2]}),
    ("expect_column_distinct_values_to_be_in_set", USER | {"value_set": ["x"]}, {"observed": None}),
    ("expect_column_values_to_be_of_type", USER | {"type_": "BIGINT"}, {}),
    ("expect_column_values_to_be_between", {"column": "age", "max_value": {"$PARAMETER": "oldest"}}, {"rows": [3]}),
    ("expect_table_row_count_to_be_between", {"min_value": 5}, {"observed": 4}),
    ("unexpected_rows_expectation", {"unexpected_rows_query": "select * from {batch} where age > 1"}, {"observed": 3}),
]


@pytest.mark.parametrize(("kind", "arguments", "expected"), FAILURES, ids=[case[0] for case in FAILURES])
def test_a_failure_gives_counts_and_positions_but_no_id(run, capfd, caplog, kind, arguments, expected):
    with pytest.raises(SuitesFailedError, match=f"users.* fails {kind}") as failure:
        run(kind, arguments)
    [result] = failure.value.results
    assert {key: result[key] for key in expected} == expected
    assert "secret" not in f"{failure.value}{result}{capfd.readouterr()}{caplog.text}"


def test_a_warning_does_not_stop_the_night(run):
    [result] = run("expect_column_values_to_be_unique", USER, severity="warning")
    assert (result["success"], result["severity"]) == (False, "warning")


@pytest.mark.parametrize(
    ("kind", "arguments", "name", "message"),
    [
        ("expect_column_values_to_be_uniqe", USER, "users.json", "Did you mean expect_column_values_to_be_unique"),
        ("expect_column_values_to_be_unique", {"colum": "age"}, "users.json", "not a valid suite"),
        ("expect_column_values_to_be_unique", {"column": "name"}, "users.json", '"name" .* does not exist'),
        ("expect_column_values_to_be_unique", USER, "user.mine.json", "no table. Did you mean users"),
        ("expect_column_values_to_be_in_set", USER | {"value_set": [1]}, "users.json", "could not run"),
        ("expect_table_row_count_to_equal", {"value": {"$PARAMETER": "x"}}, "users.json", "not a valid suite"),
    ],
)
def test_a_broken_suite_is_never_passed_over(run, capfd, kind, arguments, name, message):
    with pytest.raises(JobrecError, match=message) as failure:
        run(kind, arguments, name, severity="warning")
    assert "secret" not in f"{failure.value}{capfd.readouterr()}"


def test_the_shipped_suites_catch_what_extract_must_never_write(tmp_path):
    rows = {
        "events": [{"user_id": "", "job_id": None, "event_type": "scroll", "occurred_at": CUTOFF}],
        "jobs": [{"job_id": "1", "closed_at": CUTOFF}, {"job_id": "1"}],
        "preferences": [{"user_id": "a", "attribute": "b", "value": "c", "valid_from": CUTOFF, "required": True}],
    }
    for table, schema in BOARD.items():
        pq.write_table(pa.Table.from_pylist(rows.get(table, []), schema), tmp_path / table)
    with pytest.raises(SuitesFailedError) as failure:
        run_suites(
            EXPECTATIONS,
            {table: tmp_path / table for table in BOARD},
            {"cutoff": CUTOFF, "window_start": datetime(2026, 1, 1)},
        )
    assert {result["column"] for result in failure.value.results if not result["success"]} == {
        *("user_id", "job_id", "event_type", "occurred_at", "closed_at", "valid_from")
    }
    assert {result["table"] for result in failure.value.results} == BOARD.keys()


def test_a_boards_own_suites_run_beside_the_shipped_ones(tmp_path):
    board = Board(tmp_path)
    night = board.extract().night
    assert run_stage(night, "validate")["warnings"] == 0
    own = suite(("expect_column_values_to_not_be_null", {"column": "company"}, {"description": "Jobs name a company."}))
    board.write({"expectations/jobs.json": own})
    with pytest.raises(
        JobrecError, match=r"jobs\.company fails .* in 2 rows \(first at 1, 2\)\. Jobs name a company\."
    ):
        run_stage(night, "validate")
