"""A small vocabulary for writing vector code, which numba's own vectoriser does not reach, as LLVM IR."""

from collections.abc import Callable, Iterable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

I8, I16, I32, I64, F32 = ir.IntType(8), ir.IntType(16), ir.IntType(32), ir.IntType(64), ir.FloatType()


class Builder:
    """llvmlite's IRBuilder, with operations on whole vectors added."""

    def __init__(self, builder: ir.IRBuilder) -> None:
        self.builder = builder

    def __getattr__(self, name: str) -> Any:
        return getattr(self.builder, name)

    def at(self, array: ir.Value, index: ir.Value | int) -> ir.Value:
        return self.gep(array, [I64(index) if isinstance(index, int) else index])

    def read(self, address: ir.Value, kind: ir.Type) -> ir.Value:
        return self.load(self.bitcast(address, kind.as_pointer()), align=1)

    def pick(self, vector: ir.Value, lanes: Iterable[int]) -> ir.Value:
        lanes = list(lanes)
        return self.shuffle_vector(vector, vector, ir.VectorType(I32, len(lanes))(lanes))

    def write(self, address: ir.Value, value: ir.Value) -> None:
        self.store(value, self.bitcast(address, value.type.as_pointer()), align=1)

    def transposed(self, vectors: list[ir.Value]) -> list[ir.Value]:
        """For each lane, a vector of that lane of each of these."""
        lanes, power_of_two = vectors[0].type.count, 1 << (len(vectors) - 1).bit_length()
        joined = (vectors * 2)[:power_of_two]
        while len(joined) > 1:  # interleave the first half with the second, until one is left
            size, half = joined[0].type.count, len(joined) // 2
            order = ir.VectorType(I32, 2 * size)([lane + side * size for lane in range(size) for side in (0, 1)])
            joined = [
                self.shuffle_vector(left, right, order)
                for left, right in zip(joined[:half], joined[half:], strict=True)
            ]
        step = joined[0].type.count // lanes
        return [self.pick(joined[0], range(lane * step, lane * step + len(vectors))) for lane in range(lanes)]

    def splat(self, scalar: ir.Value, lanes: int) -> ir.Value:
        return self.pick(self.insert_element(ir.VectorType(scalar.type, 1)(None), scalar, I32(0)), [0] * lanes)

    def fold(self, vector: ir.Value, lanes: int) -> ir.Value:
        """Add the upper half of a float vector to the lower half, until so many lanes are left."""
        while (size := vector.type.count) > lanes:
            vector = self.fadd(self.pick(vector, range(size // 2)), self.pick(vector, range(size // 2, size)))
        return vector

    def total(self, vector: ir.Value) -> ir.Value:
        return self.extract_element(self.fold(vector, 1), I32(0))

    def llvm(self, name: str, result: ir.Type, *arguments: ir.Value) -> ir.Value:
        """Call one of LLVM's intrinsic functions."""
        kind = ir.FunctionType(result, [argument.type for argument in arguments])
        return self.call(cgutils.get_or_insert_function(self.module, kind, f"llvm.{name}"), arguments)

    def multiply_add(self, left: ir.Value, right: ir.Value, term: ir.Value) -> ir.Value:
        return self.llvm(f"fmuladd.v{term.type.count}f32", term.type, left, right, term)

    def variable(self, value: ir.Value) -> ir.Value:
        return cgutils.alloca_once_value(self.builder, value)

    def repeat(self, count: ir.Value) -> Any:
        """A loop, as a context manager whose value has the counter as `index`."""
        return cgutils.for_range(self.builder, count)


def vector_code(result: types.Type) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Make a function that emits IR callable from compiled code. An array reaches it as a pointer to its data."""

    def decorate(emit: Callable[..., Any]) -> Callable[..., Any]:
        def generate(context: Any, builder: ir.IRBuilder, signature: Any, packed: Any) -> ir.Value:
            arguments = [
                context.make_array(kind)(context, builder, value).data if isinstance(kind, types.Array) else value
                for kind, value in zip(signature.args[0], cgutils.unpack_tuple(builder, packed[0]), strict=True)
            ]
            value = emit(Builder(builder), *arguments)
            if isinstance(value, tuple):
                return context.make_tuple(builder, result, value)
            return context.get_dummy_value() if value is None else value

        return intrinsic(lambda _, *kinds: (result(types.StarArgTuple.from_types(kinds)), generate))

    return decorate


@vector_code(types.int64)
def count_ones(b: Builder, word: ir.Value) -> ir.Value:
    return b.ctpop(word)


@vector_code(types.int64)
def lowest_bit(b: Builder, word: ir.Value) -> ir.Value:
    return b.cttz(word, ir.IntType(1)(1))
