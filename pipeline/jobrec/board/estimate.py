"""A rough price of a first night on a CPU, from the sizes of a board."""

from typing import NamedTuple


class Cost(NamedTuple):
    core_seconds: float
    memory_mib: float
    disk_mib: float


RATES = {
    "night": Cost(220, 2000, 500),
    "million events": Cost(400, 150, 100),
    "million jobs": Cost(120, 600, 1000),
    "thousand texts": Cost(50, 0, 1.5),
    "thousand users": Cost(1, 0.5, 2),
    "billion pairs": Cost(5, 0, 0),
}
"""What each unit adds. Pairs are users times open jobs."""


def estimate(*, events: int, jobs: int, open_jobs: int, texts: int, users: int) -> Cost:
    units = {
        "night": 1,
        "million events": events / 1e6,
        "million jobs": jobs / 1e6,
        "thousand texts": texts / 1e3,
        "thousand users": users / 1e3,
        "billion pairs": users * open_jobs / 1e9,
    }
    return Cost(*(sum(units[unit] * rate[part] for unit, rate in RATES.items()) for part in range(len(Cost._fields))))
