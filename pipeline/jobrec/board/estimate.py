"""A rough price of a first night on a CPU, from the sizes of a board."""

from typing import NamedTuple


class Cost(NamedTuple):
    core_seconds: float
    memory_mib: float
    disk_mib: float


RATES = {
    "night": Cost(200, 2000, 500),
    "first million events": Cost(300, 0, 0),
    "million events that train": Cost(120, 150, 0),
    "million events": Cost(30, 0, 100),
    "million jobs": Cost(180, 600, 1500),
    "thousand texts": Cost(25, 0, 1),
    "thousand users": Cost(2.2, 0.5, 2),
    "billion pairs": Cost(2.7, 0, 0),
}
"""What each unit adds, from docs/performance.md. Pairs are users times open jobs."""


def estimate(*, events: int, jobs: int, open_jobs: int, texts: int, users: int) -> Cost:
    units = {
        "night": 1,
        "first million events": min(events / 1e6, 1),
        "million events that train": min(events / 1e6, 10),
        "million events": events / 1e6,
        "million jobs": jobs / 1e6,
        "thousand texts": texts / 1e3,
        "thousand users": users / 1e3,
        "billion pairs": users * open_jobs / 1e9,
    }
    return Cost(*(sum(units[unit] * rate[part] for unit, rate in RATES.items()) for part in range(len(Cost._fields))))
