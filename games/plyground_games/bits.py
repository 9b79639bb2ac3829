"""Bit operations that Numba cannot compile as written.

Rules call these functions, and the compiled engine replaces them with machine instructions. In
Python as in the engine, a set of 64 bits is a signed integer: with bit 63 set, it is negative.
"""

__all__ = ["count_bits", "lowest_bit", "wrap"]

_WORD = 2**64


def count_bits(bits: int) -> int:
    return (bits + _WORD if bits < 0 else bits).bit_count()


def lowest_bit(bits: int) -> int:
    """Return the index of the lowest bit that is set."""
    return (bits & -bits).bit_length() - 1


def wrap(number: int) -> int:
    """Truncate to a signed 64-bit integer, as a machine does. Use it after `<<` or `*`."""
    return (number + _WORD // 2) % _WORD - _WORD // 2
