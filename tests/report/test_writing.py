import logging
import os
import subprocess
import sys
from collections import Counter

import pytest

from jobrec.errors import JobrecError
from jobrec.publishing.outcomes import RefusedError
from jobrec.publishing.overrulings import overrule
from jobrec.publishing.status import status
from jobrec.publishing.undo import rollback
from jobrec.report import measures, page
from jobrec.runner import begin_night, run_stage, run_stages
from tests.publishing.nights import DAY, USERS, day, gated_night, personal_lists, publish, write_board
from tests.report.pages import full_night, words_of


@pytest.fixture(autouse=True)
def told(caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("jobrec"), "propagate", True)
    caplog.set_level(logging.INFO, "jobrec")
    return caplog


def test_a_published_night_tells_its_figures_and_no_user(tmp_path, told):
    night = full_night(tmp_path)
    run_stage(night, "gate")
    run_stage(night, "publish")
    file = night.output.report(DAY)

    places = Counter(row["job_id"] for row in personal_lists())
    for expected in (
        "Published, with warnings These lists are now served.",
        "Users with a list 40",
        "events 123,456,789 1,234 120,000,000",
        "events: unknown event_type 1,234",
        "80 on the last day",
        "1 of 2 checks passed. Result Check Warning jobs.title Titles are short. Rows that fail: 7.",
        "JME loss from 1.600 to 1.100",
        "Base model 0.700 With the head 0.800",
        "The blend 0.412 JME alone 0.365 TF-IDF baseline (words) 0.295 Trending baseline (trend) 0.089",
        "standard error is 0.021",
        "JME 75.0% Trend 25.0%",
        f"40 lists show {len(places)} of the 61 open jobs",
        f"10% of open jobs {sum(count for _, count in places.most_common(7)) / 400:.1%}",
        "score 2.0 s",
    ):
        assert expected in words_of(file)
    assert not any(text in file.read_text(encoding="utf-8") for text in (*USERS, "raw row"))
    assert told.messages[-1] == f"Report: {file}"


def test_a_refused_rerun_gets_a_page_of_its_own_until_it_is_overruled(tmp_path, told):
    output = publish(tmp_path)
    night, stopped = full_night(tmp_path, daily=[80] * 20 + [0]), output.report(DAY, stopped=True)

    with pytest.raises(RefusedError):
        run_stage(night, "gate")
    assert told.messages[-1] == f"Report: {stopped}"
    for expected in ("Refused by the gate", "The log is stale", "jobrec overrule", "0 on the last day", "40 lists"):
        assert expected in words_of(stopped)
    assert "Published These lists are now served" in words_of(output.report(DAY))

    overrule(output, DAY, "once")
    run_stage(night, "gate")
    run_stage(night, "publish")
    assert not stopped.exists()
    assert "with the gate overruled" in words_of(output.report(DAY))
    assert "The log is stale" in words_of(output.report(DAY))


def test_a_failed_validation_shows_every_check(tmp_path):
    night = full_night(tmp_path, preferences=[{"user_id": USERS[0]}])
    with pytest.raises(JobrecError):
        run_stage(night, "validate")

    words = words_of(night.output.report(DAY, stopped=True))
    assert "Failed in validate" in words
    assert "Failed preferences.attribute" in words
    assert "Passed events.user_id" in words
    assert USERS[0] not in words


def test_a_failed_extract_gets_a_page(tmp_path, told):
    board = write_board(tmp_path / "board")
    (board / "events.csv").write_text(f"{USERS[0]},job-01,view,2026-02-20 12:00\n")
    night = begin_night(board, tmp_path / "out", DAY)
    with pytest.raises(JobrecError):
        run_stages(night)

    words = words_of(night.output.report(DAY, stopped=True))
    assert "Failed in extract Cannot read events from events.csv" in words
    assert "Validation The night stopped before this was known" in words
    assert USERS[0] not in words
    assert "could not be made" not in told.text


def test_lists_that_cannot_be_read_still_leave_a_verdict(tmp_path):
    night = gated_night(tmp_path)
    (night.folder("score", 0) / "recommendations.parquet").write_text(USERS[0])
    with pytest.raises(ValueError, match="Parquet"):
        run_stage(night, "publish")

    words = words_of(night.output.report(DAY, stopped=True))
    assert "Failed in publish ArrowInvalid: see the log." in words
    assert "The lists could not be measured" in words


def test_the_verdict_says_when_the_lists_are_not_served(tmp_path):
    publish(tmp_path)
    output = publish(tmp_path, day(-1))
    assert f"The later night of {DAY} is served" in words_of(output.report(day(-1)))

    rollback(output, None)
    publish(tmp_path, day(1))
    assert f"not served: a rollback holds {day(-1)}" in words_of(output.report(day(1)))


def test_a_fault_in_the_report_neither_stops_a_night_nor_hides_its_error(tmp_path, monkeypatch, told):
    output = publish(tmp_path)
    monkeypatch.setattr(page, "render", lambda *_, **__: int(USERS[0]))

    publish(tmp_path)
    assert status(output, 1e9)["ok"]
    assert not output.report(DAY).exists(), "the page of the replaced night stayed"
    assert "The report could not be made: ValueError" in told.text
    assert USERS[0] not in told.text

    with pytest.raises(JobrecError, match="gate has no result"):
        run_stage(full_night(tmp_path, day(1)), "publish")


def test_reports_go_with_their_nights(tmp_path):
    for offset in (-5, -1):
        output = publish(tmp_path, day(offset))
    old, recent, notes = output.report(day(-4), stopped=True), output.report(day(-3), stopped=True), "notes.html"
    for file in (old, recent, output.reports / notes):
        file.touch()
    for file in (old, output.report(day(-1)), output.reports / notes):
        os.utime(file, (0, 0))

    publish(tmp_path, overrides=["keep.published_days=2"])

    assert set(output.reports.iterdir()) == {recent, output.report(day(-1)), output.report(DAY), output.reports / notes}


def test_a_large_night_is_sampled_and_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr(measures, "MOST_LISTS", 20)

    assert "a sample of 20 lists" in words_of(publish(tmp_path, shards=4).report(DAY))


def test_a_task_that_draws_nothing_imports_no_plotting():
    script = "import sys, jobrec.stages.publish; sys.exit('matplotlib' in sys.modules or 'jinja2' in sys.modules)"

    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
