"""The inner loop: which pairs of a few queries and a panel of items could beat the queries' k-th scores."""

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


def _span_products(b: Builder, queries: ir.Value, items: ir.Value) -> list[ir.Value]:
    """The dot products over one span, as two registers for each query."""
    sums = [b.variable(b.splat(b.load(b.at(queries, WORDS * BLOCK + cell // 2)), LANES)) for cell in range(2 * BLOCK)]
    with b.repeat(I64(WORDS)) as word:
        row, column = b.at(items, b.mul(word.index, I64(PANEL))), b.at(queries, b.mul(word.index, I64(BLOCK)))
        halves = b.read(row, _INTS), b.read(b.at(row, LANES), _INTS)
        for cell, cell_sums in enumerate(sums):
            query = b.splat(b.load(b.at(column, cell // 2)), LANES)
            b.store(_multiply_add(b, b.load(cell_sums), halves[cell % 2], query), cell_sums)
    return [_add_halves(b, b.load(cell_sums)) if NARROW_SUMS else b.load(cell_sums) for cell_sums in sums]


@vector_code(types.none)
def sieve(
    b: Builder,
    query_codes: ir.Value,  # [span, word, query], with one more word a span that cancels the items' offset
    query_scales: ir.Value,
    slacks: ir.Value,
    cutoffs: ir.Value,
    item_codes: ir.Value,  # [panel, span, word, item]
    item_scales: ir.Value,
    bias: ir.Value,
    spans: ir.Value,
    panel: ir.Value,
    survivors: ir.Value,  # [query, item] bits
) -> None:
    """Set a bit for each pair whose upper bound, (product + slack) * scales + bias, is above the query's cutoff."""

    def of_query(array: ir.Value, query: int) -> ir.Value:
        return b.splat(b.load(b.at(array, query)), LANES)

    totals = [b.variable(of_query(slacks, cell // 2)) for cell in range(2 * BLOCK)]
    with b.repeat(spans) as span:
        queries = b.at(query_codes, b.mul(span.index, I64((WORDS + 1) * BLOCK)))
        items = b.at(item_codes, b.mul(b.add(b.mul(panel, spans), span.index), I64(WORDS * PANEL)))
        for total, products in zip(totals, _span_products(b, queries, items), strict=True):
            b.store(b.add(b.load(total), products), total)
    item_scales, bias = (b.at(array, b.mul(panel, I64(PANEL))) for array in (item_scales, bias))
    survivors = b.at(b.bitcast(survivors, _BITS.as_pointer()), panel)
    for query in range(BLOCK):
        bits = _BITS(0)
        for half in range(2):
            bound = b.sitofp(b.load(totals[2 * query + half]), _FLOATS)
            bound = b.fmul(bound, b.read(b.at(item_scales, half * LANES), _FLOATS))
            terms = bound, of_query(query_scales, query), b.read(b.at(bias, half * LANES), _FLOATS)
            bound = b.llvm(f"fmuladd.v{LANES}f32", _FLOATS, *terms)
            above = b.bitcast(b.fcmp_ordered(">", bound, of_query(cutoffs, query)), ir.IntType(LANES))
            bits = b.or_(bits, b.shl(b.zext(above, _BITS), _BITS(half * LANES)))
        b.store(bits, b.at(survivors, query * TILE // PANEL))
