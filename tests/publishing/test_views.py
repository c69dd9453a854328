import json
import shutil
import subprocess
import sys
import threading
from contextlib import contextmanager

import duckdb
import pytest

from jobrec.errors import JobrecError
from jobrec.layout import Output
from jobrec.publishing.repair import repair
from jobrec.publishing.status import status
from jobrec.publishing.views import ViewsBlockedError
from tests.publishing.nights import DAY, as_tuples, ask, day, lists_of, personal_lists, pointer, publish

ANALYST = """
import duckdb, sys
connection = duckdb.connect(sys.argv[1])
for line in sys.stdin:
    print(connection.execute(line).fetchall(), flush=True)
"""


@contextmanager
def analyst(output):
    """Another process, in another working directory, with the database open for writing."""
    command = [sys.executable, "-c", ANALYST, output.database]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, cwd="/") as process:

        def query(text):
            print(text, file=process.stdin, flush=True)
            return process.stdout.readline().strip()

        query("create table notes as select 'mine' as note")
        yield query


def test_an_analyst_with_the_database_open_sees_the_next_night(tmp_path):
    output = publish(tmp_path)
    with analyst(output) as query:
        query("prepare newest as select max(run_date)::text from recommendations")
        assert query("execute newest") == "[('2026-03-02',)]"

        publish(tmp_path, day(1))

        assert query("select max(run_date)::text, count(*) from recommendations") == "[('2026-03-03', 800)]"
        assert query("execute newest") == "[('2026-03-03',)]"


def test_a_reader_never_sees_a_night_missing_or_twice_while_it_is_replaced(tmp_path):
    output = publish(tmp_path)
    wholes = [as_tuples(personal_lists(seed)) for seed in range(2)]
    seen, done = [], threading.Event()

    def read():
        with duckdb.connect(output.database, read_only=True) as connection:
            while not done.is_set():
                try:
                    rows = connection.sql("select user_id, rank, job_id from recommendations order by all").fetchall()
                    seen.append(wholes.index(rows))
                except (duckdb.Error, ValueError) as error:
                    seen.append(error)

    reader = threading.Thread(target=read)
    reader.start()
    try:
        for turn in range(1, 9):
            publish(tmp_path, lists=personal_lists(turn % 2), shards=1 + turn % 3)
    finally:
        done.set()
        reader.join()
    assert set(seen) == {0, 1}


def test_the_views_work_with_years_of_nights(tmp_path):
    output = publish(tmp_path)
    current = pointer(output)
    current["nights"] |= {f"{day(-offset)}_{offset:012}": "other" for offset in range(1, 2000)}
    output.current.write_text(json.dumps(current))

    assert lists_of(output) == as_tuples(personal_lists())


@pytest.mark.parametrize("name", ["it's a [board] $1", "run_date=1999-01-01", "求人*"])
def test_a_path_stays_text(tmp_path, name):
    (tmp_path / name).mkdir()
    output = publish(tmp_path / name)

    assert lists_of(output) == as_tuples(personal_lists())
    assert ask(output, "from default_list limit 1") == [(DAY, 1, "job-00", 1.0)]


@pytest.mark.parametrize("mend", [lambda root: repair(Output(root / "out")), lambda root: publish(root, day(1))])
def test_a_moved_folder_is_mended_and_keeps_the_analysts_tables(tmp_path, mend):
    (tmp_path / "old").mkdir()
    with analyst(publish(tmp_path / "old")):
        pass
    output = Output((tmp_path / "old").rename(tmp_path / "new") / "out")
    assert "jobrec repair" in status(output, 1e9)["problems"][0]

    mend(tmp_path / "new")

    assert lists_of(output) == as_tuples(personal_lists())
    assert ask(output, "from notes") == [("mine",)]
    assert status(output, 1e9)["ok"]


def test_views_that_cannot_be_written_do_not_stop_the_night(tmp_path):
    (tmp_path / "old").mkdir()
    publish(tmp_path / "old")
    output = Output(shutil.copytree(tmp_path / "old", tmp_path / "new") / "out")

    with analyst(output):
        publish(tmp_path / "new", day(1))
        with pytest.raises(ViewsBlockedError, match="Close every connection"):
            repair(output)
    repair(output)

    assert ask(output, "select max(run_date) from runs") == [(day(1),)]


def test_the_database_has_the_storage_format_of_duckdb_1(tmp_path):
    header = publish(tmp_path).database.read_bytes()[8:20]

    assert (header[:4], int.from_bytes(header[4:], "little")) == (b"DUCK", 64)


@pytest.mark.parametrize("damage", [lambda file: file.unlink(), lambda file: file.write_text("{")])
def test_a_lost_pointer_loses_no_history(tmp_path, damage):
    publish(tmp_path, day(-1))
    publish(tmp_path, lists=personal_lists(seed=5))
    output = publish(tmp_path)
    before = pointer(output)
    damage(output.current)

    with pytest.raises(JobrecError, match="jobrec repair"):
        publish(tmp_path, day(1))
    repair(output)

    assert (pointer(output)["files"], pointer(output)["nights"]) == (before["files"], before["nights"])


def test_a_night_that_was_deleted_by_hand_is_dropped_by_repair(tmp_path):
    publish(tmp_path, day(-1))
    output = publish(tmp_path)
    shutil.rmtree(output.revisions / pointer(output)["revision"])

    assert repair(output).run_date == day(-1)
    assert ask(output, "select run_date from runs") == [(day(-1),)]
