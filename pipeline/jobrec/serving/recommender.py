"""Lists for visitors who arrived after the night, from the jobs that they have just viewed."""

import re
from collections.abc import Iterable, Mapping
from datetime import date
from functools import lru_cache
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from pyarrow import parquet

from jobrec.arrays import Ints
from jobrec.blend.candidates import unite
from jobrec.blend.model import Blend
from jobrec.blend.ordering import order_lists
from jobrec.blend.ranker import LEAST_DEPTH
from jobrec.board import cleaning
from jobrec.errors import JobrecError
from jobrec.history.seekers import RECENT_JOBS, Seekers
from jobrec.layout import Output
from jobrec.publishing.revision import Revision, date_of
from jobrec.serving.served import read_served
from jobrec.serving.vectors import read_vectors
from jobrec.signals.jme import Jme
from jobrec.signals.sbert import Sbert
from jobrec.spelling import suggestion
from jobrec.topk import Mask, Rows

LONGEST_LIST = 1000
Values = str | Iterable[str]


class VisitorList(NamedTuple):
    run_date: date
    job_ids: list[str]
    """Best first."""
    scores: list[float]
    unknown_jobs: list[str]
    """Viewed jobs that the night does not know, such as those posted since. They played no part."""


class Recommender:
    """Follows current.json by itself. Threads can share one."""

    def __init__(self, output: str | PathLike[str]) -> None:
        self._output = Output(Path(output).resolve())
        self._opened: tuple[object, _Night] | None = None
        self._night()

    def recommend(
        self,
        viewed: Values,
        k: int | None = None,
        *,
        required: Mapping[str, Values] | None = None,
        blocked_companies: Values = (),
        held: Mapping[str, Values] | None = None,
    ) -> VisitorList:
        """The k best jobs for a visitor who viewed these, the latest first. k defaults to the night's `top_k`.

        A job needs one of the `required` values of each attribute, and may demand only what the visitor `held`.
        """
        night = self._night()
        k = night.vectors.top_k if k is None else k
        if not 1 <= k <= LONGEST_LIST:
            raise JobrecError(f"A list holds from 1 to {LONGEST_LIST:,} jobs, not {k:,}.")
        ids = list(dict.fromkeys(_each(viewed)))
        jobs = night.vectors.job_numbers(ids)
        visitor = night.visitor(jobs[jobs >= 0], required or {}, blocked_companies, held or {})
        unknown = [job_id for job_id, job in zip(ids, jobs.tolist(), strict=True) if job < 0]
        return VisitorList(night.run_date, *night.best_jobs(visitor, k), unknown)

    def _night(self) -> "_Night":
        try:
            status = self._output.current.stat()
            stamp = status.st_ino, status.st_mtime_ns
        except OSError:
            stamp = None  # Opening says what is wrong.
        if (opened := self._opened) is None or opened[0] != stamp:
            opened = self._opened = stamp, read_served(self._output, lambda served: _Night(self._output, served))
        return opened[1]


class _Night:
    def __init__(self, output: Output, revision: Revision) -> None:
        self.run_date = date_of(revision.name)
        if not revision.paths(output, "vectors"):
            raise JobrecError(
                f"The served night, {self.run_date}, has no job vectors: only the newest nights keep them "
                "(keep.models). Show default_list or similar_jobs instead, or run that date again."
            )
        self.vectors = vectors = read_vectors(output.revisions / revision.name / "vectors")
        self.mask = vectors.mask._replace(available=vectors.mask.available.copy())
        for file in revision.paths(output, "closed_jobs"):
            closed = vectors.job_numbers(parquet.ParquetFile(file).read()["job_id"].to_pylist())
            self.mask.available[closed[closed >= 0]] = False
        self.tags = {tag: number for number, tag in enumerate(vectors.tags)}
        self.attributes = {attribute for attribute, _ in vectors.tags}
        self.blend = Blend.fixed(vectors.signals)
        signals = vectors.signals | {"trend": vectors.trend}
        self.indexed = {
            name: (signal, signal.for_visitors(self.mask.available))
            for name in ("sbert", "jme")
            if isinstance(signal := signals.get(name), Sbert | Jme)
        }
        self.quick_signals = {name: signal for name, signal in signals.items() if name not in self.indexed}

    def visitor(
        self, jobs: Ints, required: Mapping[str, Values], blocked: Values, held: Mapping[str, Values]
    ) -> Seekers:
        visitor = Seekers.visitors(np.array([0, len(jobs)]), jobs, self.mask)
        if len(jobs) > RECENT_JOBS:
            visitor = visitor.take(np.zeros(1, np.int32))
        mask = self._requiring(visitor.mask, required)._replace(
            blocked=self._tags_of({"company": blocked}), query_tags=self._tags_of(held)
        )
        return visitor._replace(mask=mask)

    def best_jobs(self, visitor: Seekers, k: int) -> tuple[list[str], list[float]]:
        """The signals' top lists under the fixed weights. The trees' features would take longer than the search."""
        vectors, depth = self.vectors, max(k, LEAST_DEPTH)
        tops = {name: signal.top(visitor, depth).items for name, signal in self.quick_signals.items()}
        for name, (signal, index) in self.indexed.items():
            query = signal.user_vectors(visitor)
            tops[name] = (
                index.top_k(query, depth, visitor.mask).items if query.any() else np.full((1, depth), -1, np.int32)
            )
            # A second scan of the catalogue would double a call's time.
            if tops[name][0, 0] >= 0:
                break
        jobs, ranks = unite(tops)
        scores = self.blend.scores({f"{name}.rank": rank for name, rank in ranks.items()})
        _, chosen = order_lists(jobs, scores, vectors.originals, vectors.companies, k, *vectors.rules.cap_and_ranks)
        return vectors.job_ids[jobs.values[chosen]].tolist(), scores[chosen].tolist()

    def _requiring(self, mask: Mask, required: Mapping[str, Values]) -> Mask:
        by_attribute: dict[str, list[str]] = {}
        for attribute, values in required.items():
            by_attribute.setdefault(_attribute(attribute), []).extend(_each(values))
        for attribute, values in by_attribute.items():
            if attribute not in self.attributes:
                raise JobrecError(f"No job has the attribute {attribute}.{suggestion(attribute, self.attributes)}")
            if values and not any((attribute, _label(value)) in self.tags for value in values):
                # Values that no job has are no tags, and must not pass for requiring nothing.
                mask = mask._replace(available=np.zeros_like(mask.available))
        return mask._replace(required=self._tags_of(by_attribute))

    def _tags_of(self, values: Mapping[str, Values]) -> Rows:
        named = {(_attribute(attribute), _label(value)) for attribute in values for value in _each(values[attribute])}
        tags = sorted(self.tags[tag] for tag in named if tag in self.tags)
        return Rows(np.array([0, len(tags)]), np.array(tags, np.int32))


def _each(values: Values) -> list[str]:
    """A site may well hold its ids as numbers."""
    return [str(values)] if isinstance(values, str | int) else list(map(str, values))


@lru_cache(maxsize=100_000)
def _label(text: str) -> str:
    """As extract would have written it."""
    return cleaning.labels(pa.array([text]))[0].as_py() or ""


def _attribute(name: str) -> str:
    return re.sub("[ -]+", "_", _label(name).rstrip(" .:"))
