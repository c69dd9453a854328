"""The jobs most like each job, by all signals that can compare two jobs."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from jobrec import ragged
from jobrec.arrays import Floats, Ints, Longs
from jobrec.batches import MOST_THREADS, batches_of, side_by_side
from jobrec.blend.candidates import unite
from jobrec.blend.ordering import order_lists
from jobrec.blend.ranker import Ranker
from jobrec.history.seekers import Seekers
from jobrec.progress import track
from jobrec.signals.jme import Jme
from jobrec.signals.sbert import Sbert
from jobrec.similar.cells import neighbours
from jobrec.topk import Mask, Rows

WEIGHTS = {"sbert": 1.0, "words": 1.0, "jme": 0.5, "covisits": 0.5}
# Trend only orders jobs that nothing else tells apart, and fills up the list of a job that is like no other.
TREND_WEIGHT = 0.001
JOBS_AT_ONCE = 4096


class SimilarJobs(NamedTuple):
    jobs: Ints
    starts: Longs
    similar: Ints
    scores: Floats


def covered_jobs(ranker: Ranker, open_jobs: Ints, most: int) -> Ints:
    """Every open job, or else the most viewed and the newest in equal parts."""
    views, age = (ranker.traits.feature(name)[open_jobs] for name in ("trend.month", "freshness.days_since_posted"))
    by_views, by_age = (np.argsort(np.lexsort(keys)) for keys in ((age, -views), (-views, age)))
    return np.sort(open_jobs[np.argsort(np.minimum(2 * by_views, 2 * by_age + 1))[:most]])


def find_similar(ranker: Ranker, mask: Mask, jobs: Ints, k: int) -> Iterator[SimilarJobs]:
    """A visitor to a job's page is unknown, so no rule on users applies. Its own reposts are left out."""
    mask = mask._replace(item_demands=Rows.empty(len(mask.available)))
    signals = {name: signal for name, signal in ranker.signals.items() if name in WEIGHTS}
    traits, depth, nearest = ranker.traits, k + 10, {}
    for name, signal in signals.items():
        if isinstance(signal, Sbert | Jme):
            placed = (signal.has_text if isinstance(signal, Sbert) else signal.placed)[jobs]
            nearest[name] = np.full((len(jobs), depth), -1, np.int32)
            nearest[name][placed] = neighbours(signal.jobs, jobs[placed], depth)

    def find(batch: Ints) -> SimilarJobs:
        visitors = Seekers.visitors(np.arange(len(batch) + 1), jobs[batch], mask)
        lists = {
            name: nearest[name][batch] if name in nearest else signal.top(visitors, depth).items
            for name, signal in (signals | {"trend": ranker.trend}).items()
        }
        candidates, _ = unite(lists)
        owners = ragged.owners(candidates.starts)
        kept = mask.available[candidates.values]
        kept &= traits.originals[candidates.values] != traits.originals[jobs[batch]][owners]
        candidates = Rows(ragged.starts_of(owners[kept], len(batch)), candidates.values[kept])
        scores = TREND_WEIGHT * _squash(ranker.trend.scores(visitors, candidates))
        for name, signal in signals.items():
            likeness = signal.scores(visitors, candidates)
            scores += WEIGHTS[name] * (_squash(likeness) if name == "covisits" else likeness)
        starts, chosen = order_lists(candidates, scores, traits.originals, traits.companies, k, 0, 0)
        return SimilarJobs(jobs[batch], starts, candidates.values[chosen], scores[chosen])

    batches = batches_of(np.arange(len(jobs), dtype=np.int32), JOBS_AT_ONCE)
    return side_by_side(find, track(batches, "similar jobs"), MOST_THREADS)


def _squash(counts: Floats) -> Floats:
    return counts / (1 + counts)
