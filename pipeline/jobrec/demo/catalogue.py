"""Generated jobs, which open and close every day."""

from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from jobrec.demo import words
from jobrec.demo.columns import DAY, HOUR, Numbers, ids, joined, pick, skewed, times

SHORTEST_LIFE = 21 * DAY
JOBS_PER_COMPANY = 8


class Catalogue:
    """Times are in seconds relative to the end of the log, so they are negative."""

    def __init__(self, random: np.random.Generator, count: int, days: int) -> None:
        self.random = random
        self.count = count
        self.ids = ids("j", count)
        self.occupation = skewed(random, len(words.OCCUPATIONS), count)
        self.place = skewed(random, len(words.PLACES), count)
        self.appeal = random.lognormal(0, 1.1, count)
        day = np.linspace(-days - SHORTEST_LIFE // DAY, 0, count, endpoint=False) // 1
        self.posted = day.astype(np.int64) * DAY + random.integers(8 * HOUR, 18 * HOUR, count)
        self.closed = self.posted + SHORTEST_LIFE + random.integers(DAY, 14 * DAY, count)

    def draw(self, groups: Numbers, wanted: Numbers, at: Numbers) -> Numbers:
        """For each wanted group, one of its jobs that is open `at` that time, by appeal. -1 where it has none."""
        span = SHORTEST_LIFE + DAY - self.posted.min()
        keys = groups * span + self.posted
        order = np.argsort(keys, kind="stable")
        appeal = np.concatenate([[0], np.cumsum(self.appeal[order])])
        now = wanted * span + at
        first, last = np.searchsorted(keys[order], [now - SHORTEST_LIFE, now])
        drawn = np.searchsorted(appeal, self.random.uniform(appeal[first], appeal[last]), side="right") - 1
        return np.where(first < last, order[np.minimum(drawn, last - 1)], -1)

    def table(self, end: date, texts: bool) -> pa.Table:
        japanese = (self.place < words.JAPANESE_PLACES) & (self.random.random(self.count) < 0.2)
        return pa.table(
            {
                "job_id": self.ids,
                **({"title": self._titles(japanese), "description": self._descriptions(japanese)} if texts else {}),
                "company": self._companies(),
                "posted_at": times(end, self.posted),
                "closed_at": times(end, self.closed),
                "location": pick(words.PLACES, self.place),
                "occupation": pick([occupation.name for occupation in words.OCCUPATIONS], self.occupation),
                "industry": pick([occupation.industry for occupation in words.OCCUPATIONS], self.occupation),
                "employment_type": pick(words.EMPLOYMENT_TYPES, skewed(self.random, 3, self.count)),
            }
        )

    def _any_of(self, choices: int) -> Numbers:
        return self.random.integers(choices, size=self.count)

    def _titles(self, japanese: Numbers) -> pa.Array:
        titles = [title for occupation in words.OCCUPATIONS for title in occupation.titles.split("|")]
        level = pick(words.LEVELS, np.where(japanese, 0, self._any_of(len(words.LEVELS))))
        return joined(level, pick(titles, self.occupation * 5 + np.where(japanese, 4, self._any_of(4))))

    def _descriptions(self, japanese: Numbers) -> pa.Array:
        duties = [duty for occupation in words.OCCUPATIONS for duty in occupation.duties.split("|")]
        first = self._any_of(5)
        main, other, in_japanese = (
            pick(duties, self.occupation * 6 + duty) for duty in (first, (first + 1 + self._any_of(4)) % 5, 5)
        )
        perk = self._any_of(len(words.PERKS))
        pay = pa.array(20 + self._any_of(60)).cast(pa.string())
        return pc.if_else(
            japanese,
            joined(in_japanese, "。", pick(words.JAPANESE_PERKS, perk), "月給", pay, "万円。"),
            joined("You will ", main, " and ", other, ". ", pick(words.PERKS, perk), " Pay from ", pay, "k."),
        )

    def _companies(self) -> pa.Array:
        starts, ends = words.COMPANY_STARTS, words.COMPANY_ENDS
        occupations = len(words.OCCUPATIONS)
        # A company hires for one occupation.
        company = self._any_of(self.count // JOBS_PER_COMPANY // occupations + 1) * occupations + self.occupation
        branch, name = np.divmod(company, len(starts) * len(ends))
        end, start = np.divmod(name, len(starts))
        number = pc.if_else(branch > 0, joined(" ", pa.array(branch + 1).cast(pa.string())), "")
        return joined(pick(starts, (start + end) % len(starts)), " ", pick(ends, end), number)
