from datetime import date

import pytest

from jobrec.runner import begin_night, run_stage

JOBS = """job_id,posted_at,closed_at
a,2026-01-01,
b,2026-01-01,
c,2026-01-01,2026-02-03
007,2026-01-01,
closed,2026-01-01,2026-01-20
late,2026-02-02,
"""
HISTORY = ["ann,a,view,2026-01-10 10:00", "ann,closed,view,2026-01-30 10:00", "bob,b,view,2026-01-31 23:59"]


@pytest.fixture
def night_before(tmp_path):
    """Extracts the night of 1 February 2026 on a tiny board, whose log goes on with the given rows."""

    def extract(rows, *overrides):
        board = tmp_path / "board"
        board.mkdir()
        (board / "jobs.csv").write_text(JOBS)
        (board / "events.csv").write_text("\n".join(["user_id,job_id,event_type,occurred_at", *HISTORY, *rows, ""]))
        night = begin_night(board, tmp_path / "output", date(2026, 2, 1), overrides)
        run_stage(night, "extract")
        return night

    return extract
