"""The process in which own games' rules run. `rules_processes` starts it, and talks to it.

Each message is a pickle, after its length. The referee sends a `Job`, and gets back a `Ruling`
for each job that has a request.
"""

import os
import pickle
import queue
import signal
import struct
import sys
import threading
import time
from collections.abc import Callable
from types import FrameType
from typing import BinaryIO, NamedTuple

from plyground_games.faults import RulesFault, raised
from plyground_games.match_rules import (
    MatchRules,
    Request,
    RulesInterrupted,
    Ruling,
    is_running_rules,
)

LENGTH = struct.Struct("!Q")


class Job(NamedTuple):
    match_id: int
    request: Request | None  # None once the match has ended.
    # In a match's first job: a pickled function that makes its rules. Unpickling loads the game.
    make_rules: bytes = b""


def framed(message: object) -> bytes:
    pickled = pickle.dumps(message)
    return LENGTH.pack(len(pickled)) + pickled


def serve() -> None:
    """The referee sends SIGTERM to interrupt rules that seem stuck, and learn where they are."""
    began = time.monotonic()

    def interrupt(_: int, frame: FrameType | None) -> None:
        if is_running_rules(frame):
            raise RulesInterrupted(f"did not return within {time.monotonic() - began:.0f} s")

    signal.signal(signal.SIGTERM, interrupt)
    # The rules must not read the referee's messages, or print among ours.
    requests, rulings = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    jobs = queue.SimpleQueue[Job]()
    threading.Thread(target=_read_jobs, args=(requests, jobs), daemon=True).start()

    matches: dict[int, MatchRules] = {}
    while True:
        job = jobs.get()
        began = time.monotonic()
        if job.request:
            rulings.write(framed(_ruling(matches, job, job.request)))
            rulings.flush()
        else:
            matches.pop(job.match_id, None)


def _ruling(matches: dict[int, MatchRules], job: Job, request: Request) -> Ruling:
    if job.make_rules:
        try:
            make_rules: Callable[[], MatchRules] = pickle.loads(job.make_rules)
            matches[job.match_id] = make_rules()
        except Exception as error:
            return Ruling(RulesFault(f"Loading the rules {raised(error)}."))
    return matches[job.match_id].rule(request)


def _read_jobs(requests: BinaryIO, jobs: queue.SimpleQueue[Job]) -> None:
    """Exit when the referee does, even if the rules are stuck."""
    try:
        while True:
            (length,) = LENGTH.unpack(requests.read(LENGTH.size))
            jobs.put(pickle.loads(requests.read(length)))
    finally:
        os._exit(0)
