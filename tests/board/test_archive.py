import shutil
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pytest

from jobrec.board import archive
from tests.board.boards import JOBS

BOTH = {
    "jobs.csv": "job_id,title,location\n1,Nurse,Nara\n2,Welder,Kobe\n",
    "job_attributes.csv": "job_id,attribute,value\n2,level,senior\n",
    "job_requirements.csv": "job_id,attribute,value\n2,licence,arc\n",
}
WITHOUT_2 = {
    "jobs.csv": "job_id,title,location\n1,Nurse,Nara\n",
    "job_attributes.csv": None,
    "job_requirements.csv": None,
}


def march(day):
    return date(2026, 3, day)


def test_a_deleted_job_is_closed_keeps_its_text_and_can_come_back(board):
    first = board.write(BOTH).extract(march(20))
    gone = board.write(WITHOUT_2).extract(march(21))
    assert (first.open_jobs, gone.open_jobs, gone.facts["jobs_from_archive"]) == ({"1", "2"}, {"1"}, 1)
    assert gone.rows("jobs", "job_id", "title") == first.rows("jobs", "job_id", "title")
    assert gone.tables | {"jobs": None} == first.tables | {"jobs": None}
    assert board.extract(march(20)).tables == first.tables, "a backfill finds it open"
    assert board.write(BOTH).extract(march(22)).open_jobs == {"1", "2"}


def test_the_newest_night_run_again_goes_by_the_table(board):
    board.write(BOTH).extract(march(20))
    assert board.write(WITHOUT_2).extract(march(20)).open_jobs == {"1"}
    assert board.write(BOTH).extract(march(20)).open_jobs == {"1", "2"}


def test_backfills_at_once_give_what_each_gives_alone(board, tmp_path):
    board.write(BOTH).extract(march(18))
    board.write(WITHOUT_2).extract(march(21))
    board.write({"jobs.csv": WITHOUT_2["jobs.csv"] + "3,Cook,Nara\n"})
    saved = shutil.copytree(board.output / "archive", tmp_path / "saved")
    days = [march(day) for day in (22, 17, 19, 18)]
    with ThreadPoolExecutor(len(days)) as pool:
        together = list(pool.map(board.extract, days))
    assert ["2" in night.open_jobs for night in together] == [False, True, False, True]
    for day, night in zip(days, together, strict=True):
        shutil.rmtree(board.output / "archive")
        shutil.copytree(saved, board.output / "archive")
        assert board.extract(day).tables == night.tables


def test_a_crash_while_the_archive_is_replaced_loses_nothing(board, monkeypatch):
    board.extract(march(20))
    board.write({"jobs.csv": JOBS.replace("2,Welder\n", "")})
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(archive.durable, "sync", lambda path: _die_in(board.output / "archive", path))
        board.extract(march(21))
    assert board.extract(march(21)).values("jobs", "title") == {"Nurse", "Welder"}
    assert sorted(path.name for path in (board.output / "archive").iterdir() if path.is_dir()) == ["2"]


def _die_in(folder, path):
    if folder in path.parents:
        raise KeyboardInterrupt
