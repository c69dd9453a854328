"""Lists for a visitor of whom nothing is known, or only one attribute value such as their place."""

import numpy as np

from jobrec import ragged
from jobrec.arrays import Ints, Longs
from jobrec.blend.ordering import order_lists
from jobrec.blend.ranker import Ranker
from jobrec.settings.models import RuleSettings
from jobrec.topk import Mask, Rows


def default_lists(ranker: Ranker, mask: Mask, tags: Ints | None, k: int, rules: RuleSettings) -> tuple[Longs, Ints]:
    """The trending jobs that demand nothing of the user: one list for each of these tags, or one of all jobs."""
    jobs = ranker.trend.order[np.diff(mask.item_demands.starts)[ranker.trend.order] == 0]
    if tags is None:
        candidates = Rows.of(np.zeros_like(jobs), jobs, 1)
    else:
        held = mask.item_tags.take(jobs)
        wanted = np.isin(held.values, tags)
        candidates = Rows.of(
            np.searchsorted(tags, held.values[wanted]), jobs[ragged.owners(held.starts)[wanted]], len(tags)
        )
    heat, traits = ranker.trend.heat[candidates.values], ranker.traits
    starts, chosen = order_lists(candidates, heat, traits.originals, traits.companies, k, *rules.cap_and_ranks)
    return starts, candidates.values[chosen]
