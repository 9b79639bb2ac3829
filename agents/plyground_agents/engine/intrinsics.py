"""Processor operations that compiled code needs and Python cannot express."""

import functools
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, overload

from plyground_games import bits

_INT64, _INT1, _INT32 = ir.IntType(64), ir.IntType(1), ir.IntType(32)


@intrinsic
def words_at(_: Any, address: Any) -> Any:
    """Cast an address to a pointer. An array would have its references counted at every call."""
    pointer = types.CPointer(types.int64)
    return pointer(types.int64), lambda context, builder, _, args: builder.inttoptr(
        args[0], context.get_value_type(pointer)
    )


@intrinsic
def store_value(_: Any, address: Any, value: Any) -> Any:
    """Write a value, such as a position, to memory."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> None:
        pointer = builder.inttoptr(args[0], context.get_data_type(value).as_pointer())
        context.pack_value(builder, value, args[1], pointer, align=1)

    return types.void(types.int64, value), emit


@intrinsic
def load_value(_: Any, address: Any, example: Any) -> Any:
    """Read what `store_value` wrote, which has the type of `example`."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        pointer = builder.inttoptr(args[0], context.get_data_type(example).as_pointer())
        return context.unpack_value(builder, example, pointer, align=1)

    return example(types.int64, example), emit


@intrinsic
def prefetch(_: Any, address: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, args: Any) -> None:
        pointer = builder.inttoptr(args[0], ir.IntType(8).as_pointer())
        kind = ir.FunctionType(ir.VoidType(), [pointer.type, _INT32, _INT32, _INT32])
        instruction = builder.module.declare_intrinsic("llvm.prefetch", [pointer.type], kind)
        builder.call(instruction, [pointer, _INT32(0), _INT32(3), _INT32(1)])

    return types.void(types.int64), emit


@intrinsic
def highest_bit(_: Any, word: Any) -> Any:
    return types.int64(types.int64), lambda _, builder, __, args: builder.sub(
        _INT64(63), builder.ctlz(args[0], _INT1(0))
    )


@intrinsic
def _count(_: Any, word: Any) -> Any:
    return types.int64(types.int64), lambda _, builder, __, args: builder.ctpop(args[0])


@intrinsic
def _trailing_zeros(_: Any, word: Any) -> Any:
    return types.int64(types.int64), lambda _, builder, __, args: builder.cttz(args[0], _INT1(0))


@functools.cache
def register_bit_operations() -> None:
    overload(bits.count_bits)(lambda bits: lambda bits: _count(bits))
    overload(bits.lowest_bit)(lambda bits: lambda bits: _trailing_zeros(bits))
    overload(bits.wrap)(lambda number: lambda number: number)
