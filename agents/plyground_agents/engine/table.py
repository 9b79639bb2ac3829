"""The transposition table, which threads share without locks.

A bucket is two entries: one that keeps the larger search, and one for the latest. An entry is
two words: its data, and its key xor its data. So an entry that two threads wrote at once matches
no key.
"""

from typing import Any

from plyground_agents.engine.intrinsics import highest_bit, prefetch, words_at
from plyground_agents.engine.layout import BUSY, BUSY_SIZE, INFINITE, TABLE, TABLE_MASK
from plyground_agents.engine.rules import inlined

NO_MOVE = 255

# The data's fields, from the top: log2 of the nodes, upper and lower bound, depth, and best move.
_SIZE_AT, _HIGH_AT, _LOW_AT, _DEPTH_AT = 58, 37, 16, 8
_VALUE = (1 << 21) - 1
_BUCKETS_PER_CHUNK = 2**15


@inlined
def prefetch_bucket(work: Any, key: int) -> None:
    """Memory is slow, so ask for a bucket well before it is needed."""
    prefetch(_bucket(work, key))


@inlined
def look_up(work: Any, key: int) -> tuple[int, int, int, int]:
    """A position's lower and upper bound, their depth, and the index of its best move."""
    bucket = words_at(_bucket(work, key))
    kept, latest = bucket[0], bucket[2]
    data = kept if kept ^ bucket[1] == key else latest if latest ^ bucket[3] == key else 0
    if not data:
        return -INFINITE, INFINITE, 0, NO_MOVE
    low, high = (data >> _LOW_AT & _VALUE) - INFINITE, (data >> _HIGH_AT & _VALUE) - INFINITE
    return low, high, data >> _DEPTH_AT & 255, data & 255


@inlined
def store(work: Any, key: int, low: int, high: int, depth: int, best: int, nodes: int) -> None:
    size = min(31, highest_bit(nodes + 1))
    values = ((high + INFINITE) << _HIGH_AT) | ((low + INFINITE) << _LOW_AT)
    data = size << _SIZE_AT | values | depth << _DEPTH_AT | best
    bucket = words_at(_bucket(work, key))
    place = 0 if size >= bucket[0] >> _SIZE_AT or bucket[0] ^ bucket[1] == key else 2
    bucket[place], bucket[place + 1] = data, data ^ key


def spread_entries(words: Any, words_in_use: int) -> None:
    """Move the entries at the start of an array to their buckets in the whole of it."""
    buckets = words.reshape(-1, 2, 2)
    in_use = words_in_use // 4
    # An entry stays where it is or moves beyond the part in use, so a chunk disturbs no other.
    for start in range(0, in_use, _BUCKETS_PER_CHUNK):
        chunk = buckets[start : min(start + _BUCKETS_PER_CHUNK, in_use)]
        old = chunk.copy()
        chunk[:] = 0
        for place in range(2):
            entries = old[:, place]
            keys = entries[:, 0] ^ entries[:, 1]
            buckets[keys & (len(buckets) - 1), place] = entries


@inlined
def is_busy(work: Any, key: int) -> bool:
    """Whether another thread is searching a position."""
    return bool(words_at(work[BUSY])[key & (BUSY_SIZE - 1)] == key)


@inlined
def set_busy(work: Any, key: int, is_entering: bool) -> None:
    words_at(work[BUSY])[key & (BUSY_SIZE - 1)] = key if is_entering else 0


@inlined
def _bucket(work: Any, key: int) -> int:
    address: int = work[TABLE] + 32 * (key & work[TABLE_MASK])
    return address
