"""`format_1/` is an output folder of the first format, with its board. Later releases must open it as it is.

It has two nights, an erased user, a job that has left the board, an overruling and a refresh.
"""

import shutil
from datetime import date
from pathlib import Path

import pytest

from jobrec.layout import Output
from jobrec.publishing.erasure import forget
from jobrec.publishing.repair import repair
from jobrec.publishing.status import status
from jobrec.publishing.undo import rollback
from jobrec.runner import begin_night, run_stages
from jobrec.serving import Recommender
from tests.publishing.nights import ask, files_holding

COUNTS = (
    "select run_date::text, count(distinct user_id), count(distinct job_id) from recommendations group by 1 order by 1"
)


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(Path(__file__).with_name("format_1"), tmp_path / "copy")


def test_a_stored_folder_can_be_read_rolled_back_and_cleaned(folder):
    output = Output(folder / "output")

    repair(output)
    assert status(output, 1e9)["ok"]
    assert ask(output, COUNTS) == [("2026-03-01", 11, 10), ("2026-03-02", 11, 8)]

    assert len(Recommender(output.root).recommend(["job-1"]).job_ids) == 7

    rollback(output, None, folder / "board")
    forget(output, ["cookie-1"], folder / "board")
    assert ask(output, COUNTS) == [("2026-03-01", 10, 8), ("2026-03-02", 10, 9)]
    assert files_holding(output, "cookie-1", "user-01") == []


def test_a_new_night_joins_a_stored_folder_and_honours_its_ledger_and_archive(folder):
    night = begin_night(folder / "board", folder / "output", date(2026, 3, 3))
    run_stages(night)

    assert ask(night.output, COUNTS)[1:] == [("2026-03-02", 11, 9), ("2026-03-03", 11, 8)]
    assert ask(night.output, "select count(*) from runs") == [(3,)]
    assert ask(night.output, "select title from jobs where job_id = 'job-9' and run_date = '2026-03-03'") == [
        ("Job 9",)
    ]
    assert files_holding(night.output, "user-00") == []
