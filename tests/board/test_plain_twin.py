"""The queries that cut the log, against a plain version of the same rules."""

import random
from datetime import datetime, timedelta

import pytest

from jobrec.schemas import EVENT_TYPES
from tests.board.boards import DAY, HEADER

CUTOFF = datetime(2026, 3, 20)
WINDOW = CUTOFF - timedelta(days=3)


def as_csv(rows):
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


@pytest.mark.parametrize("seed", range(3))
def test_events_and_old_touches(board, seed):
    draw = random.Random(seed)
    people = [f"p{number}" for number in range(40)]
    times = [CUTOFF + timedelta(hours=12 * step) for step in range(-14, 4)]
    log = [(draw.choice(people), draw.choice("12"), draw.choice(EVENT_TYPES), draw.choice(times)) for _ in range(150)]
    links = [(draw.choice(people[:25]), draw.choice(people[20:]), draw.choice(times)) for _ in range(25)]
    board.write(
        {"events.csv": HEADER + as_csv(log), "identities.csv": "anonymous_id,user_id,linked_at\n" + as_csv(links)}
    )

    known = {(cookie, account) for cookie, account, time in links if time < CUTOFF and cookie != account}

    def owner(person):
        accounts = [account for cookie, account in known if cookie == person]
        return accounts[0] if len(accounts) == 1 and all(person != account for _, account in known) else person

    log = [(owner(person), *rest) for person, *rest in log]
    events = {event for event in log if WINDOW <= event[3] < CUTOFF}
    old = [event for event in log if event[3] < WINDOW and any(event[0] == recent[0] for recent in events)]
    touches = {(user, job, any(event[:3] == (user, job, "apply") for event in old)) for user, job, *_ in old}

    night = board.extract(DAY, "history_days=3")
    assert night.rows("events", "user_id", "job_id", "event_type", "occurred_at") == sorted(events, key=str)
    assert night.rows("old_touches") == sorted(touches, key=str)
