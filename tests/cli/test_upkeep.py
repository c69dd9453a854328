"""The operator's commands, on nights that run every stage."""

import json
import shutil
from datetime import timedelta

import pytest

from jobrec.cli.options import app
from jobrec.errors import JobrecError, UnavailableError
from jobrec.layout import Output
from jobrec.publishing.outcomes import RefusedError
from tests.publishing.nights import DAY, USERS, ask, day, files_holding, gated_night, lists_of, pointer, publish

QUICK = 'signals = ["covisits", "trend"]\n'


@pytest.fixture
def output(tmp_path):
    return Output(tmp_path / "out")


@pytest.fixture
def jobrec(output, capsys):
    """Runs a command, and returns its exit code and what it printed."""

    def run(*arguments):
        with pytest.raises(SystemExit) as end:
            app([*map(str, arguments), "--output", str(output.root)])
        return end.value.code, capsys.readouterr().out

    return run


@pytest.fixture
def board(tmp_path, small_board):
    folder = shutil.copytree(small_board, tmp_path / "real_board")
    (folder / "jobrec.toml").write_text(QUICK)
    return folder


def test_an_erased_user_stays_out_of_a_backfill(jobrec, board, output, small_board_date):
    with (board / "events.csv").open() as file:
        header = file.readline().strip().replace('"', "").split(",")
    job = (board / "jobs.csv").read_text().splitlines()[1].split(",")[0]
    rows = [
        {"user_id": user, "job_id": job, "event_type": kind, "occurred_at": "2026-02-20 10:00:00"}
        for user in ("erased-account", "erased-cookie", "other-account")
        for kind in ("view", "no such type")
    ]
    with (board / "events.csv").open("a") as file:
        file.writelines(",".join(row.get(name, "") for name in header) + "\n" for row in rows)
        file.write("erased-account,torn,a,b,c,d,e,f,g\n")
    (board / "identities.csv").write_text("anonymous_id,user_id\nerased-cookie,erased-account\n")
    jobrec("run", board, "--date", small_board_date)
    assert {"rejected.parquet", "identities.parquet"} <= {
        file.rpartition("/")[2] for file in files_holding(output, "erased-")
    }

    assert jobrec("forget", " erased-account ")[0] == 0
    assert files_holding(output, "erased-") == []
    jobrec("run", board, "--date", small_board_date - timedelta(days=5), "--set", "keep.work=true")

    assert files_holding(output, "erased-") == []
    assert ask(output, "select count(distinct run_date) from recommendations where user_id = 'other-account'") == [(2,)]


def test_a_tenth_of_the_jobs_is_refused_and_they_are_open_when_they_return(jobrec, board, output, small_board_date):
    jobrec("run", board, "--date", small_board_date - timedelta(days=1))
    before = pointer(output)
    whole = (board / "jobs.csv").read_text()
    (board / "jobs.csv").write_text("\n".join(whole.splitlines()[::10]))

    with pytest.raises(RefusedError, match="open jobs, against"):
        jobrec("run", board, "--date", small_board_date)
    code, printed = jobrec("status", "--json", "--max-age-hours", "1e9")
    assert (code, json.loads(printed)["last_night"]["state"], pointer(output)) == (1, "refused", before)

    (board / "jobs.csv").write_text(whole)
    jobrec("run", board, "--date", small_board_date)
    [(earlier,), (later,)] = ask(output, "select open_jobs from runs order by run_date")
    assert later > 0.9 * earlier
    assert jobrec("status", "--max-age-hours", "1e9")[0] == 0


def test_a_tiny_board_publishes_and_settings_replace_it_only_when_asked(jobrec, tmp_path, output):
    board = tmp_path / "tiny"
    board.mkdir()
    (board / "jobrec.toml").write_text(QUICK)
    (board / "jobs.csv").write_text("job_id\n" + "".join(f"j{job}\n" for job in range(10)))
    views = [(user, (user + step * step) % 10, step) for user in range(20) for step in range(3)]
    views += [(0, job, 2) for job in range(10)]
    (board / "events.csv").write_text(
        "user_id,job_id,event_type,occurred_at\n"
        + "".join(f"u{user},j{job},view,{day(step - 3)} 09:00:00\n" for user, job, step in views)
    )
    jobrec("run", board, "--date", DAY)
    assert len(lists_of(output)) == 19 * 7

    with pytest.raises(JobrecError, match="Add --replace"):
        jobrec("run", board, "--date", DAY, "--set", "top_k=2")
    assert len(list(output.outcomes.iterdir())) == 1
    jobrec("run", board, "--date", DAY, "--set", "top_k=2", "--replace")
    assert len(lists_of(output)) == 19 * 2


def test_the_publish_task_can_be_retried_after_its_work_is_pruned(jobrec, tmp_path, output):
    night = gated_night(tmp_path)
    task = ("stage", "publish", night.board, "--date", DAY, "--run", night.run)

    first = jobrec(*task), pointer(output)

    assert not night.work.exists()
    assert (jobrec(*task), pointer(output)) == first


def test_status_exits_with_1_when_nothing_fresh_is_served(jobrec, tmp_path):
    code, printed = jobrec("status")
    assert (code, "No night is published" in printed) == (1, True)

    publish(tmp_path)
    code, printed = jobrec("status")
    assert (code, "Serving 2026-03-02" in printed, "more than 36 hours old" in printed) == (1, True, True)


def test_the_commands_that_undo(jobrec, tmp_path, output):
    publish(tmp_path, day(-1))
    publish(tmp_path)

    assert jobrec("rollback", "--to", day(-1))[1].startswith("Serving 2026-03-01.")
    assert jobrec("refresh", tmp_path / "board")[1].startswith("Serving 2026-03-01.")
    assert jobrec("release")[1].startswith("Serving 2026-03-02.")
    assert jobrec("repair")[1].endswith("Serving 2026-03-02.\n")
    jobrec("overrule", "--date", day(1), "--new-normal")
    jobrec("overrule", "--date", day(2))
    jobrec("overrule", "--date", day(2), "--undo")
    assert json.loads(output.overrulings.read_text()) == {"2026-03-03": "new_normal"}


def test_forget_asks_to_be_run_again_while_a_night_is_running(jobrec, tmp_path):
    gated_night(tmp_path)

    with pytest.raises(UnavailableError, match="a night is running"):
        jobrec("forget", USERS[0])
