"""Numbers and names as people read them."""


def brief(text: str, most: int = 60) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


def number(value: float) -> str:
    """To six digits, with no trailing zeros and no negative zero."""
    return f"{round(value, 9) + 0:.6g}" if abs(value) < 1e6 else f"{value:,.0f}"


def count(amount: int, noun: str, plural: str = "") -> str:
    return f"{amount:,} {noun if amount == 1 else plural or noun + 's'}"


def tidy(value: float) -> float:
    """For JSON: 8.6 and 3, where arithmetic gave 8.600000000000001 and 3.0."""
    rounded = round(value, 12)
    return int(rounded) if rounded == int(rounded) else rounded


def megabytes(size: float) -> str:
    return f"{size / 2**20:,.0f} MB"
