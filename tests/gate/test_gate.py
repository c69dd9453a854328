import json
from datetime import datetime

import pytest

from jobrec.publishing.outcomes import RefusedError
from jobrec.publishing.overrulings import overrule
from jobrec.publishing.status import status
from jobrec.runner import run_stage
from tests.publishing.nights import (
    DAY,
    JOBS,
    SEEN,
    USERS,
    ask,
    day,
    log_of,
    personal_lists,
    pointer,
    publish,
    ranked,
    scored_night,
    write_stage,
)


def through_gate(root, run_date=DAY, **details):
    night = scored_night(root, run_date, **details)
    run_stage(night, "gate")
    run_stage(night, "publish")
    return night.output


def lists_with(**change):
    lists = personal_lists()
    lists[1] |= change
    return lists


@pytest.mark.parametrize(
    ("change", "finding"),
    [
        ({"job_id": "unknown"}, "only jobs that are open"),
        ({"job_id": personal_lists()[0]["job_id"]}, "holds a job once"),
        ({"job_id": SEEN}, "already touched"),
        ({"rank": 1}, "Ranks run from 1"),
        ({"rank": 11}, "Ranks run from 1"),
        ({"score": float("nan")}, "finite"),
        ({"score": None}, "finite"),
    ],
)
def test_faulty_lists_are_refused_even_when_overruled(tmp_path, change, finding):
    night = scored_night(tmp_path, lists=lists_with(**change))
    overrule(night.output, DAY, "new_normal")

    with pytest.raises(RefusedError, match=f"recommendations: .*{finding}") as refusal:
        run_stage(night, "gate")
    assert "user-" not in str(refusal.value)


def test_a_closed_job_is_refused_in_every_kind_of_list(tmp_path):
    jobs = [{"job_id": job, "closed_at": datetime(2026, 3, 1) if job == JOBS[2] else None} for job in JOBS]

    with pytest.raises(RefusedError) as refusal:
        through_gate(tmp_path, jobs=jobs)

    for table in ("recommendations", "similar_jobs", "default_list", "default_list_by_attribute"):
        assert f"- {table}: lists.closed_jobs" in str(refusal.value)


def test_a_user_in_two_shards_is_refused(tmp_path):
    night = scored_night(tmp_path)
    write_stage(night, "score", 1, recommendations=personal_lists())

    with pytest.raises(RefusedError, match="one shard only"):
        run_stage(night, "gate")


def test_the_boards_own_suite_can_refuse_a_night(tmp_path):
    night = scored_night(tmp_path)
    (night.board / "expectations" / "lists").mkdir(parents=True)
    suite = {"expectations": [{"type": "expect_table_row_count_to_be_between", "kwargs": {"min_value": 50}}]}
    (night.board / "expectations" / "lists" / "default_list.json").write_text(json.dumps(suite))

    with pytest.raises(RefusedError, match="default_list fails expect_table_row_count"):
        run_stage(night, "gate")


def test_users_without_a_list_need_a_reason(tmp_path):
    lists = personal_lists(users=USERS[:10])
    with pytest.raises(RefusedError, match="30 of the 40 users"):
        through_gate(tmp_path, lists=lists)

    output = through_gate(
        tmp_path,
        lists=lists,
        preferences=[{"user_id": user, "required": True} for user in USERS[10:25]],
        old_touches=[{"user_id": user, "job_id": job} for user in USERS[25:] for job in JOBS],
    )
    assert ask(output, "select listed_users, users_with_list from runs") == [(40, 10)]


def test_everyone_getting_the_same_list_is_noticed_though_seen_jobs_differ(tmp_path):
    seen = {user: JOBS[at % 7 : at % 7 + 1 + at % 3] for at, user in enumerate(USERS)}
    details = {
        "old_touches": [{"user_id": user, "job_id": job} for user in USERS for job in seen[user]],
        "lists": [
            row | {"score": -JOBS.index(row["job_id"])}
            for user in USERS
            for row in ranked([job for job in JOBS if job not in seen[user]][:10], user_id=user)
        ],
    }

    with pytest.raises(RefusedError, match="Everyone would get the same list: 40 of 40"):
        through_gate(tmp_path, **details)
    assert pointer(through_gate(tmp_path, overrides=['signals=["trend"]'], **details))["run_date"] == str(DAY)


def test_a_stale_log_is_refused_by_the_boards_calendar_and_nothing_served_changes(tmp_path):
    output = publish(tmp_path, day(-1))
    before = output.current.read_bytes()
    # At 12:00 UTC on 28 February, it is 1 March in Kiritimati.
    events = log_of(DAY, [30] * 20 + [0])

    with pytest.raises(RefusedError, match="The log is stale"):
        through_gate(tmp_path, events=events)

    assert output.current.read_bytes() == before
    assert "stale" in status(output, 1e9)["last_night"]["message"]
    assert status(output, 1e9)["problems"] == [f"The night of {DAY} was refused in gate."]
    through_gate(tmp_path, events=events, overrides=["timezone=Pacific/Kiritimati"])
    assert status(output, 1e9)["ok"]


@pytest.mark.parametrize(
    ("tonight", "finding"),
    [
        ({"index": {"open_jobs": 6}}, "6 open jobs, against 61"),
        ({"index": {"users": 4}}, "4 users, against 40"),
        ({"rehearse": {"ndcg": 0.05, "ndcg_error": 0.01}}, "nDCG is 0.0500, against 0.2000"),
        ({"events": log_of(DAY, [60])}, "apply has vanished"),
    ],
)
def test_a_night_that_would_be_served_is_compared_with_the_last(tmp_path, tonight, finding):
    events = log_of(day(-1), [60]) + log_of(day(-1), [60], "apply")
    through_gate(tmp_path, day(-1), rehearse={"ndcg": 0.2, "ndcg_error": 0.01}, events=events)

    with pytest.raises(RefusedError, match=finding):
        through_gate(tmp_path, **{"events": events, **tonight})


def test_a_backfill_and_a_noisy_rehearsal_are_not_held_against_the_last_night(tmp_path):
    publish(tmp_path, rehearse={"ndcg": 0.2, "ndcg_error": 0.06})

    through_gate(tmp_path, day(-30), index={"open_jobs": 6, "users": 4})
    output = through_gate(tmp_path, day(1), rehearse={"ndcg": 0.05, "ndcg_error": 0.03})

    assert ask(output, "select count(*) from runs") == [(3,)]


def test_overruling_once_lets_one_date_through_and_a_new_normal_lasts(tmp_path):
    output = publish(tmp_path, day(-1))
    night = scored_night(tmp_path, index={"open_jobs": 6})
    with pytest.raises(RefusedError, match=f"jobrec overrule --date {DAY}"):
        run_stage(night, "gate")

    overrule(output, DAY, "once")
    run_stage(night, "gate")
    run_stage(night, "publish")
    with pytest.raises(RefusedError, match=f"against 61 on {day(-1)}"):
        through_gate(tmp_path, day(1), index={"open_jobs": 6})

    overrule(output, day(1), "new_normal")
    through_gate(tmp_path, day(1), index={"open_jobs": 6})
    through_gate(tmp_path, day(2), index={"open_jobs": 6})
    assert ask(output, "select overruled, overruled_findings from runs where run_date >= ? order by run_date", DAY) == [
        ("once", [f"There are 6 open jobs, against 61 on {day(-1)}."]),
        ("new_normal", []),
        (None, []),
    ]


def test_closed_jobs_that_all_reopen_are_refused(tmp_path):
    publish(tmp_path, day(-1), index={"jobs": 500})
    with pytest.raises(RefusedError, match=r"439 jobs that were closed .* Check closed_at"):
        through_gate(tmp_path, index={"jobs": 500, "open_jobs": 500})


def test_a_new_normal_also_covers_a_finding_on_the_lists(tmp_path):
    same = [row for user in USERS for row in ranked(JOBS[:10], user_id=user)]
    night = scored_night(tmp_path, day(-1), lists=same)
    with pytest.raises(RefusedError, match="same list"):
        run_stage(night, "gate")
    overrule(night.output, day(-1), "new_normal")
    through_gate(tmp_path, day(-1), lists=same)

    assert pointer(through_gate(tmp_path, lists=same))["run_date"] == str(DAY)
