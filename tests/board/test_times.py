from datetime import datetime

import pytest

from jobrec.errors import JobrecError
from tests.board.boards import HEADER

# All of these are 14:05 on 14 March 2026 in Tokyo.
SAME_INSTANT = [
    "2026-03-14T05:05:00Z",
    "2026-03-14 14:05",
    " 2026-03-14t14:05:00.000000000 ",
    "2026-03-14T10:35:00+05:30",
    "2026-03-14 01:05:00-04",
    "2026-03-14 14:05:00 +0900",
    "2026-03-14 14:05:00 +0900 JST",
    "2026-03-14 05:05:00.000000 UTC",
    "2026-03-13 22:05:00 PDT",
    "2026-03-14T14:05:00,000+09:00[Asia/Tokyo]",
    "2026/3/14 14:05",
    "2026.03.14 2:05:00 PM",
    "２０２６／０３／１４　１４：０５",
    "2026年3月14日(土) 14時05分",
    "2026. 3. 14. 오후 2:05:00",
    "20260314140500",
    "20260314T050500Z",
    "14 Mar 2026 14:05",
    "14-MAR-26 14:05",
    "March 14th, 2026 at 2:05 p.m.",
    "Sat, 14 Mar 2026 05:05:00 GMT",
    "Sat Mar 14 2026 14:05:00 GMT+0900 (Japan Standard Time)",
    "14/03/2026 14:05",
    "3/14/2026 2:05:00 PM",
    "14.03.2026, 14:05:00",
    "1773464700",
    "1773464700.0",
    "1773464700000",
    "1773464700000000",
    "1773464700000000000",
    "46095.586806",
]
UNREADABLE = ["14/03/26", "26-03-14", "2026-02-30", "2026-03-14 25:00", "2026-03-14 14:05 BST", "14:05", "soon", "1"]
UNREADABLE += ["2026-03-14 13:05 AM", "9" * 30, "1.77346E+12", "1.5e17"]
NO_DATE = ["", " ", "NULL", "\\N", "NaT", "N/A", "0", "0000-00-00", "0000-00-00 00:00:00", "1970-01-01", "0001-01-01"]


def closings(board, texts, *overrides):
    board.write({"jobs.csv": "job_id,closed_at\n" + "".join(f'1,"{text}"\n' for text in texts)})
    rows = board.parse("jobs", "timezone=Asia/Tokyo", *overrides)
    found = [row["reason"] or next(filter(None, (row["ends"] or {}).values()), None) for row in rows]
    return dict(zip(texts, found, strict=True))


def test_every_spelling_of_an_instant(board):
    assert closings(board, SAME_INSTANT) == dict.fromkeys(SAME_INSTANT, datetime(2026, 3, 14, 5, 5))


def test_a_day_starts_at_local_midnight(board):
    texts = ["2026-03-14", "20260314", "46095", "Mar 14, 2026", "2026-03-14 12:00 AM"]
    assert closings(board, texts) == dict.fromkeys(texts, datetime(2026, 3, 13, 15))


def test_nothing_is_guessed(board):
    assert closings(board, UNREADABLE) == dict.fromkeys(UNREADABLE, "unreadable closed_at")


def test_stand_ins_for_no_date_leave_a_job_open(board):
    assert closings(board, NO_DATE) == dict.fromkeys(NO_DATE)


def test_a_format_settles_the_order_of_other_spellings_too(board):
    found = closings(board, ["03/04/2026 09:00", "03/04/2026", "04/25/2026"], "input.date_format=%d/%m/%Y %H:%M")
    assert list(found.values()) == [datetime(2026, 4, 3), datetime(2026, 4, 2, 15), "unreadable closed_at"]


def test_times_that_the_clocks_skip_or_repeat_are_read(board):
    found = closings(board, ["2026-03-08 02:30", "2025-11-02 01:30"], "input.timezone=America/Los_Angeles")
    assert list(found.values()) == [datetime(2026, 3, 8, 10, 30), datetime(2025, 11, 2, 9, 30)]


def test_ambiguous_dates_ask_for_the_format_whatever_comes_later(board):
    board.write({"events.csv": HEADER + "ann,1,view,03/02/2026\nbob,1,view,25/03/2026\n"})
    with pytest.raises(JobrecError, match=r"day or the month first\. Set date_format under \[input\.events\]"):
        board.extract()


def test_one_clear_date_settles_all_files_and_two_orders_stop_the_night(board):
    board.write({"events.csv": HEADER + "ann,1,view,02/03/2026\n", "events/b.csv": HEADER + "ann,1,view,02/13/2026\n"})
    assert board.extract().values("events", "occurred_at") == {datetime(2026, 2, 3), datetime(2026, 2, 13)}
    with pytest.raises(JobrecError, match="1 dates have the day first and 1 the month"):
        board.write({"events/c.csv": HEADER + "ann,1,view,13/02/2026\n"}).extract()
