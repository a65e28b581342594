"""A numba value of WIDTH floats, with elementwise arithmetic.

The model's rows are too short for the loop vectoriser, whose set-up would cost more than the
work. These are plain LLVM vectors, which LLVM splits into whatever registers the CPU has.
Nothing checks bounds, so the rows of every array must be padded to a multiple of WIDTH.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

WIDTH = 32
TILE = 8
FLOATS = ir.VectorType(ir.FloatType(), WIDTH)
INTEGERS = ir.VectorType(ir.IntType(32), WIDTH)

Lanes = Any
"""For annotations: the type exists only inside compiled code."""


class LanesType(types.Type):  # type: ignore[misc]
    pass


LANES = LanesType("Lanes")
register_model(LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, FLOATS))


def _spread(builder: Any, number: Any) -> Any:
    first = builder.insert_element(FLOATS(None), number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, INTEGERS(None))


def _operation(emit: Callable[..., Any], result: Any = LANES) -> Any:
    """A compiled function from `emit(builder, *vectors)`. A number stands for WIDTH copies."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vectors = [
            value
            if kind == LANES
            else _spread(builder, context.cast(builder, value, kind, types.float32))
            for kind, value in zip(signature.args, values, strict=True)
        ]
        return emit(builder, *vectors)

    if emit.__code__.co_argcount == 2:
        return intrinsic(lambda typing, a: (result(a), generate))
    return intrinsic(lambda typing, a, b: (result(a, b), generate))


def _call(builder: Any, name: str, *vectors: Any) -> Any:
    kind = ir.FunctionType(FLOATS, [FLOATS] * len(vectors))
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{WIDTH}f32")
    return builder.call(function, vectors)


def _total(builder: Any, vector: Any) -> Any:
    """Add halves in a fixed order, so that the rounding is not the compiler's choice."""
    while size := vector.type.count // 2:
        picks = ir.VectorType(ir.IntType(32), size)
        low = builder.shuffle_vector(vector, vector, picks(list(range(size))))
        high = builder.shuffle_vector(vector, vector, picks(list(range(size, 2 * size))))
        vector = builder.fadd(low, high)
    return builder.extract_element(vector, ir.IntType(32)(0))


def _power_of_two(builder: Any, whole: Any) -> Any:
    """Write whole numbers into the exponent bits. -127 gives zero."""
    exponent = builder.add(builder.fptosi(whole, INTEGERS), INTEGERS([127] * WIDTH))
    return builder.bitcast(builder.shl(exponent, INTEGERS([23] * WIDTH)), FLOATS)


def _flush(builder: Any, vector: Any, least: Any) -> Any:
    """Zero wherever the magnitude is below `least`."""
    small = builder.fcmp_ordered("<", _call(builder, "fabs", vector), least)
    return builder.select(small, FLOATS(None), vector)


spread = _operation(lambda builder, a: a)
sqrt = _operation(lambda builder, a: _call(builder, "sqrt", a))
nearest_whole = _operation(lambda builder, a: _call(builder, "rint", a))
maximum = _operation(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
total = _operation(_total, types.float32)
unfused_add = _operation(lambda builder, a, b: builder.fadd(a, b))
power_of_two = _operation(_power_of_two)
flush = _operation(_flush)


def _define_arithmetic(instruction: str, *operators: Any) -> None:
    # "contract" allows fused multiply-add and no other reordering.
    apply = _operation(
        lambda builder, a, b: getattr(builder, instruction)(a, b, flags=["contract"])
    )
    for function in operators:
        overload(function)(lambda a, b: (lambda a, b: apply(a, b)) if LANES in (a, b) else None)


_define_arithmetic("fadd", operator.add, operator.iadd)
_define_arithmetic("fsub", operator.sub)
_define_arithmetic("fmul", operator.mul)
_define_arithmetic("fdiv", operator.truediv)


def _keep_loops_rolled(builder: Any) -> None:
    """Most loops here turn a few times, so an unrolled one would only run its remainder."""
    builder.function.attributes.add("optsize")


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    _keep_loops_rolled(builder)
    kind = signature.args[0]
    array = context.make_array(kind)(context, builder, values[0])
    return cgutils.get_item_pointer(context, builder, kind, array, values[1:3])


def _load(typing: Any, matrix: Any, row: Any, column: Any) -> Any:
    """matrix[row, column : column + WIDTH]"""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = _address(context, builder, signature, values)
        return builder.load(builder.bitcast(address, FLOATS.as_pointer()), align=4)

    return LANES(matrix, types.intp, types.intp), generate


def _store(typing: Any, matrix: Any, row: Any, column: Any, vector: Any) -> Any:
    """matrix[row, column : column + WIDTH] = vector"""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = _address(context, builder, signature, values)
        builder.store(values[3], builder.bitcast(address, FLOATS.as_pointer()), align=4)
        return context.get_dummy_value()

    return types.none(matrix, types.intp, types.intp, LANES), generate


def _broadcast(typing: Any, matrix: Any, row: Any, column: Any) -> Any:
    """matrix[row, column] in every lane, without numba's test for a negative index."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _spread(builder, builder.load(_address(context, builder, signature, values)))

    return LANES(matrix, types.intp, types.intp), generate


def _transpose_tile(typing: Any, out: Any, matrix: Any, row: Any, column: Any) -> Any:
    """out[column:][:TILE, row:][:, :TILE] = matrix[row:][:TILE, column:][:, :TILE].T"""
    vector = ir.VectorType(ir.FloatType(), TILE)
    picks = ir.VectorType(ir.IntType(32), TILE)
    # Each of these is one instruction on x86: interleave singles, then pairs, then halves.
    singles = [0, 8, 1, 9, 4, 12, 5, 13], [2, 10, 3, 11, 6, 14, 7, 15]
    pairs = [0, 1, 8, 9, 4, 5, 12, 13], [2, 3, 10, 11, 6, 7, 14, 15]
    halves = [0, 1, 2, 3, 8, 9, 10, 11], [4, 5, 6, 7, 12, 13, 14, 15]

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def line(array: int, first: Any, offset: int, start: Any) -> Any:
            place = values[array], builder.add(first, first.type(offset)), start
            address = _address(context, builder, signature, place)
            return builder.bitcast(address, vector.as_pointer())

        lines = [builder.load(line(1, values[2], i, values[3]), align=4) for i in range(TILE)]
        for gap, masks in (1, singles), (2, pairs), (4, halves):
            lines = [
                builder.shuffle_vector(lines[i & ~gap], lines[i | gap], picks(masks[i // gap % 2]))
                for i in range(TILE)
            ]
        for i, found in zip((0, 2, 1, 3, 4, 6, 5, 7), lines, strict=True):
            builder.store(found, line(0, values[3], i, values[2]), align=4)
        return context.get_dummy_value()

    return types.none(out, out, types.intp, types.intp), generate


def _assume_narrow(typing: Any, nested: Any) -> Any:
    """Tell the compiler that each array of floats with rows, in nested tuples, is WIDTH wide."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def visit(kind: Any, value: Any) -> None:
            if isinstance(kind, types.BaseTuple):
                for member in zip(kind, cgutils.unpack_tuple(builder, value), strict=True):
                    visit(*member)
            elif isinstance(kind, types.Array) and kind.dtype == types.float32 and kind.ndim > 1:
                shape = context.make_array(kind)(context, builder, value).shape
                width = builder.extract_value(shape, kind.ndim - 1)
                builder.assume(builder.icmp_signed("==", width, width.type(WIDTH)))

        _keep_loops_rolled(builder)
        visit(nested, values[0])
        return context.get_dummy_value()

    return types.none(nested), generate


assume_narrow = intrinsic(_assume_narrow)
load = intrinsic(_load)
store = intrinsic(_store)
broadcast = intrinsic(_broadcast)
transpose_tile = intrinsic(_transpose_tile)
