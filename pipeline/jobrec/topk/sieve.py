"""The inner loop: which pairs of a few queries and a panel of items could beat the queries' k-th scores."""

from functools import partial

from llvmlite import ir
from numba import config, types
from numba.core.codegen import get_host_cpu_features

from jobrec.topk.codes import WORDS
from jobrec.topk.simd import F32, I8, I16, I32, I64, Builder, vector_code

_CHOSEN = config.CPU_FEATURES  # type: ignore[attr-defined]
_FEATURES = (get_host_cpu_features() if _CHOSEN is None else _CHOSEN).split(",")
INSTRUCTIONS = next((name for name in ("avx512vnni", "avxvnni", "avx2", "dotprod") if f"+{name}" in _FEATURES), "plain")
LANES = {"avx512vnni": 16, "avxvnni": 8, "avx2": 8}.get(INSTRUCTIONS, 4)  # words in a register
ITEM_OFFSET = 128 if INSTRUCTIONS.startswith("avx") else 0  # x86 multiplies unsigned bytes by signed ones
NARROW_SUMS = INSTRUCTIONS == "avx2"

# Six queries by two registers of items are twelve sums, which leaves four of AVX2's registers for operands.
BLOCK, PANEL = 6, 2 * LANES
QUERY_WORDS = WORDS + 1  # the last starts a span's sums, and cancels the items' offset
TILE = 1024  # items that are rounded at a time; their codes stay in the L2 cache

_BYTES, _SHORTS = ir.VectorType(I8, 4 * LANES), ir.VectorType(I16, 2 * LANES)
_INTS, _FLOATS, _BITS = ir.VectorType(I32, LANES), ir.VectorType(F32, LANES), ir.IntType(PANEL)


def _multiply_add(b: Builder, sums: ir.Value, items: ir.Value, query: ir.Value) -> ir.Value:
    """To each word of the sums, add the dot product of that word's four bytes in the items and in the query."""
    items, query = b.bitcast(items, _BYTES), b.bitcast(query, _BYTES)
    if INSTRUCTIONS == "avx2":  # the offset makes these sums wrap on the way, but their end is in range
        products = b.llvm("x86.avx2.pmadd.ub.sw", _SHORTS, items, query)
        return b.bitcast(b.add(b.bitcast(sums, _SHORTS), products), _INTS)
    if INSTRUCTIONS == "dotprod":
        return b.llvm("aarch64.neon.sdot.v4i32.v16i8", _INTS, sums, items, query)
    if INSTRUCTIONS != "plain":
        operands = (b.bitcast(operand, _INTS) for operand in (items, query))
        return b.llvm(f"x86.avx512.vpdpbusd.{32 * LANES}", _INTS, sums, *operands)
    wide = ir.VectorType(I16, 4 * LANES)
    products = b.mul(b.sext(items, wide), b.sext(query, wide))
    pairs = b.add(b.pick(products, range(0, 4 * LANES, 2)), b.pick(products, range(1, 4 * LANES, 2)))
    return b.add(sums, _add_halves(b, pairs))


def _add_halves(b: Builder, words: ir.Value) -> ir.Value:
    shorts = b.bitcast(words, _SHORTS)
    if INSTRUCTIONS == "avx2":
        return b.llvm("x86.avx2.pmadd.wd", _INTS, shorts, b.splat(I16(1), 2 * LANES))
    return b.add(*(b.sext(b.pick(shorts, range(half, 2 * LANES, 2)), _INTS) for half in (0, 1)))


def _span_products(b: Builder, rows: int, queries: ir.Value, items: ir.Value) -> list[ir.Value]:
    """The dot products over one span, as two registers for each query."""
    sums = [b.variable(b.splat(b.load(b.at(queries, WORDS * BLOCK + cell // 2)), LANES)) for cell in range(2 * rows)]
    with b.repeat(I64(WORDS)) as word:
        row, column = b.at(items, b.mul(word.index, I64(PANEL))), b.at(queries, b.mul(word.index, I64(BLOCK)))
        halves = b.read(row, _INTS), b.read(b.at(row, LANES), _INTS)
        for cell, cell_sums in enumerate(sums):
            query = b.splat(b.load(b.at(column, cell // 2)), LANES)
            b.store(_multiply_add(b, b.load(cell_sums), halves[cell % 2], query), cell_sums)
    return [_add_halves(b, b.load(cell_sums)) if NARROW_SUMS else b.load(cell_sums) for cell_sums in sums]


def panel_products(b: Builder, rows: int, queries: ir.Value, items: ir.Value, later_spans: ir.Value) -> list[ir.Value]:
    """The dot products of a block's first rows with a panel, over the first span and so many after it."""
    totals = [b.variable(each) for each in _span_products(b, rows, queries, items)]
    with b.repeat(later_spans) as later:
        span = b.add(later.index, I64(1))
        parts = b.at(queries, b.mul(span, I64(QUERY_WORDS * BLOCK))), b.at(items, b.mul(span, I64(WORDS * PANEL)))
        for total, each in zip(totals, _span_products(b, rows, *parts), strict=True):
            b.store(b.add(b.load(total), each), total)
    return [b.load(total) for total in totals]


def _sieve(
    rows: int,
    by_heads: bool,
    b: Builder,
    query_codes: ir.Value,  # [span, QUERY_WORDS, query]
    query_scales: ir.Value,
    slacks: ir.Value,
    query_rests: ir.Value,
    cutoffs: ir.Value,
    item_codes: ir.Value,  # [panel, word, item]
    words: ir.Value,
    item_scales: ir.Value,
    bias: ir.Value,
    item_rests: ir.Value,
    depth: ir.Value,  # how many spans are multiplied
    panels: ir.Value,
    survivors: ir.Value,  # [query, item] bits
) -> None:
    """Set a bit for each pair whose upper bound, (product + slack) * scales + bias, is above the query's cutoff.

    By heads, the product of the rests' norms stands for the spans that are left out, by Cauchy-Schwarz.
    """

    def of_query(array: ir.Value, query: int) -> ir.Value:
        return b.splat(b.load(b.at(array, query)), LANES)

    def of_items(array: ir.Value, half: int) -> ir.Value:
        return b.read(b.at(b.at(array, b.mul(panel.index, I64(PANEL))), half * LANES), _FLOATS)

    def mark(query: int, totals: list[ir.Value]) -> None:
        bits = _BITS(0)
        for half, total in enumerate(totals):
            bound = b.sitofp(b.add(total, of_query(slacks, query)), _FLOATS)
            if by_heads:
                bound = b.multiply_add(of_query(query_rests, query), of_items(item_rests, half), bound)
            bound = b.fmul(bound, of_items(item_scales, half))
            bound = b.multiply_add(bound, of_query(query_scales, query), of_items(bias, half))
            above = b.bitcast(b.fcmp_ordered(">", bound, of_query(cutoffs, query)), ir.IntType(LANES))
            bits = b.or_(bits, b.shl(b.zext(above, _BITS), _BITS(half * LANES)))
        b.store(bits, b.at(b.at(b.bitcast(survivors, _BITS.as_pointer()), panel.index), query * TILE // PANEL))

    # One span has a loop of its own, in which the totals never leave their registers.
    after_first = I64(0), b.sub(depth, I64(1))
    with b.if_else(b.icmp_signed("==", depth, I64(1))) as branches:
        for branch, later_spans in zip(branches, after_first, strict=True):
            with branch, b.repeat(panels) as panel:
                items = b.at(item_codes, b.mul(b.mul(panel.index, words), I64(PANEL)))
                totals = panel_products(b, rows, query_codes, items, later_spans)
                for query in range(rows):
                    mark(query, totals[2 * query : 2 * query + 2])


sieve_one = vector_code(types.none)(partial(_sieve, 1, False))
sieve_block = vector_code(types.none)(partial(_sieve, BLOCK, False))
sieve_heads = vector_code(types.none)(partial(_sieve, BLOCK, True))
