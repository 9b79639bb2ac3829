"""Writes a search's numbers: in full, or else ending in … to show that digits were left out."""

import math
from collections.abc import Iterable
from decimal import ROUND_DOWN, Decimal
from fractions import Fraction

_RELIABLE_DIGITS = 12  # Arithmetic on floats leaves errors in the digits after these.
_FEWEST_DIGITS = 4  # Of a number that is shortened.
_SHORT = 6  # A result with this many digits, or this many decimals, is written in full.
_LARGEST_DENOMINATOR = 10**6


class NumberWriter:
    """Writes the `given` numbers exactly, and those that were computed from them briefly.

    The `computed` numbers get enough digits to be told apart.
    """

    def __init__(self, given: Iterable[float] = (), computed: Iterable[float] = ()) -> None:
        self._given = set(given)
        largest = max(map(abs, self._given), default=0) or 1
        self._decimals = _RELIABLE_DIGITS + 1 - math.floor(math.log10(largest))
        distinct = {self._decimal(value) for value in computed if math.isfinite(value)}
        self._digits = _FEWEST_DIGITS
        while len({_shortened(each, self._digits) for each in distinct}) < len(distinct):
            self._digits += 1

    def number(self, value: float) -> float:
        """Return 8.6 and 3 where arithmetic gave 8.600000000000001 and 3.0."""
        if value not in self._given:
            value = round(value, self._decimals)
        return int(value) if value == int(value) else value

    def text(self, value: float) -> str:
        if math.isinf(value):
            return "∞" if value > 0 else "−∞"
        whole = self._decimal(value)
        is_in_full = value in self._given or _is_short(whole)
        shown = whole if is_in_full else _shortened(whole, self._digits)
        digits = f"{shown:f}" if shown.adjusted() > -8 else f"{shown:e}"
        return digits.replace("-", "−") + ("" if shown == whole else "…")

    def _decimal(self, value: float) -> Decimal:
        number = self.number(value)
        text = str(number) if value in self._given else f"{number:.{_RELIABLE_DIGITS}g}"
        return Decimal(text).normalize()


def probability_text(probability: float) -> str:
    """Write 0.4 as a decimal, and a third as 1/3."""
    text = NumberWriter().text(probability)
    fraction = Fraction(probability).limit_denominator(_LARGEST_DENOMINATOR)
    is_exact = math.isclose(fraction, probability, rel_tol=1e-15)
    return str(fraction) if text.endswith("…") and is_exact else text


def _is_short(number: Decimal) -> bool:
    digits = len(number.as_tuple().digits)
    decimals = digits - number.adjusted() - 1
    return digits <= _SHORT or (decimals <= _SHORT and digits < _RELIABLE_DIGITS - 1)


def _shortened(number: Decimal, digits: int) -> Decimal:
    """Keep the first `digits` digits, and at least one decimal."""
    if len(number.as_tuple().digits) <= digits or number == number.to_integral_value():
        return number
    last_place = min(-1, number.adjusted() + 1 - digits)
    return number.quantize(Decimal(10) ** last_place, ROUND_DOWN)
