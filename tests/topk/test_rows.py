from itertools import pairwise

import pytest

from jobrec.topk import Rows


def as_lists(rows):
    return [rows.values[start:end].tolist() for start, end in pairwise(rows.starts)]


def test_pairs_are_sorted_and_counted_once():
    assert as_lists(Rows.of([2, 0, 2, 2], [2**31 - 1, 0, 4, 4], 4)) == [[0], [], [4, 2**31 - 1], []]
    assert as_lists(Rows.of([], [], 2)) == as_lists(Rows.empty(2)) == [[], []]


def test_take_keeps_the_order_asked_for():
    assert as_lists(Rows.of([0, 0, 2], [1, 5, 3], 3).take([2, 1, 0, 2])) == [[3], [], [1, 5], [3]]


@pytest.mark.parametrize(("rows", "values"), [([2], [0]), ([-1], [0]), ([0], [-1]), ([0], [2**31]), ([0, 1], [0])])
def test_pairs_out_of_range_raise(rows, values):
    with pytest.raises(ValueError, match=r"row numbers|values"):
        Rows.of(rows, values, 2)


def test_taking_a_row_that_is_not_there_raises():
    with pytest.raises(ValueError, match="row numbers"):
        Rows.empty(2).take([2])
