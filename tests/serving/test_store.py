"""`jobrec load` on a real server, which psycopg reads as a site would."""

import subprocess
import sys
import threading
import uuid
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from jobrec.errors import JobrecError, UnavailableError
from jobrec.publishing.erasure import forget
from jobrec.publishing.undo import refresh, rollback
from jobrec.schemas import LISTS
from jobrec.serving import packing, store
from jobrec.serving.store import load
from tests.postgres import PASSWORD, free_port, postgres_url  # noqa: F401
from tests.publishing.nights import JOBS, USERS, ask, day, personal_lists, pointer, publish, ranked, write_board

LIST = "select job_id from jobrec.recommendations where user_id = %s order by rank"
LEVELS = ["read committed", "repeatable read"]


@pytest.fixture
def url(postgres_url, monkeypatch):  # noqa: F811
    """An empty database, whose owner is no superuser."""
    name = f"site_{uuid.uuid4().hex}"
    with psycopg.connect(postgres_url, autocommit=True) as admin:
        admin.execute(f"create role {name} login password '{PASSWORD}'")
        admin.execute(f"create database {name} owner {name}")
    url = f"postgresql://{name}:{PASSWORD}@{postgres_url.partition('@')[2].rpartition('/')[0]}/{name}"
    monkeypatch.setenv("JOBREC_STORE_URL", url)
    monkeypatch.setattr(store, "PAUSE_SECONDS", 0.02)
    return url


@pytest.fixture
def site(url):
    with psycopg.connect(url, autocommit=True) as connection:
        yield connection


@pytest.fixture
def reader(url, postgres_url):  # noqa: F811
    """Another role's session, of which the loader may see little."""
    with psycopg.connect(postgres_url, dbname=url.rpartition("/")[2], autocommit=True, prepare_threshold=0) as other:
        yield other


def night(root, number):
    return publish(root, day(number), lists=personal_lists(number))


def jobs_of(number, user=USERS[0]):
    return [(row["job_id"],) for row in personal_lists(number, [user])]


def assert_in_step(site, output):
    served = pointer(output)
    assert site.execute("select revision from jobrec.night").fetchall() == [(served["revision"],)]
    for table in LISTS:
        published = ask(output, f"from {table} where run_date = ?", served["run_date"])
        assert published
        # In binary, so that a score comes back bit for bit.
        assert Counter(site.execute(f"select * from jobrec.{table}", binary=True)) == Counter(published)
    assert site.execute("select count(distinct side) from jobrec_store.lists").fetchone() == (1,)


def test_the_store_holds_every_list_as_published(tmp_path, site, monkeypatch):
    monkeypatch.setattr(packing, "ROWS_AT_ONCE", 7)
    odd = 'o\'Neil \\ {a,"b"} 東京'
    reasons = [{"reason": "wish", "reason_attribute": "location", "reason_value": odd}, {}, {"reason_job_id": "NULL"}]
    rows = [row | reasons[row["rank"] % 3] for row in ranked([odd, *JOBS[:9]], user_id=odd)]
    output = publish(tmp_path, lists=personal_lists() + rows, users=[*USERS, odd])

    assert load(output).changed
    assert_in_step(site, output)
    loaded_at = site.execute("select loaded_at from jobrec.night").fetchone()
    assert not load(output).changed
    assert site.execute("select loaded_at from jobrec.night").fetchone() == loaded_at


def test_refresh_rollback_and_erasure_reach_the_store_and_leave_no_old_copy(tmp_path, site, reader):
    night(tmp_path, 0)
    output = night(tmp_path, 1)
    load(output)
    site.execute("create view own as select * from jobrec.recommendations")
    write_board(tmp_path / "board", closed=JOBS[:2])

    def in_files():
        reader.execute("checkpoint")
        paths = reader.execute("select pg_relation_filepath(relid) from pg_statio_user_tables").fetchall()
        return any(
            USERS[3].encode() in reader.execute("select pg_read_binary_file(%s)", path).fetchone()[0] for path in paths
        )

    for change in (refresh, lambda output: rollback(output, None), lambda output: forget(output, [USERS[3]])):
        assert in_files()
        change(output)
        assert load(output).changed
        assert_in_step(site, output)
    assert not in_files()
    assert site.execute("select count(distinct user_id), max(run_date) from own").fetchone() == (len(USERS) - 1, day(0))


@pytest.mark.parametrize("level", LEVELS)
def test_a_client_that_reads_throughout_sees_only_whole_lists(tmp_path, reader, level):
    outputs = []
    for number in range(2):
        (tmp_path / str(number)).mkdir()
        outputs.append(night(tmp_path / str(number), number))
    load(outputs[0])
    done, seen = threading.Event(), set()

    def read():
        while not done.is_set():
            reader.execute(f"begin isolation level {level}")
            reader.execute("select pg_sleep(0.005)")  # The snapshot is older than any lock on the lists.
            nights = [
                [jobs_of(number, user) for number in range(2)].index(reader.execute(LIST, [user]).fetchall())
                for user in USERS[:2]
            ]
            reader.execute("commit")
            assert level == "read committed" or nights[0] == nights[1]
            seen.update(nights)

    with ThreadPoolExecutor() as pool:
        reading = pool.submit(read)
        # A reader that fails would leave its transaction open, and every load would wait for it.
        reading.add_done_callback(lambda _: reader.close())
        try:
            for turn in range(1, 11):
                assert load(outputs[turn % 2]).changed
        finally:
            done.set()
        reading.result()
    assert seen == {0, 1}


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("first_query", ["select 1", "select count(*) from jobrec.recommendations"])
def test_an_open_transaction_neither_stops_a_load_nor_loses_its_lists(
    tmp_path, site, reader, monkeypatch, level, first_query
):
    monkeypatch.setattr(store, "PATIENCE_SECONDS", 0.05)
    load(night(tmp_path, 0))
    reader.execute(f"begin isolation level {level}")
    reader.execute(first_query)

    for number in (1, 2):
        load(output := night(tmp_path, number))
        assert_in_step(site, output)
    assert reader.execute(LIST, [USERS[0]]).fetchall() == jobs_of(0 if level == "repeatable read" else 2)

    reader.execute("commit")
    load(output)
    assert site.execute("select pg_relation_size('jobrec_store.lists_0')").fetchone() == (0,)


def test_of_loads_that_race_one_does_the_work(tmp_path, site):
    for number in range(2):
        output = night(tmp_path, number)
        with ThreadPoolExecutor(3) as pool:
            assert sorted(loaded.changed for loaded in pool.map(load, [output] * 3)) == [False, False, True]
        assert_in_step(site, output)


def during_load(monkeypatch, action):
    """Act once, when the first file is in the store and the second is not."""
    calls = []

    def packed(*arguments):
        calls.append(arguments)
        if len(calls) == 2:
            action()
        return packing.packed_lists(*arguments)

    monkeypatch.setattr(store, "packed_lists", packed)


def test_an_erasure_in_the_middle_of_a_load_is_followed(tmp_path, site, monkeypatch):
    output = night(tmp_path, 0)
    during_load(monkeypatch, lambda: forget(output, [USERS[0]]))
    load(output)
    assert_in_step(site, output)
    assert site.execute(LIST, [USERS[0]]).fetchall() == []


def test_a_lost_connection_leaves_the_old_night_and_a_retry_succeeds(tmp_path, site, monkeypatch):
    load(night(tmp_path, 0))
    output = night(tmp_path, 1)
    loader = "select pg_terminate_backend(pid, 5000) from pg_locks where locktype = 'advisory'"
    during_load(monkeypatch, lambda: site.execute(loader))

    with pytest.raises(UnavailableError, match="What it serves is whole"):
        load(output)
    assert site.execute(LIST, [USERS[0]]).fetchall() == jobs_of(0)
    load(output)
    assert_in_step(site, output)


@pytest.mark.parametrize(
    ("damage", "message"),
    [(lambda file: file.write_bytes(file.read_bytes()[::-1]), "checksum"), (lambda file: file.unlink(), "Restore")],
)
def test_a_damaged_file_leaves_the_old_night(tmp_path, site, damage, message):
    load(night(tmp_path, 0))
    output = night(tmp_path, 1)
    damage(output.revisions / pointer(output)["revision"] / "similar_jobs.parquet")

    with pytest.raises(JobrecError, match=message) as failure:
        load(output)
    assert "similar_jobs.parquet" in str(failure.value)
    assert site.execute(LIST, [USERS[0]]).fetchall() == jobs_of(0)


def test_missing_rights_are_named_and_not_retried(tmp_path, site):
    site.execute(f"revoke create on database {site.info.dbname} from current_user")
    with pytest.raises(JobrecError, match="permission denied for database") as failure:
        load(night(tmp_path, 0))
    assert failure.value.exit_code == 2


def test_no_message_quotes_the_url(tmp_path, url, monkeypatch):
    output = night(tmp_path, 0)
    down = f"postgresql://site:{PASSWORD}@127.0.0.1:{free_port()}/lists"
    for wrong in (url.replace(PASSWORD, f"{PASSWORD}-not"), url.replace(PASSWORD, f"{PASSWORD}%zz"), down):
        monkeypatch.setenv("JOBREC_STORE_URL", wrong)
        with pytest.raises(UnavailableError, match="JOBREC_STORE_URL") as failure:
            load(output)
        assert PASSWORD not in str(failure.value)

    command = subprocess.run([sys.executable, "-m", "jobrec", "load", "--output", output.root], capture_output=True)
    assert command.returncode == 75
    assert b"refused" in command.stderr
    assert PASSWORD.encode() not in command.stdout + command.stderr
    assert b"127.0.0.1" not in command.stderr

    monkeypatch.delenv("JOBREC_STORE_URL")
    with pytest.raises(JobrecError, match="Set JOBREC_STORE_URL"):
        load(output)
