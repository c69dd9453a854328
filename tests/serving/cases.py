"""A planted board with a case for each rule."""

import json

from jobrec.runner import run_stage
from tests.planted import DAY, QUICK, ago, build_night, event, planted_board, write_board

REPOSTS = [f"job-0-repost{number:02}" for number in range(12)]


def board_of_cases():
    tables = planted_board()
    jobs, events, wishes = tables["jobs"], tables["events"], tables["preferences"]
    for job in jobs[30:50]:
        job["company"] = "Big Haulage"
    jobs += [{"job_id": job, "title": "nurse", "company": "Ward", "industry": "trade 0"} for job in REPOSTS]
    jobs += [{"job_id": "job-3-closed", "title": "analyst", "industry": "trade 3", "closed_at": ago(2)}]
    jobs += [{"job_id": "job-1-licensed", "title": "driver", "industry": "trade 1"}]
    jobs += [{"job_id": "job-2-textless"}]
    jobs += [{"job_id": f"job-9-{number:03}", "title": f"other{number}", "posted_at": ago(90)} for number in range(400)]
    events += [event("user-3-0", "job-3-closed", ago(3)), event("user-0-applied", REPOSTS[3], ago(1), "apply")]
    events += [event(f"user-2-{number}", "job-2-textless", ago(5)) for number in range(20)]
    events += [event("user-2-picky", "job-2-00", ago(2)), event("user-2-picky", "job-2-11", ago(1), "dismiss")]
    events += [event(user, "job-0-00", ago(2)) for user in ("user-0-strict", "user-0-blocker", "user-0-once")]
    events += [event("user-0-away", "job-0-00", ago(200))]
    wishes += [{"user_id": "user-0-strict", "attribute": "industry", "value": "trade 2", "required": True}]
    tables["blocked_companies"] = [{"user_id": "user-0-blocker", "company": "WARD"}]
    tables["job_requirements"] = [{"job_id": "job-1-licensed", "attribute": "driving licence", "value": "HGV"}]
    return tables


def published(folder, tables, settings=QUICK, day=DAY):
    """The gate has tests of its own, and is slow."""
    night = build_night(folder, tables, settings, day=day)
    night.folder("gate").mkdir()
    (night.folder("gate") / "facts.json").write_text(json.dumps({"seconds": 0, "passage": night.run}))
    run_stage(night, "publish")
    return night


def board_after_closing(folder, closed):
    tables = board_of_cases()
    for job in tables["jobs"]:
        if job["job_id"] in closed:
            job["closed_at"] = ago(0, 60)
    return write_board(folder / "later_board", tables)
