"""The limits on what one client or tournament may use. docs/operating.md lists them all."""

import contextlib
import sys
import time
from collections import Counter
from collections.abc import AsyncIterator, Sized

from plyground_common.errors import OverLimit, Refusal

LARGEST_ID = 2**32 - 1  # Of a tournament or a match, which the protocol holds in 32 bits.
FRAME_BYTES = 4 * 2**20
TEXT_LENGTH = 1000  # Of a seed, a process id, or a name to look up.
GAMES_IN_HELLO = 1000
SLOTS = 1024
STREAMS_PER_AGENT = 256
STREAMS_PER_MINUTE = 1200  # Of one agent.
REGISTRATIONS_PER_MINUTE = 1200  # From one address, those with a wrong join code included.
AGENTS = 100_000
VERSIONS_PER_AGENT = 1000
VERSIONS_PER_TOURNAMENT = 3000  # Retired ones included. A fit takes memory by their square.
VERSIONS_PER_FIT = 5000
ROUNDS = 1_000_000
OPENINGS = 2000
HELLO_SECONDS = 10
WAITING_QUERIES = 2000
WATCHERS = 1000
UPLOAD_BYTES = 50 * 2**20  # The most that --upload-size may allow.
TEAM_DISK_BYTES = 2**40  # Likewise, for --team-disk.
UPLOAD_SECONDS = 600  # For all of an upload's bytes to arrive.
TRANSFERS_PER_TEAM = 2  # Uploads that are arriving, and downloads.
WAITING_UPLOADS = 3  # Of one team, with the one that is being checked.
WATCHERS_PER_TEAM = 16
# Events that answer nothing, such as a move for a turn that is over: at once, and each second.
UNASKED_EVENTS = 4096
UNASKED_EVENTS_PER_SECOND = 100
UNREAD_EVENTS_PER_SLOT = 64  # Beyond what gRPC buffers.
HTTP_WAIT_SECONDS = 10  # For a client to send a whole request, or to read what was sent to it.
HTTP_REUSE_SECONDS = 60  # After this, a connection closes with its next response.
METRICS_CONNECTIONS = 100
_FILES = 65_536


def allow_many_files() -> None:
    """Raise the limit on open files. It is usually 1,024, and each client needs one."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = _FILES if hard == resource.RLIM_INFINITY else min(_FILES, hard)
        with contextlib.suppress(OSError, ValueError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))


def check_length(
    what: str, sized: Sized, most: int = TEXT_LENGTH, unit: str = "characters"
) -> None:
    if len(sized) > most:
        raise Refusal(f"{what} may have {most:,} {unit}, not {len(sized):,}.")


class PerMinute:
    """Limits how often something happens for each key. The counts reset every minute."""

    def __init__(self, most: int, what: str) -> None:
        self._most, self._what = most, what
        self._counts: Counter[str] = Counter()
        self._ends = 0.0

    def count(self, key: str) -> None:
        if (now := time.monotonic()) >= self._ends:
            self._counts, self._ends = Counter(), now + 60
        self._counts[key] += 1
        if self._counts[key] > self._most:
            raise OverLimit(f"The limit is {self._most:,} {self._what} a minute. Wait a minute.")


class AtOnce:
    """Limits how many of something each key holds at once."""

    def __init__(self, most: int, what: str) -> None:
        self._most, self._what = most, what
        self._counts: Counter[str] = Counter()

    def count(self, key: str = "") -> int:
        return self._counts[key]

    @contextlib.asynccontextmanager
    async def holding(self, key: str = "") -> AsyncIterator[None]:
        if self._counts[key] >= self._most:
            raise OverLimit(f"The limit is {self._most:,} {self._what} at once.")
        self._counts[key] += 1
        try:
            yield
        finally:
            self._counts[key] -= 1
