"""Splits long lists into numbered pages."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

from plyground_common.errors import NotFound

T = TypeVar("T")


@dataclass(frozen=True)
class Page(Generic[T]):
    items: list[T]
    page: int
    """This page's number, from 1."""
    pages: int
    total: int
    """The number of items on all pages."""


class Paging(NamedTuple):
    """A request for one page."""

    page: int
    size: int

    @property
    def start(self) -> int:
        return (self.page - 1) * self.size

    def select(self, everything: Sequence[T]) -> Page[T]:
        return self.page_of(everything[self.start : self.start + self.size], len(everything))

    def page_of(self, items: Sequence[T], total: int) -> Page[T]:
        """Wrap items that have already been selected from `total`."""
        pages = max(1, math.ceil(total / self.size))
        if self.page > pages:
            raise NotFound(f"There is no page {self.page:,}. The last is {pages:,}.")
        return Page(list(items), self.page, pages, total)


def split_into_pages(everything: Sequence[T], size: int) -> list[list[T]]:
    return [list(everything[start : start + size]) for start in range(0, len(everything), size)]
