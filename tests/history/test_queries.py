"""Sessions, pairs and graphs, against plain Python on random logs."""

import random
from collections import Counter, defaultdict
from datetime import timedelta

import pytest

from jobrec.history.folds import planned_folds
from tests.planted import ago, build_night, event, ids, planted_board, table

BITS = {"view": 1, "favorite": 2, "apply": 4}


def random_board(seed):
    draw = random.Random(seed)
    kinds = [*BITS, "view", "dismiss"]
    events = [
        event(f"u{draw.randrange(5)}", f"j{draw.randrange(25):02}", ago(1, 10 * draw.randrange(50)), draw.choice(kinds))
        for _ in range(150)
    ]
    jobs = [{"job_id": f"j{n:02}", "location": f"town {n % 4}", "company": f"firm {n % 3}"} for n in range(27)]
    periods = [{}, {"valid_to": ago(5)}, {"valid_from": ago(5), "valid_to": ago(-5)}, {"valid_from": ago(-1)}]
    wishes = [
        {"user_id": f"u{n % 6}", "attribute": "location", "value": f"town {draw.randrange(5)}"} | periods[n % 4]
        for n in range(12)
    ]
    return {"events": events, "jobs": jobs, "preferences": wishes}


def plain_pairs(events):
    sessions, last_seen, session_of = defaultdict(list), {}, {}
    for each in sorted(events, key=lambda each: (each["occurred_at"], each["job_id"])):
        user, at = each["user_id"], each["occurred_at"]
        if user not in last_seen or at - last_seen[user] >= timedelta(minutes=30):
            session_of[user] = user, at
        last_seen[user] = at
        if each["event_type"] != "dismiss" and each["job_id"] not in sessions[session_of[user]]:
            sessions[session_of[user]].append(each["job_id"])
    return Counter(
        tuple(sorted((job, other)))
        for jobs in sessions.values()
        for place, job in enumerate(jobs)
        for other in jobs[place + 1 : place + 6]
    )


@pytest.mark.parametrize("seed", range(3))
def test_pairs_combinations_and_triples_match_plain_python(tmp_path, seed):
    tables = random_board(seed)
    night = build_night(tmp_path, tables, until="preference_graph")
    users, jobs, tags = ids(night, "user"), ids(night, "job"), table(night, "index", "tags")

    pairs = table(night, "session_pairs", "session_pairs")
    assert {(jobs[row["job_no"]], jobs[row["other_no"]]): row["sessions"] for row in pairs} == plain_pairs(
        tables["events"]
    )

    combinations = defaultdict(int)
    for each in tables["events"]:
        if each["event_type"] in BITS:
            combinations[each["user_id"], each["job_id"]] |= BITS[each["event_type"]]
    rows = table(night, "preference_graph", "behaviour_combinations")
    assert {(users[row["user_no"]], jobs[row["job_no"]]): row["behaviours"] for row in rows} == combinations

    triples = {(wish["user_id"], wish["value"]) for wish in tables["preferences"][::2]}
    triples |= {(job["job_id"], job[column]) for job in tables["jobs"] for column in ("location", "company")}
    rows = table(night, "preference_graph", "preference_graph")
    heads = [(jobs if row["head_is_job"] else users)[row["head_no"]] for row in rows]
    assert sorted(zip(heads, [tags[row["tag_no"]]["value"] for row in rows], strict=True)) == sorted(triples)
    assert len({row["relation_no"] for row in rows}) == 3


def test_a_visitor_who_signs_in_has_one_session_but_a_counter_joins_nobody(tmp_path):
    events = [event("cookie", "j0", ago(1), session="s"), event("account", "j1", ago(1, 5), session="s")]
    events += [event(f"u{number}", f"j{number}", ago(1), session="1") for number in range(2, 6)]
    jobs = [{"job_id": f"j{number}"} for number in range(6)]
    night = build_night(tmp_path, {"events": events, "jobs": jobs}, until="session_pairs")
    assert table(night, "session_pairs", "session_pairs") == [{"job_no": 0, "other_no": 1, "sessions": 1}]


def test_a_crawler_teaches_nothing(tmp_path):
    jobs = [{"job_id": f"j{number:05}"} for number in range(50_000)]
    events = [event("crawler", job["job_id"], ago(9, number / 10), session="s") for number, job in enumerate(jobs)]
    events += [event("reader", job["job_id"], ago(1, number)) for number, job in enumerate(jobs[:500])]
    night = build_night(tmp_path, {"events": events, "jobs": jobs}, until="preference_graph")
    assert night.facts("preference_graph")["touches"] == 500
    assert night.facts("session_pairs")["pairs"] == 5 * 500 - 15


@pytest.mark.parametrize(("visits", "kind", "steps"), [(6, "weeks", [1, 2, 3, 4]), (1, "depth", [1])])
def test_the_rehearsal_hides_weeks_where_users_return_and_last_jobs_where_they_do_not(tmp_path, visits, kind, steps):
    folds = planned_folds(build_night(tmp_path, planted_board(visits=visits), until="index"))
    assert [getattr(fold, kind) for fold in folds] == steps
