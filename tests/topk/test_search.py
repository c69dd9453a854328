import os
import subprocess
import sys

import numpy as np
import pytest
import torch

from jobrec.sparse import Sparse
from jobrec.topk import Index, Mask, Rows, allows, device, pair_scores, search, streaming, top_k

DEVICES = [None, "cpu", *(["cuda"] if torch.cuda.is_available() else [])]


@pytest.fixture(params=DEVICES, ids=lambda name: f"torch-{name}" if name else "numba")
def any_device(request, monkeypatch):
    monkeypatch.setattr(device, "choose", lambda *_: request.param)


def normal(seed, *shape):
    return np.random.default_rng(seed).standard_normal(shape, np.float32)


def plain_scores(queries, items, bias=None):
    """The float32 sum in its documented order, by numpy alone."""
    queries, items = (np.pad(vectors, [(0, 0), (0, -vectors.shape[1] % 64)]) for vectors in (queries, items))

    def fold(values, size):
        while values.shape[-1] > size:
            values = np.add(*np.split(values, 2, axis=-1))
        return values

    def row(query):
        spans = np.split(items * query, len(query) // 64, axis=1)
        return fold(sum(fold(span, 8) for span in spans), 1)[:, 0]

    return np.array([row(query) for query in queries]) + (0 if bias is None else bias)


def assert_brute_force(queries, items, k, mask=None, allowed=True, bias=None):
    scores = np.where(allowed, plain_scores(queries, items, bias), -np.inf)
    scores = np.pad(scores, [(0, 0), (0, k)], constant_values=-np.inf)
    order = np.argsort(-scores, axis=1, kind="stable")[:, :k]
    best = np.take_along_axis(scores, order, axis=1)
    index = Index(items, np.ones(len(items), bool) if mask is None else mask.available, bias)
    for top in top_k(queries, items, k, mask, bias), index.top_k(queries, k, mask):
        np.testing.assert_array_equal(top.items, np.where(best > -np.inf, order, -1))
        np.testing.assert_array_equal(top.scores, best)


def as_rows(flags):
    return Rows.of(*np.nonzero(flags), len(flags))


def random_rules(n, m):
    """A mask with every kind of rule, and the same as a dense matrix."""
    random = np.random.default_rng(7)
    groups = np.repeat(np.arange(4, dtype=np.int32), [1, 3, 6, 10])
    available, excluded = random.random(m) < 0.8, random.random((n, m)) < 0.1
    item_tags, demands = random.random((m, 20)) < 0.3, random.random((m, 20)) < 0.03
    blocked, required, held = (random.random((n, 20)) < share for share in (0.05, 0.12, 0.5))
    allowed = available & ~excluded & ~(blocked @ item_tags.T)
    for group in range(4):
        wanted, demanded = required & (groups == group), demands & (groups == group)
        allowed &= ~wanted.any(1)[:, None] | (wanted @ item_tags.T)
        allowed &= ~demanded.any(1) | (held @ demanded.T)
    return Mask(available, *map(as_rows, (excluded, item_tags, blocked, required, demands, held)), groups), allowed


@pytest.mark.parametrize("width", [1, 7, 64, 65, 128, 200, 256])
@pytest.mark.parametrize(("n", "m", "k"), [(1, 300, 10), (7, 2500, 1), (37, 1500, 100), (9, 5, 8)])
def test_lists_equal_brute_force(any_device, n, m, k, width):
    assert_brute_force(normal(0, n, width), normal(1, m, width), k, bias=normal(2, m) if width % 2 else None)


HARD_VECTORS = {
    "identical": lambda vectors: np.ones_like(vectors),
    "zero": lambda vectors: vectors * (vectors[:, :1] > 0),
    "few values": lambda vectors: np.tile(vectors[:5], (len(vectors), 1))[: len(vectors)],
    "closer than a code": lambda vectors: normal(5, vectors.shape[1]) + vectors * 1e-3,
    "closer than float32": lambda vectors: normal(5, vectors.shape[1]) + vectors * 1e-7,
    "signs": np.sign,
    "one-hot": lambda vectors: (vectors == vectors.max(1, keepdims=True)).astype(np.float32),
    "heavy tails": lambda vectors: vectors**5,
    "norms far apart": lambda vectors: vectors * 10 ** (3 * vectors[:, :1]),
    "underflowing": lambda vectors: vectors * 1e-22,
    "huge": lambda vectors: vectors * 1e13,
}


@pytest.mark.parametrize("name", HARD_VECTORS)
def test_hard_vectors_equal_brute_force(any_device, name):
    queries, items = HARD_VECTORS[name](normal(0, 33, 128)), HARD_VECTORS[name](normal(1, 2100, 128))
    assert_brute_force(queries, items, 30)
    assert_brute_force(queries, items, 3, bias=np.round(normal(2, 2100)))


@pytest.mark.parametrize("filled", [2, 3, 4, 8, 11, 12, 16, 32, 64])
def test_the_largest_sums_of_codes_do_not_overflow(filled):
    """Parallel vectors with equal entries reach the limits of both a pair of products and a lane."""
    items = normal(0, 1200, 64) * 0.05
    items[-2:] = np.arange(64) < filled
    items[-1] *= -1
    assert_brute_force(np.tile(items[-2:], (3, 1)), items, 1)


@pytest.mark.parametrize("rounded", ["query", "item"])
def test_rounding_errors_that_all_point_one_way_lose_nothing(rounded):
    """The last item wins by a hair, and its codes understate its score by nearly the whole bound."""
    just_under_half = np.float32([1, *[0.49 / (64 if rounded == "query" else 127)] * 63])
    flat = np.float32([0, *[1] * 63])
    query, best = (just_under_half, flat) if rounded == "query" else (flat, just_under_half)
    items = np.tile(best, (1500, 1))
    items[-1] *= 1.0001
    assert top_k(np.tile(query, (6, 1)), items, 1).items.tolist() == [[1499]] * 6


@pytest.mark.parametrize("width", [128, 200, 256])
@pytest.mark.parametrize("told_by", ["everything", "the rest", "nothing"])
def test_ruling_pairs_out_by_their_heads_loses_nothing(monkeypatch, width, told_by):
    """Enough queries and tiles for heads to be tried, on clusters that show in them, or only after them."""
    monkeypatch.setattr(search, "count_threads", lambda _: 1)
    centres = normal(0, 150, width) * (told_by != "nothing")
    if told_by == "the rest":
        centres[:, : width // 2] = 0
    vectors = centres[np.arange(12_000) % 150] + 0.1 * normal(1, 12_000, width)
    queries, items = vectors[:103], vectors[103:]
    bias = normal(2, len(items)) if width == 200 else None
    exact = queries.astype(float) @ items.T + (0 if bias is None else bias)
    top = top_k(queries, items, 5, bias=bias)
    np.testing.assert_allclose(top.scores, -np.sort(-exact)[:, :5], rtol=1e-5, atol=1e-5)


def test_an_index_finds_only_the_items_that_were_available_when_it_was_made():
    index = Index(normal(1, 500, 8), np.arange(500) < 3)
    assert sorted(index.top_k(normal(0, 1, 8), 4).items[0]) == [-1, 0, 1, 2]


def test_a_guess_that_is_too_high_costs_no_item(any_device):
    items = normal(1, 3000, 8)
    items[:: search.SAMPLE_STEP] *= 100
    excluded = np.random.default_rng(0).random((40, 3000)) < 0.2
    assert_brute_force(normal(0, 40, 8), items, 100, Mask.of(np.ones(3000, bool), as_rows(excluded)), ~excluded)


@pytest.mark.parametrize("n", [3, 60])
def test_every_rule_holds_in_the_lists(any_device, n):
    mask, allowed = random_rules(n, 4000)
    assert_brute_force(normal(0, n, 16), normal(1, 4000, 16), 50, mask, allowed)


def test_allows_equals_the_rules_written_as_matrices():
    mask, allowed = random_rules(30, 60)
    assert 100 < allowed.sum() < 1700
    assert [[allows(mask, query, item) for item in range(60)] for query in range(30)] == allowed.tolist()


@pytest.mark.parametrize("batch", [1, 5, 48])
@pytest.mark.parametrize("cores", [1, 2, 6])
def test_batches_and_threads_change_no_bit(monkeypatch, batch, cores):
    queries, items, (mask, _) = normal(0, 48, 64), np.round(normal(1, 9000, 64)), random_rules(48, 9000)
    whole = top_k(queries, items, 40, mask)
    monkeypatch.setattr(search, "count_threads", lambda _: cores)
    parts = [top_k(queries[rows], items, 40, mask.take(rows)) for rows in np.array_split(np.arange(48), 48 // batch)]
    for expected, got in zip(whole, zip(*parts, strict=True), strict=True):
        assert np.concatenate(got).tobytes() == expected.tobytes()


def test_pair_scores_are_the_scores_of_the_lists():
    queries, items, bias = normal(0, 20, 100), normal(1, 500, 100), normal(2, 500)
    chosen = np.random.default_rng(3).random((20, 500)) < 0.05
    scores = pair_scores(queries, items, as_rows(chosen), bias)
    np.testing.assert_array_equal(scores, plain_scores(queries, items, bias)[chosen])
    np.testing.assert_allclose(scores, (queries.astype(float) @ items.T + bias)[chosen], atol=1e-5)


def test_chosen_rows_of_a_streamed_file_score_and_add_up_the_same(tmp_path, monkeypatch):
    queries, items, bias = normal(0, 20, 32), normal(1, 5000, 32), normal(2, 5000)
    chosen = np.random.default_rng(3).random((20, 5000)) < 0.05
    np.save(tmp_path / "items.npy", items)
    monkeypatch.setattr(streaming, "STRETCH_BYTES", 100_000)
    file = np.load(tmp_path / "items.npy", mmap_mode="r")

    scores = pair_scores(queries, file, as_rows(chosen), bias)

    np.testing.assert_array_equal(scores, plain_scores(queries, items, bias)[chosen])
    np.testing.assert_allclose(Sparse.of_rows(as_rows(chosen), 5000).dense_product(file), chosen @ items, atol=1e-3)


def test_a_mapped_file_is_streamed(any_device, tmp_path, monkeypatch):
    monkeypatch.setattr(streaming, "STRETCH_BYTES", 100_000)
    np.save(tmp_path / "items.npy", normal(1, 5000, 32))
    assert_brute_force(normal(0, 40, 32), np.load(tmp_path / "items.npy", mmap_mode="r")[10:], 50)


@pytest.mark.parametrize(("n", "m"), [(0, 10), (2, 0), (40, 0)])
def test_nothing_to_search(n, m):
    top = top_k(normal(0, n, 4), normal(1, m, 4), 50)
    assert top.items.tolist() == [[-1] * 50] * n
    assert top.scores.tolist() == [[-np.inf] * 50] * n


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
@pytest.mark.parametrize("where", ["queries", "items", "bias"])
@pytest.mark.parametrize("n", [1, 40])
def test_numbers_that_are_not_finite_raise(any_device, n, where, value):
    arrays = {"queries": normal(0, n, 70), "items": normal(1, 1500, 70), "bias": normal(2, 1500)}
    arrays[where].flat[-1] = value
    with pytest.raises(ValueError, match="NaN"):
        top_k(k=5, **arrays)
    with pytest.raises(ValueError, match="NaN"):
        pair_scores(candidates=Rows.of([n - 1], [1499], n), **arrays)


@pytest.mark.parametrize("n", [1, 40])
def test_scores_that_overflow_raise(any_device, n):
    with pytest.raises(ValueError, match="too large"):
        top_k(normal(0, n, 8) * 1e25, normal(1, 9, 8) * 1e25, 2)


def test_shapes_that_do_not_fit_raise(tmp_path):
    queries, items = normal(0, 2, 4), normal(1, 3, 4)
    fits = Mask.of(np.ones(3, bool), Rows.empty(2))
    for message, call in {
        "at least 1": lambda: top_k(queries, items, 0),
        "one width": lambda: top_k(queries, items.T, 1),
        "bias": lambda: top_k(queries, items, 1, bias=normal(0, 2)),
        "available": lambda: top_k(queries, items[:2], 1, fits),
        "excluded": lambda: top_k(queries[:1], items, 1, fits),
        "required": lambda: top_k(queries, items, 1, fits._replace(required=Rows.of([0], [5], 2))),
        "candidates": lambda: pair_scores(queries, items, Rows.of([0], [3], 2)),
        "float32": lambda: top_k(queries, np.memmap(tmp_path / "wide", np.float64, "w+", shape=(3, 4)), 1),
    }.items():
        with pytest.raises(ValueError, match=message):
            call()


IN_A_NEW_PROCESS = """
import sys
import numpy as np
from jobrec.sparse import Sparse
from jobrec.topk import scan, sieve, top_k
vectors = np.random.default_rng(0).standard_normal((3000, 100), np.float32)
print(np.concatenate(top_k(vectors[:40], vectors, 30), axis=1).tobytes().hex())
print(sieve.INSTRUCTIONS, "torch" in sys.modules, bool(scan.scan.stats.cache_misses))
"""


def in_a_new_process(**environment):
    command = [sys.executable, "-c", IN_A_NEW_PROCESS]
    lists, *facts = subprocess.check_output(command, env=os.environ | environment, text=True).split()
    vectors = normal(0, 3000, 100)
    assert lists == np.concatenate(top_k(vectors[:40], vectors, 30), axis=1).tobytes().hex()
    return facts


def test_a_new_process_neither_compiles_nor_imports_torch():
    top_k(normal(0, 9, 4), normal(1, 9, 4), 1)
    assert in_a_new_process()[1:] == ["False", "False"]


def test_a_processor_without_byte_instructions_gives_the_same_bits():
    assert in_a_new_process(NUMBA_CPU_NAME="generic")[0] == "plain"
