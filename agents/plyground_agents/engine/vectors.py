"""SIMD vectors of 32-bit floats, which stay in the processor's registers.

Multiplying and adding are kept apart, so that every processor rounds alike.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, register_model

_INDEX = ir.IntType(32)


class _Vector(types.Type):  # type: ignore[misc]
    def __init__(self, width: int) -> None:
        self.width = width
        super().__init__(f"Vector({width})")


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _Vector) -> None:
        super().__init__(manager, kind, ir.VectorType(ir.FloatType(), kind.width))


def loader(width: int) -> Any:
    """Make a function that loads `width` floats from an address."""

    @intrinsic
    def load(_: Any, address: Any) -> Any:
        row = ir.VectorType(ir.FloatType(), width)
        return _Vector(width)(types.int64), lambda _, builder, __, args: builder.load(
            builder.inttoptr(args[0], row.as_pointer()), align=4
        )

    return load


@intrinsic
def store(_: Any, address: Any, row: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, args: Any) -> None:
        builder.store(args[1], builder.inttoptr(args[0], args[1].type.as_pointer()), align=4)

    return types.void(types.int64, row), emit


@intrinsic
def plus(_: Any, one: Any, other: Any) -> Any:
    return one(one, other), lambda _, builder, __, args: builder.fadd(*args)


@intrinsic
def times(_: Any, row: Any, factor: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        first = builder.insert_element(args[0].type(None), args[1], _INDEX(0))
        everywhere = builder.shuffle_vector(first, first, ir.VectorType(_INDEX, row.width)(None))
        return builder.fmul(args[0], everywhere)

    return row(row, types.float32), emit


@intrinsic
def relu(_: Any, row: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        zeros = args[0].type(None)
        return builder.select(builder.fcmp_ordered(">", args[0], zeros), args[0], zeros)

    return row(row), emit


@intrinsic
def float_at(_: Any, address: Any) -> Any:
    return types.float32(types.int64), lambda _, builder, __, args: builder.load(
        builder.inttoptr(args[0], ir.FloatType().as_pointer())
    )
