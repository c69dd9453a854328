"""The lists of whole nights."""

import time
from collections import Counter

import pytest

from tests.planted import QUICK, ago, build_night, event, lists, planted_board, share_in_taste, table, taste_of, without

REPOSTS = [f"job-0-repost{number}" for number in range(10)]


@pytest.fixture
def all_signals(tiny_encoder):
    return {"encoder": tiny_encoder, "sbert.pairs": 96, "jme.max_epochs": 8}


@pytest.fixture
def host_in_tokyo():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "Asia/Tokyo")
        time.tzset()
        yield
    time.tzset()


@pytest.fixture(scope="module")
def cases():
    """One board on which each user or job stands for a case."""
    tables = planted_board()
    jobs, events, wishes = tables["jobs"], tables["events"], tables["preferences"]
    jobs += [{"job_id": job, "title": "nurse", "company": "Ward", "industry": "trade 0"} for job in REPOSTS]
    jobs += [{"job_id": f"job-1-nameless{number}", "title": "driver", "industry": "trade 1"} for number in range(3)]
    jobs += [{"job_id": "job-2-fresh", "title": "chef", "industry": "trade 2", "posted_at": ago(0, -60)}]
    jobs += [{"job_id": "job-3-closed", "title": "analyst", "industry": "trade 3", "closed_at": ago(2)}]
    jobs += [{"job_id": "job-1-licensed", "title": "driver", "industry": "trade 1"}]
    events += [event("user-2-once", "job-2-04", ago(1)), event("user-0-applied", REPOSTS[3], ago(1), "apply")]
    events += [event("user-3-0", "job-3-closed", ago(3)), event("user-3-late", "job-3-closed", ago(3))]
    events += [event("user-1-old", "job-1-00", ago(400), "apply"), event("user-1-old", "job-1-02", ago(2))]
    events += [event("user-1-old", "job-1-00", ago(3)), event("user-2-picky", "job-2-11", ago(2))]
    events += [event("user-0-gone", "job-0-00", ago(400))]
    events += [event("user-0-sated", job["job_id"], ago(9)) for job in jobs[3:]]
    events += [event(user, job, ago(2)) for user in ("user-2-picky", "user-2-calm") for job in ("job-2-00", "job-2-01")]
    events += [event("user-2-picky", f"job-2-{number}", ago(1), "dismiss") for number in (11, 13, 15)]
    events += [event("user-0-strict", "job-0-00", ago(2))]
    wishes += [{"user_id": "user-3-wisher", "attribute": "industry", "value": "trade 3"}]
    wishes += [{"user_id": "user-0-strict", "attribute": "industry", "value": "trade 2", "required": True}]
    tables["blocked_companies"] = [{"user_id": "user-0-1", "company": " WARD"}]
    tables["job_requirements"] = [{"job_id": "job-1-licensed", "attribute": "licence", "value": "HGV"}]
    tables["user_attributes"] = [{"user_id": "user-1-1", "attribute": "licence", "value": "hgv"}]
    return tables


@pytest.fixture(scope="module")
def night(tmp_path_factory, tiny_encoder, cases):
    settings = {"encoder": tiny_encoder, "sbert.pairs": 96, "rules.default_list_by": "Industry"}
    return build_night(tmp_path_factory.mktemp("score"), cases, settings)


@pytest.fixture(scope="module")
def found(night):
    return lists(night)


def test_lists_are_full_and_hold_open_unseen_jobs_once(found, cases):
    touched = {(each["user_id"], each["job_id"]) for each in cases["events"]}
    assert set(found) == {user for user, _ in touched} - {"user-0-gone"} | {"user-3-wisher"}
    for user, jobs in found.items():
        assert len(set(jobs)) == len(jobs) == {"user-0-sated": 3, "user-0-strict": 31}.get(user, 100)
        assert "job-3-closed" not in jobs and not {(user, job) for job in jobs} & touched
    assert share_in_taste(found) > 0.95


@pytest.mark.parametrize("user", ["user-2-once", "user-3-wisher", "user-3-late"])
def test_one_view_or_one_wish_gives_a_personal_list(found, user):
    assert share_in_taste({user: found[user]}) >= 0.8


def test_a_job_posted_an_hour_ago_reaches_its_audience(found):
    reached = [taste_of(user) for user, jobs in found.items() if "job-2-fresh" in jobs[:30]]
    assert reached.count(2) > 20


def test_reposts_take_one_place_and_none_after_an_application(found):
    assert Counter(len(set(jobs) & set(REPOSTS)) for jobs in found.values()).keys() == {0, 1}
    assert not set(found["user-0-applied"]) & set(REPOSTS)
    assert sum("nameless" in job for job in found["user-1-0"]) == 3


def test_rules_hold(found):
    assert {taste_of(job) for job in found["user-0-strict"]} == {2}
    assert not set(found["user-0-1"]) & set(REPOSTS) and set(found["user-0-2"]) & set(REPOSTS)
    assert [user for user, jobs in found.items() if "job-1-licensed" in jobs] == ["user-1-1"]


def test_dismissed_jobs_count_against_their_like(found):
    def bakers(user):
        return sum(job[-1] in "13579" and taste_of(job) == 2 for job in found[user][:10])

    assert bakers("user-2-picky") < bakers("user-2-calm")


def test_reasons_are_borne_out_and_never_name_an_application(night, cases):
    touched = {(each["user_id"], each["job_id"]) for each in cases["events"] if each["event_type"] != "dismiss"}
    applied = {
        (each["user_id"], each["job_id"]) for each in cases["events"] if each["event_type"] in ("apply", "dismiss")
    }
    wishes = {(wish["user_id"], wish["attribute"], wish["value"]) for wish in cases["preferences"]}
    rows = table(night, "score", "recommendations")
    for row in rows:
        names_job = row["reason"] in ("similar_job", "viewed_together")
        assert names_job == (row["reason_job_id"] is not None)
        assert not names_job or (row["user_id"], row["reason_job_id"]) in touched - applied
        assert (row["reason"] == "wish") == ((row["user_id"], row["reason_attribute"], row["reason_value"]) in wishes)
        assert row["reason"] != "new_job" or row["job_id"] == "job-2-fresh"
    assert {row["reason"] for row in rows if row["user_id"] == "user-3-wisher" and row["rank"] <= 10} == {"wish"}
    assert {row["reason"] for row in rows} >= {"similar_job", "wish", "trending"}


def test_every_open_job_has_similar_jobs_of_its_kind(night, cases):
    similar = {}
    for row in table(night, "job_lists", "similar_jobs"):
        similar.setdefault(row["job_id"], []).append(row["similar_job_id"])
    assert set(similar) == {job["job_id"] for job in cases["jobs"]} - {"job-3-closed"}
    assert all(len(set(jobs) - {job, "job-3-closed"}) == 20 for job, jobs in similar.items())
    assert not set(similar[REPOSTS[0]]) & set(REPOSTS)
    assert share_in_taste(similar) > 0.9


def test_default_lists_follow_the_trend_and_split_by_an_attribute(night):
    overall = table(night, "job_lists", "default_list")
    assert [row["rank"] for row in overall] == list(range(1, 101))
    assert [row["score"] for row in overall] == sorted((row["score"] for row in overall), reverse=True)
    split = table(night, "job_lists", "default_list_by_attribute")
    assert all(row["value"] == f"trade {taste_of(row['job_id'])}" for row in split)
    assert len({row["value"] for row in split}) == 4
    assert "job-1-licensed" not in {row["job_id"] for row in overall + split}


def test_later_rows_other_shards_and_the_hosts_zone_change_nothing(tmp_path, night, cases, tiny_encoder, host_in_tokyo):
    tables = {name: [dict(row) for row in reversed(rows)] for name, rows in cases.items()}
    tables["jobs"][-1]["closed_at"] = ago(-1)
    tables["jobs"] += [
        {"job_id": f"a-{n}", "title": f"chef {n}", "location": "new", "posted_at": ago(0)} for n in range(9)
    ]
    tables["events"] += [event(f"user-{n % 5}-1", f"job-0-{n:02}", ago(0, n)) for n in range(30)]
    tables["events"] += [event("a-user", "a-1", ago(-1))]
    tables["preferences"] += [
        {"user_id": user, "attribute": "industry", "value": "later", "valid_from": ago(-2)}
        for user in ("user-0-0", "b")
    ]
    settings = {"encoder": tiny_encoder, "sbert.pairs": 96, "shard_users": 50}

    later = build_night(tmp_path, tables, settings)

    assert later.facts("rehearse")["shards"] == 4
    for stage, name in (("score", "recommendations"), ("job_lists", "similar_jobs"), ("job_lists", "default_list")):
        assert table(later, stage, name) == table(night, stage, name)


def one_behaviour(tables):
    return tables | {"events": [each | {"event_type": "apply"} for each in tables["events"]]}


def bare(tables):
    return {"events": tables["events"], "jobs": without(tables["jobs"], "title", "company", "industry")}


def live_jobs_only(tables):
    return tables | {"jobs": [job | {"posted_at": ago(10)} for job in tables["jobs"]]}


def no_sessions(tables):
    return tables | {"events": [each | {"session_id": number} for number, each in enumerate(tables["events"])]}


@pytest.mark.parametrize(
    "tables",
    [
        pytest.param(one_behaviour(planted_board(10)), id="one behaviour"),
        pytest.param(bare(planted_board(25, days=9)), id="no text, attributes or wishes"),
        pytest.param(no_sessions(planted_board(10, days=9)), id="no sessions"),
        pytest.param(planted_board(days=3), id="three days"),
        pytest.param(planted_board(visits=1), id="one visit each"),
        pytest.param(live_jobs_only(planted_board(10)), id="jobs younger than the log"),
        pytest.param(planted_board(5), id="twenty users"),
    ],
)
def test_a_thin_board_gets_sensible_lists(tmp_path, all_signals, tables):
    found = lists(build_night(tmp_path, tables, all_signals))
    assert set(found) == {each["user_id"] for each in tables["events"]}
    assert share_in_taste(found) > 0.8


def test_the_smallest_boards_run(tmp_path, all_signals):
    jobs = [{"job_id": "a", "title": "chef"}, {"job_id": "b", "title": "nurse"}]
    for kind in ("view", "dismiss"):
        night = build_night(tmp_path, {"jobs": jobs, "events": [event("u", "a", ago(1), kind)]}, all_signals)
        assert lists(night) == {"u": ["b"]}
    night = build_night(tmp_path, {"jobs": jobs[:1], "events": [event("u", "a", ago(1))]}, all_signals)
    assert lists(night) == {}


def test_limits_and_the_company_cap(tmp_path):
    tables = planted_board(10)
    for number, job in enumerate(tables["jobs"]):
        job |= {"company": f"Company {taste_of(job['job_id'])} {number % 3}", "posted_at": ago(200 - number)}
    settings = QUICK | {"rules.company_cap": 2, "top_k": 30, "max_users": 15, "max_similar_jobs": 10}

    night = build_night(tmp_path, tables, settings)

    companies = {job["job_id"]: job["company"] for job in tables["jobs"]}
    latest_first = sorted(tables["events"], key=lambda each: each["occurred_at"], reverse=True)
    assert set(lists(night)) == set(list(dict.fromkeys(each["user_id"] for each in latest_first))[:15])
    for jobs in lists(night).values():
        assert len(jobs) == 30
        assert max(Counter(companies[job] for job in jobs[:10]).values()) == 2
    covered = {row["job_id"] for row in table(night, "job_lists", "similar_jobs")}
    assert len(covered) == 10 and covered >= {job["job_id"] for job in tables["jobs"][-5:]}
    assert night.facts("job_lists")["similar_jobs_left_out"] == 110


def test_a_wish_is_a_reason_only_for_a_job_that_meets_it(tmp_path):
    titles = {"full": "Full time cashier", "part": "Part time cashier", "seen": "Welder"}
    tables = {
        "jobs": [{"job_id": job, "title": title} for job, title in titles.items()],
        "events": [event("other", "seen", ago(30))],
        "preferences": [{"user_id": "u", "attribute": "employment_type", "value": "full time"}],
    }
    rows = table(build_night(tmp_path, tables), "score", "recommendations")
    assert [row["job_id"] for row in rows if row["reason"] == "wish"] == ["full"]


def test_ids_come_out_as_they_went_in(tmp_path):
    names = ["007", "7", "1e3", "NA", "9223372036854775807"]
    tables = {"jobs": [{"job_id": name} for name in names], "events": [event(name, name, ago(1)) for name in names]}
    found = lists(build_night(tmp_path, tables))
    assert {user: {user, *jobs} for user, jobs in found.items()} == dict.fromkeys(names, frozenset(names))


def test_a_user_with_only_a_wish_is_never_told_that_nothing_speaks_for_a_job_near_it(tmp_path):
    tables = planted_board()
    for job in tables["jobs"][::2]:
        job["industry"] = None
    tables["preferences"] += [{"user_id": "user-2-new", "attribute": "industry", "value": "trade 2"}]
    night = build_night(tmp_path, tables, {"signals": ["jme"], "top_k": 30}, until="score")
    meets_it = {job["job_id"] for job in tables["jobs"] if job["industry"] == "trade 2"}

    rows = [row for row in table(night, "score", "recommendations") if row["user_id"] == "user-2-new"]

    assert {(row["job_id"] in meets_it, row["reason"]) for row in rows} == {(True, "wish"), (False, "history")}
