"""How well a candidate's attributes match a user's history, and their wishes."""

from typing import NamedTuple

import numpy as np

from jobrec import ragged
from jobrec.arrays import Bools, Floats, Ints
from jobrec.blend.traits import ATTRIBUTE_SLOTS, Traits
from jobrec.history.seekers import Seekers
from jobrec.signals.likeness import summarise
from jobrec.signals.words import Words
from jobrec.sparse import Sparse, row_products
from jobrec.topk import Rows, compiled

HALF_LIFE_JOBS = 10.0
WISHES_COMPARED = 16
FAINT = 0.15


class Matches(NamedTuple):
    features: dict[str, Floats]
    wish: Ints
    """The wish that each candidate meets best, or -1."""


def match(seekers: Seekers, candidates: Rows, traits: Traits, words: Words | None) -> Matches:
    shares, wished, wish = _match_tags(
        seekers.touches.matrix(seekers.job_count, HALF_LIFE_JOBS),
        seekers.wishes,
        seekers.mask.item_tags,
        candidates,
        traits.tag_slots,
        traits.tag_rarity,
    )
    features = {f"attributes.share_{slot}": shares[slot] for slot in range(ATTRIBUTE_SLOTS)}
    features |= {"attributes.rarity": shares[-1], "wishes.met": wished[0], "wishes.rarity": wished[1]}
    if words is not None:
        starts, at = ragged.select(seekers.wishes.starts, np.arange(len(seekers.users)), WISHES_COMPARED)
        tags = seekers.wishes.values[at]
        cosines = row_products(words.tag_terms.take(tags), words.job_terms, candidates.take(ragged.owners(starts)))
        in_words = summarise(starts, candidates.starts, cosines)
        features |= {"wishes.words": in_words.best, "wishes.more_words": in_words.second_best}
        alike = np.flatnonzero((wish < 0) & (in_words.best > FAINT))
        alike = alike[_has_every_term(words, candidates.values[alike], tags[in_words.source[alike]])]
        wish[alike] = tags[in_words.source[alike]]
    return Matches(features, wish)


def _has_every_term(words: Words, jobs: Ints, tags: Ints) -> Bools:
    """Sharing one word does not meet a wish: "part time" is not "full time"."""
    asked, held = words.tag_terms.take(tags), words.job_terms.take(jobs)
    asked, held = (terms._replace(weights=np.ones_like(terms.weights)) for terms in (asked, held))
    pairs = Rows(np.arange(len(jobs) + 1), np.arange(len(jobs), dtype=np.int32))
    return row_products(asked, held, pairs) == np.diff(asked.starts)


@compiled
def _match_tags(
    touched: Sparse, wishes: Rows, job_tags: Rows, candidates: Rows, slots: Ints, rarity: Floats
) -> tuple[Floats, Floats, Ints]:
    count = len(candidates.values)
    shares, wished = np.zeros((ATTRIBUTE_SLOTS + 1, count), np.float32), np.zeros((2, count), np.float32)
    rarest_wish = np.full(count, -1, np.int32)
    share_of, is_wished = np.zeros(len(slots), np.float32), np.zeros(len(slots), np.bool_)
    for user in range(touched.size[0]):
        history = range(touched.starts[user], touched.starts[user + 1])
        own_wishes = wishes.values[wishes.starts[user] : wishes.starts[user + 1]]
        total = touched.weights[history.start : history.stop].sum()
        for at in history:
            for position in range(job_tags.starts[touched.columns[at]], job_tags.starts[touched.columns[at] + 1]):
                share_of[job_tags.values[position]] += touched.weights[at] / total
        is_wished[own_wishes] = True

        for at in range(candidates.starts[user], candidates.starts[user + 1]):
            for position in range(job_tags.starts[candidates.values[at]], job_tags.starts[candidates.values[at] + 1]):
                tag = job_tags.values[position]
                shares[slots[tag], at] += share_of[tag]
                shares[-1, at] += share_of[tag] * rarity[tag]
                if is_wished[tag]:
                    wished[0, at] += 1
                    wished[1, at] += rarity[tag]
                    if rarest_wish[at] < 0 or rarity[tag] > rarity[rarest_wish[at]]:
                        rarest_wish[at] = tag

        is_wished[own_wishes] = False
        for at in history:
            for position in range(job_tags.starts[touched.columns[at]], job_tags.starts[touched.columns[at] + 1]):
                share_of[job_tags.values[position]] = 0
    return shares, wished, rarest_wish
