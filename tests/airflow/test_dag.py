"""The DAG's shape and settings, held equal to jobrec's own."""

import pytest

from jobrec.errors import JobrecError
from jobrec.plan import STAGES
from jobrec.settings import load_settings


def test_tasks_are_the_stages_in_their_order(load_dag):
    module = load_dag()
    assert {task.task_id: task.upstream_task_ids for task in module.dag.tasks} == {
        **{name: set(stage.after) for name, stage in STAGES.items()},
        "load": {"publish"},
    }
    mapped_over = {
        task.task_id: [over.task_id for over in task.iter_mapped_dependencies()]
        for task in module.dag.tasks
        if task.is_mapped
    }
    assert mapped_over == {name: [stage.shards_from] for name, stage in STAGES.items() if stage.shards_from}


def test_every_task_has_retries_a_timeout_and_a_bound_across_runs(load_dag):
    for task in load_dag("[schedule]\ntask_hours = 2\nshards_at_once = 5\npool = 'heavy'").dag.tasks:
        assert (task.retries, task.execution_timeout.total_seconds(), task.pool) == (2, 7200, "heavy")
        assert task.max_active_tis_per_dag == (5 if task.is_mapped else 1)


@pytest.mark.parametrize(
    "text",
    [
        None,
        '\ufefftimezone = " asia/tokyo "\r\n[schedule]\r\nhour = 0\r\n',
        'timezone = "utc"\nschedule.hour = "05"',
        "[schedule]\nhour = 9\nmarker = '{date}'\nmarker_hours = 1\ntask_hours = 0.5\nshards_at_once = 9\npool = 'p'",
    ],
)
def test_settings_read_as_jobrec_reads_them(load_dag, tmp_path, text):
    module = load_dag(text)
    settings = load_settings(tmp_path)
    assert (None, settings.timezone, settings.schedule.model_dump()) == (module.PROBLEM, module.ZONE, module.SCHEDULE)


@pytest.mark.parametrize(
    "text",
    [
        "timezone = Asia/Tokyo",
        "timezone = 9",
        'timezone = "Tokio"',
        "schedule = 3",
        "schedule.hour = 24",
        'schedule.hour = "3am"',
        "schedule.task_hours = inf",
        "schedule.shards_at_once = 0",
        b"# \xff\xfe\x81",
    ],
)
def test_broken_settings_leave_a_dag_that_fails_and_says_why(load_dag, tmp_path, text):
    module = load_dag(text)
    assert "jobrec.toml" in module.dag.description
    with pytest.raises(module.AirflowFailException, match=r"jobrec\.toml"):
        module.jobrec(["stage"], {})
    with pytest.raises(JobrecError):
        load_settings(tmp_path)


def test_a_missing_variable_is_named(load_dag, monkeypatch):
    monkeypatch.delenv("JOBREC_BOARD")
    assert "set JOBREC_BOARD" in load_dag().dag.description


@pytest.mark.parametrize("marker", ["_SUCCESS", "{day}", "{date", "{}", "{date:%Y}"])
def test_a_marker_must_name_the_day(tmp_path, marker):
    (tmp_path / "jobrec.toml").write_text(f"schedule.marker = '{marker}'")
    with pytest.raises(JobrecError, match="name the day"):
        load_settings(tmp_path)
