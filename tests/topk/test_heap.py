import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from jobrec.topk import drain, lowest, new_heap, push

SCORES = st.sampled_from([0.0, -0.0, 1.0, -1.0]) | st.floats(width=32, allow_nan=False)


@settings(derandomize=True, deadline=None, database=None)
@given(st.dictionaries(st.integers(0, 2**31 - 2), SCORES, max_size=60), st.integers(1, 40))
def test_the_heap_keeps_what_sorting_keeps(pairs, k):
    heap, items, scores = new_heap(k), np.empty(k, np.int32), np.empty(k, np.float32)
    for item, score in pairs.items():
        push(heap, item, score)
    best = sorted([*pairs.items(), *[(-1, -np.inf)] * k], key=lambda pair: (-pair[1], pair[0]))[:k]
    assert lowest(heap) == best[-1][1]
    drain(heap, items, scores)
    assert list(zip(items.tolist(), scores.tolist(), strict=True)) == best
    np.testing.assert_array_equal(heap, new_heap(k))
