"""Limits how often an address or a person may do something."""

import contextlib
import hashlib
import ipaddress
from collections.abc import Iterator

from fastapi import Request
from limits import RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import MovingWindowRateLimiter

from plyground_agents.transport.wire import RefereeError
from plyground_common.errors import Denied, NotFound, OverLimit, Refusal, Unauthenticated

_ONCE = RateLimitItemPerMinute(1)
_WRONG_CODE = (Unauthenticated.status, Denied.status, NotFound.status)


class Rate:
    def __init__(self, per_minute: int, what: str) -> None:
        self._limit = RateLimitItemPerMinute(per_minute)
        self._limiter = MovingWindowRateLimiter(MemoryStorage())
        self._refusal = f"The limit is {per_minute:,} {what} a minute. Wait a minute."

    def count(self, key: str) -> None:
        if not self._limiter.hit(self._limit, key):
            raise OverLimit(self._refusal)

    @contextlib.contextmanager
    def counting_wrong_codes(self, key: str, code: str) -> Iterator[None]:
        """Past the limit, a right code is refused too. Otherwise guessing could go on.

        A code counts once, so a script that repeats a replaced token cannot shut out a class.
        """
        if not self._limiter.test(self._limit, key):
            raise OverLimit(self._refusal)
        try:
            yield
        except (Refusal, RefereeError) as error:
            digest = hashlib.sha256(ascii(code).encode()).hexdigest()
            if error.status in _WRONG_CODE and self._limiter.hit(_ONCE, key, digest):
                self._limiter.hit(self._limit, key)
            raise


def address_of(request: Request) -> str:
    """The client's address. For IPv6 it is the /64 network, all of which one machine may use."""
    host = request.client.host if request.client else ""
    with contextlib.suppress(ValueError):
        address = ipaddress.IPv6Address(host)
        return str(address.ipv4_mapped or ipaddress.IPv6Network((int(address), 64), strict=False))
    return host
