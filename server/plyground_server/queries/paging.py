"""Paging. A page's token is the last id on the page before."""

from plyground_server.errors import Refusal

DEFAULT_PAGE_SIZE = 100
MAX_PAGE_SIZE = 1000


def page_bounds(page_size: int, page_token: str) -> tuple[int, int]:
    """How many rows a page may have, and the id that they come after."""
    if page_size > MAX_PAGE_SIZE:
        raise Refusal(f"page_size may be at most {MAX_PAGE_SIZE}, not {page_size}.")
    if page_token and not (page_token.isdecimal() and len(page_token) <= 10):
        raise Refusal("page_token must be the next_page_token of the page before.")
    return page_size or DEFAULT_PAGE_SIZE, int(page_token or 0)
