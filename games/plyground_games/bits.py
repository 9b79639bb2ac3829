"""Bit operations that Numba cannot compile as written.

Rules call these, so that a compiled search can put machine instructions in their place.
"""


def count_bits(bits: int) -> int:
    return bits.bit_count()
