"""Input beyond the limits, under caps on memory and processor time."""

import gzip
import subprocess
import sys

import pytest

from tests.board.boards import DAY, EVENTS, HEADER, views

CAPS = ["prlimit", f"--data={3 << 30}", "--cpu=120"]


@pytest.mark.parametrize("start", [HEADER, EVENTS + 'ann,"1'], ids=["one line", "an open quote"])
def test_five_gigabytes_in_one_field_are_refused(board, start):
    bomb = gzip.compress(start.encode()) + gzip.compress(b"x" * 10**7) * 500
    board.write({"events.csv": None, "events.csv.gz": bomb})
    command = [*CAPS, sys.executable, "-m", "jobrec", "check", board.folder, f"--date={DAY}"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 2
    assert "longer than the limit" in result.stderr


def test_one_users_events_beyond_the_limit_are_counted(board):
    rows = "".join(f"bot,1,view,{1_772_000_000 + second}\n" for second in range(150_000))
    board.write({"events.csv": EVENTS + rows})
    stage = ["stage", "extract", board.folder, f"--date={DAY}", f"--output={board.output}", "--run=x"]
    subprocess.run([*CAPS, sys.executable, "-m", "jobrec", *stage], check=True)
    [facts] = board.output.glob("work/*/extract/facts.json")
    assert '"events_over_user_limit": 50000' in facts.read_text()


def test_junk_from_before_the_history_window_does_not_stop_a_night(board):
    junk = views(50).replace("view", "retired").replace("2026", "2022")
    assert board.write({"events.csv": EVENTS + junk}).extract().facts["rows"]["events"] == 3
