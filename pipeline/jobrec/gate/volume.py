"""Judges the end of the event log by the weeks before it, weekday by weekday.

Counts are compared as square roots, where the noise of a count hardly depends on its size. A fall is a finding only
if it is far outside the board's own noise, so a quiet or erratic board passes where a steady one would not.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from datetime import date, timedelta
from math import sqrt
from statistics import median, median_low
from typing import Any, NamedTuple

DAY, WEEK = timedelta(days=1), timedelta(days=7)
REFERENCE_DAYS = 28
DEVIATIONS = 5
# Independent events have a noise of 0.5. Real ones come in visits.
LEAST_NOISE = 0.75
# One long visit can bring nearly this many, so their absence says little.
FEW_EVENTS = 30
# However erratic a board, a day is not empty by chance if its weekday, or every day, has had this many events.
BUSY_WEEKDAY, BUSY_EVERY_DAY = 50, 10
# Turns the median difference between two normal values into the standard deviation of one.
MEDIAN_DIFFERENCE = 0.954


class Usual(NamedTuple):
    by_weekday: dict[int, int]
    least_by_weekday: dict[int, int]
    noise: float

    def over(self, days: Iterable[date]) -> int:
        return sum(self.by_weekday[day.weekday()] for day in days)

    def is_always_busy(self, day: date) -> bool:
        least = self.least_by_weekday
        return least[day.weekday()] >= BUSY_WEEKDAY or min(least.values()) >= BUSY_EVERY_DAY

    def rules_out(self, count: float, expected: float) -> bool:
        return sqrt(expected) - sqrt(count) > DEVIATIONS * self.noise


def findings(rows: Iterable[Mapping[str, Any]], run_date: date, min_volume: float, since: date | None) -> list[str]:
    """`rows` hold a day, an event type and its events. Days before `since` say nothing about what is usual."""
    total: Counter[date] = Counter()
    by_type: dict[str, Counter[date]] = {}
    for row in rows:
        total[row["day"]] += row["events"]
        by_type.setdefault(row["event_type"], Counter())[row["day"]] += row["events"]
    if not total or not min_volume:
        return []
    # The log's first day may be a part of one.
    first = max(min(total) + DAY, since or date.min)
    yesterday = run_date - DAY
    return _of_volume(total, first, yesterday, min_volume) or [
        text for name, counts in sorted(by_type.items()) for text in _of_type(name, counts, total, first, yesterday)
    ]


def _of_volume(total: Counter[date], first: date, yesterday: date, min_volume: float) -> list[str]:
    last = max(total)
    usual = _usual(total, first, min(last, yesterday - DAY))
    if usual is None and last < yesterday:
        # A log that stops within a week of a new normal would otherwise never be judged again.
        usual = _usual(total, min(total) + DAY, last)
    if usual is None:
        return []
    if last < yesterday:
        expected = usual.over(_days(last + DAY, yesterday))
        if (expected >= FEW_EVENTS and usual.rules_out(0, expected)) or usual.is_always_busy(yesterday):
            return [
                f"The log is stale: its last event is on {last}, and about {expected:,} more would be usual by now."
            ]
        return []
    count, expected = total[yesterday], usual.over([yesterday])
    if count < min_volume * expected and usual.rules_out(count, expected):
        return [
            f"The log is stale or cut short: {yesterday} has {count:,} events, "
            f"and about {expected:,} are usual on a {yesterday:%A}."
        ]
    return []


def _of_type(name: str, counts: Counter[date], total: Counter[date], first: date, yesterday: date) -> list[str]:
    last = max(counts)
    usual, usual_total = _usual(counts, first, last), _usual(total, first, last)
    if usual is None or usual_total is None:
        return []
    silence = _days(last + DAY, yesterday)
    # On a holiday there is less of everything.
    busy = min(1, sum(total[day] for day in silence) / max(1, usual_total.over(silence)))
    expected = busy * usual.over(silence)
    if usual.rules_out(0, expected):
        return [
            f"The event type {name} has vanished: the last is on {last}, and about {expected:,.0f} more would be usual."
        ]
    return []


def _usual(counts: Counter[date], first: date, last: date) -> Usual | None:
    """None without a whole week to go by."""
    days = _days(max(first, last - (REFERENCE_DAYS - 1) * DAY), last)
    if len(days) < 7:
        return None
    samples = {weekday: [counts[day] for day in days if day.weekday() == weekday] for weekday in range(7)}
    lag = WEEK if len(days) >= 14 else DAY
    difference = median(abs(sqrt(counts[day]) - sqrt(counts[day - lag])) for day in days if day - lag >= days[0])
    return Usual(
        {weekday: median_low(sample) for weekday, sample in samples.items()},
        {weekday: min(sample) for weekday, sample in samples.items()},
        max(LEAST_NOISE, difference / MEDIAN_DIFFERENCE),
    )


def _days(first: date, last: date) -> list[date]:
    return [first + step * DAY for step in range((last - first).days + 1)]
