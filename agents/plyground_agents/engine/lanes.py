"""Rows of 32-bit floats that stay in the processor's vector registers.

Multiplying and adding are kept apart, so that every processor rounds alike.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, register_model

_PLACE = ir.IntType(32)


class _Lanes(types.Type):  # type: ignore[misc]
    def __init__(self, width: int) -> None:
        self.width = width
        super().__init__(f"Lanes({width})")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _Lanes) -> None:
        super().__init__(manager, kind, ir.VectorType(ir.FloatType(), kind.width))


def loader(width: int) -> Any:
    """Gives a function that reads so many floats from an address."""

    @intrinsic
    def load(_: Any, address: Any) -> Any:
        row = ir.VectorType(ir.FloatType(), width)
        return _Lanes(width)(types.int64), lambda _, builder, __, args: builder.load(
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
        first = builder.insert_element(args[0].type(None), args[1], _PLACE(0))
        everywhere = builder.shuffle_vector(first, first, ir.VectorType(_PLACE, row.width)(None))
        return builder.fmul(args[0], everywhere)

    return row(row, types.float32), emit


@intrinsic
def rectified(_: Any, row: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        zeros = args[0].type(None)
        return builder.select(builder.fcmp_ordered(">", args[0], zeros), args[0], zeros)

    return row(row), emit


@intrinsic
def float_at(_: Any, address: Any) -> Any:
    return types.float32(types.int64), lambda _, builder, __, args: builder.load(
        builder.inttoptr(args[0], ir.FloatType().as_pointer())
    )
