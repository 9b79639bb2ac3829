"""Paging. A page's token is the last id on the page before."""

from collections.abc import Iterable
from typing import TypeVar

from google.protobuf.message import Message

from plyground_common.errors import Refusal

DEFAULT_PAGE_SIZE = 100
MAX_PAGE_SIZE = 1000
PAGE_BYTES = 2_000_000  # Half of what a gRPC client takes by default.

M = TypeVar("M", bound=Message)


def page_bounds(page_size: int, page_token: str) -> tuple[int, int]:
    """How many rows a page may have, and the id that they come after."""
    if page_size > MAX_PAGE_SIZE:
        raise Refusal(f"page_size may be at most {MAX_PAGE_SIZE}, not {page_size}.")
    if page_token and not (page_token.isdecimal() and len(page_token) <= 10):
        raise bad_page_token()
    return page_size or DEFAULT_PAGE_SIZE, int(page_token or 0)


def bad_page_token() -> Refusal:
    return Refusal("page_token must be the next_page_token of the page before.")


def fill_page(messages: Iterable[M]) -> list[M]:
    """Takes as many of the first messages as fit in a page, and always at least one."""
    page: list[M] = []
    room = PAGE_BYTES
    for message in messages:
        room -= message.ByteSize()
        if room < 0 and page:
            break
        page.append(message)
    return page
