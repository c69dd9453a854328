"""Generated users, who look mostly at one occupation in one place, and what they did."""

from datetime import date

import numpy as np
import pyarrow as pa

from jobrec.demo import words
from jobrec.demo.catalogue import Catalogue
from jobrec.demo.columns import DAY, HOUR, Numbers, ids, pick, skewed, times

WEEKDAY_TRAFFIC = np.array([1.15, 1.15, 1.1, 1.05, 0.95, 0.75, 0.85])
VIEWS_PER_SESSION = 4
# Shares of all events. Each follows a view of the same job.
REACTIONS = {"favorite": 0.09, "apply": 0.05, "dismiss": 0.01}


class Audience:
    """Members come back and may state wishes. Each of the visitors after them has one session."""

    def __init__(self, random: np.random.Generator, members: int, events: int, one_visit_share: float) -> None:
        self.random = random
        self.members = members
        self.reactions = [int(events * share) for share in REACTIONS.values()]
        self.views = events - sum(self.reactions)
        sessions = max(1, self.views // VIEWS_PER_SESSION)
        visitors = int(sessions * one_visit_share)
        activity = random.lognormal(0, 0.8, members)
        returning = random.choice(members, sessions - visitors, p=activity / activity.sum())
        self.user_of_session = random.permutation(np.concatenate([returning, members + np.arange(visitors)]))
        self.ids = pa.concat_arrays([ids("u", members), ids("v", visitors)])
        self.occupation = skewed(random, len(words.OCCUPATIONS), len(self.ids))
        self.place = skewed(random, len(words.PLACES), len(self.ids))

    def events(self, catalogue: Catalogue, days: int, end: date) -> pa.Table:
        sessions = len(self.user_of_session)
        session = np.sort(np.append(np.arange(sessions), self.random.integers(sessions, size=self.views - sessions)))
        step = np.arange(self.views) - np.searchsorted(session, session)
        at = self._session_starts(days, end)[session] + step * 120 + self.random.integers(60, size=self.views)
        job = self._viewed_jobs(catalogue, self.user_of_session[session], at)

        user = self.user_of_session[session]
        suits = (catalogue.occupation[job] == self.occupation[user]) & (catalogue.place[job] == self.place[user])
        favorites, applications, dismissals = self.reactions
        best_first = np.argsort(self.random.random(self.views) * np.where(suits, 1, 4))
        # Some applications follow a favorite, and some do not.
        applied = best_first[favorites - applications // 2 :][:applications]
        parts = [np.arange(self.views), best_first[:favorites], applied, best_first[self.views - dismissals :]]
        view = np.concatenate(parts)
        kind = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
        at = at[view] + kind * 15
        order = np.argsort(at, kind="stable")
        view = view[order]
        return pa.table(
            {
                "user_id": self.ids.take(user[view]),
                "job_id": catalogue.ids.take(job[view]),
                "event_type": pick(["view", *REACTIONS], kind[order]),
                "occurred_at": times(end, at[order]),
                "session_id": ids("s", sessions).take(session[view]),
            }
        )

    def wishes(self) -> pa.Table:
        names = [occupation.name for occupation in words.OCCUPATIONS]
        tables = []
        for attribute, values, taste in ("occupation", names, self.occupation), ("location", words.PLACES, self.place):
            user = np.flatnonzero(self.random.random(self.members) < 0.6)
            columns = self.ids.take(user), pa.repeat(attribute, len(user)), pick(values, taste[user])
            tables.append(pa.table(list(columns), names=["user_id", "attribute", "value"]))
        return pa.concat_tables(tables)

    def _session_starts(self, days: int, end: date) -> Numbers:
        sessions = len(self.user_of_session)
        traffic = np.cumsum(WEEKDAY_TRAFFIC[(end.weekday() + np.arange(-days, 0)) % 7])
        day = np.searchsorted(traffic, np.linspace(0, traffic[-1], sessions, endpoint=False), side="right") - days
        return day * DAY + self.random.triangular(6 * HOUR, 19 * HOUR, 23 * HOUR, sessions).astype(np.int64)

    def _viewed_jobs(self, catalogue: Catalogue, user: Numbers, at: Numbers) -> Numbers:
        """Most views suit the user's occupation and place, some only the occupation, and the rest are any open job."""
        places = len(words.PLACES)
        job = np.full(self.views, -1)
        for share, groups, tastes in (
            (0.7, catalogue.occupation * places + catalogue.place, self.occupation * places + self.place),
            (0.65, catalogue.occupation, self.occupation),
            (1, np.zeros_like(catalogue.place), np.zeros_like(self.place)),
        ):
            left = np.flatnonzero((job < 0) & (self.random.random(self.views) < share))
            job[left] = catalogue.draw(groups, tastes[user[left]], at[left])
        return job
