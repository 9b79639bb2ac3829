"""Replaces an attribute for a while. `unittest.mock` does too, but takes 50 ms to import."""

import contextlib
from collections.abc import Iterator
from typing import Any


@contextlib.contextmanager
def replaced(owner: object, name: str, value: object) -> Iterator[None]:
    original = vars(owner).get(name)  # None if the attribute is inherited.
    setattr(owner, name, value)
    try:
        yield
    finally:
        if original is None:
            delattr(owner, name)
        else:
            setattr(owner, name, original)


def bound_late(owner: type, name: str) -> contextlib.AbstractContextManager[None]:
    """A reference to a method that is taken in this block will follow any later replacement."""
    original = getattr(owner, name)

    def forward(*args: Any, **keywords: Any) -> Any:
        current = getattr(owner, name)
        method = original if current is forward else current
        return method(*args, **keywords)

    return replaced(owner, name, forward)
