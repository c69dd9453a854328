"""The ways to make lists that are compared: the blend, each signal alone, and the baselines."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from jobrec import ragged
from jobrec.arrays import Ints, Longs
from jobrec.blend.candidates import Candidates
from jobrec.blend.fitted import alone, open_ranker
from jobrec.blend.naming import Names
from jobrec.blend.ranker import Ranker
from jobrec.history.seekers import Seekers
from jobrec.night import Night
from jobrec.schemas import TEXT
from jobrec.settings.models import RuleSettings
from jobrec.signals import Signal
from jobrec.similar.defaults import default_lists
from jobrec.topk import Rows

TRENDING_DAYS = 7
LIST_SCHEMA = pa.schema({"list_id": TEXT, "rank": pa.int32(), "job_id": TEXT})


def history_only(seekers: Seekers) -> Seekers:
    """What a baseline knows of users. The rules on what they may get still hold."""
    nothing = Rows.empty(len(seekers.users))
    return seekers._replace(wishes=nothing, dismissed=nothing)


def last_job_only(seekers: Seekers) -> Seekers:
    return history_only(seekers)._replace(touches=seekers.touches.recent(np.arange(len(seekers.users)), 1))


class Method(NamedTuple):
    ranker: Ranker
    rules: RuleSettings
    knows: Callable[[Seekers], Seekers] = lambda seekers: seekers


@dataclass(frozen=True)
class Contest:
    """A night that is built as far as `rehearse`. Its lists come in the form of `scoring`."""

    night: Night
    ranker: Ranker
    everyone: Seekers
    job_ids: pa.Array

    @staticmethod
    def open(night: Night) -> "Contest":
        return Contest(night, *open_ranker(night), Names.read(night.folder("index")).job_ids)

    @cached_property
    def own(self) -> dict[str, Method]:
        rules = self.night.settings.rules
        methods = {"blend": Method(self.ranker, rules)}
        if rules.company_cap:
            methods["blend, no company cap"] = Method(self.ranker, rules.model_copy(update={"company_cap": None}))
        return methods | {f"{name} alone": Method(alone(self.ranker, name), rules) for name in self.ranker.signals}

    @cached_property
    def baselines(self) -> dict[str, Method]:
        methods = {"trending": self._trending()}
        if "words" in self.ranker.signals:
            methods["MoreLikeThis"] = self.baseline("words", self.ranker.signals["words"])._replace(knows=last_job_only)
        if "sbert" in self.ranker.signals:
            from jobrec.evaluation.untuned import untuned_sbert

            methods["untuned SBERT"] = self.baseline("sbert", untuned_sbert(self.night))
        return methods

    def baseline(self, role: str, signal: Signal) -> Method:
        """Serve a signal alone, in the place of the night's signal `role`."""
        ranker = alone(replace(self.ranker, signals={role: signal}), role)
        return Method(ranker, self.night.settings.rules, history_only)

    def _trending(self) -> Method:
        touches, trend = self.everyone.touches, self.ranker.trend
        users = np.bincount(touches.jobs[touches.days_since_first <= TRENDING_DAYS], minlength=len(self.job_ids))
        order = trend.order[np.argsort(-users[trend.order], kind="stable")]
        counted = trend._replace(heat=users.astype(np.float32), order=order)
        method = self.baseline("trend", counted)
        return method._replace(ranker=replace(method.ranker, trend=counted))

    def users(self, user_ids: pa.ChunkedArray) -> tuple[pa.Array, Seekers]:
        """Those of these users whom the night gives a list."""
        listed = pq.read_table(self.night.folder("index") / "listed_users.parquet")
        listed = listed.filter(pc.is_in(listed["user_id"], user_ids.unique()))
        return listed["user_id"].combine_chunks(), self.everyone.take(listed["user_no"].to_numpy())

    def visitors(self, job_ids: pa.ChunkedArray) -> tuple[pa.Array, Seekers]:
        """One visitor on the page of each of these jobs. As for `similar_jobs`, a job's requirements do not apply."""
        ids = job_ids.unique()
        jobs = pc.index_in(ids, self.job_ids).to_numpy().copy()
        mask = self.everyone.mask._replace(item_demands=Rows.empty(len(self.job_ids)))
        return ids, Seekers.visitors(np.arange(len(jobs) + 1), jobs, mask)

    def lists(self, method: Method, list_ids: pa.Array, seekers: Seekers, k: int) -> pa.Table:
        """The first k places of each seeker's list, and of the default list."""
        ranker, rules, knows = method
        top_k = self.night.settings.top_k

        def recommend(batch: Ints, own: Seekers, candidates: Candidates) -> pa.Table:
            lists = ranker.recommend(own, top_k, rules, candidates)
            return self.named(list_ids.take(batch), lists.starts, lists.jobs).filter(pc.field("rank") <= k)

        personal = ranker.in_batches(recommend, knows(seekers), top_k, "scoring")
        default = self.named(pa.nulls(1, TEXT), *default_lists(ranker, self.everyone.mask, None, top_k, rules))
        return pa.concat_tables([*personal, default])

    def named(self, list_ids: pa.Array, starts: Longs, jobs: Ints) -> pa.Table:
        rows = [list_ids.take(ragged.owners(starts)), ragged.places(starts) + 1, self.job_ids.take(jobs)]
        return pa.table(rows, schema=LIST_SCHEMA)
