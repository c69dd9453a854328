import pyarrow.parquet as pq
from typer.testing import CliRunner

from jobrec.board.estimate import estimate
from jobrec.cli import app
from tests.board.boards import DAY, EVENTS, JOBS, views


def check(board, *arguments):
    return CliRunner().invoke(app, ["check", str(board.folder), *map(str, arguments)], env={"JOBREC_OUTPUT": None})


def test_check_tells_what_was_read_and_where_the_bad_rows_are(board, tmp_path):
    board.write(
        {"events.csv": (EVENTS + "secret,1,teleport,2026-03-15\n").replace("2026", "2020"), "jobs.csv": "job_id\n1\n"}
    )
    result = check(board, "--rejected", tmp_path / "rejected.parquet")
    assert result.exit_code == 0, result.exception
    for expected in (
        "start of 2020-03-13",
        "from 2020-03-10 08:00 to 2020-03-12 10:00",
        "1 apply, 2 view",
        "Columns without a value: events.session_id, jobs.closed_at",
        "sbert     no data",
        "covisits  has data",
        "Rough estimate",
    ):
        assert expected in result.output
    assert "secret" not in result.output
    assert not board.output.exists()
    assert pq.read_table(tmp_path / "rejected.parquet").num_rows == 0, "that row is dated after the checked day"


def test_check_goes_on_to_the_end_and_then_says_why_the_night_would_stop(board):
    result = check(board.write({"events.csv": EVENTS + views(9).replace("view", "scroll")}), "--date", DAY)
    assert "events: 9 unknown event_type, first at row 5 of events.csv" in result.output
    assert "'scroll' (9)" in result.output
    assert "The night would stop" in str(result.exception)


def test_check_reads_an_output_folder_without_changing_it(board):
    board.extract()
    before = {path: path.stat().st_mtime_ns for path in board.output.rglob("*")}
    result = check(board.write({"jobs.csv": JOBS.replace("2,Welder\n", "")}), "--date", DAY, "--output", board.output)
    assert "Jobs from the archive: 1" in result.output
    assert {path: path.stat().st_mtime_ns for path in board.output.rglob("*")} == before


def test_the_estimate_grows_with_every_size():
    sizes = dict.fromkeys(("events", "jobs", "open_jobs", "texts", "users"), 100_000)
    assert all(estimate(**sizes | {name: 10**7}).core_seconds > estimate(**sizes).core_seconds for name in sizes)
