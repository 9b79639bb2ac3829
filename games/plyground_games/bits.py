"""Bit operations that Numba cannot compile as written.

Rules call these, so that a compiled search can put machine instructions in their place. A set of
64 bits is a signed integer, here as there: with bit 63 set, it is negative.
"""

__all__ = ["count_bits", "lowest_bit", "wrap"]

_WORD = 2**64


def count_bits(bits: int) -> int:
    return (bits + _WORD if bits < 0 else bits).bit_count()


def lowest_bit(bits: int) -> int:
    """The number of the lowest bit that is set."""
    return (bits & -bits).bit_length() - 1


def wrap(number: int) -> int:
    """Drops what lies beyond 64 bits, as a machine does. Use it after `<<` or `*`."""
    return (number + _WORD // 2) % _WORD - _WORD // 2
