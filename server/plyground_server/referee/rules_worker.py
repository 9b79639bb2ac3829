"""The process in which own games' rules run. `rules_processes` starts it, and talks to it.

Each message is a pickle, after its length. The referee sends a `Setup` and then jobs, and gets
back a `Ruling` for each `Job` that has a request.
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
from pathlib import Path
from types import FrameType
from typing import Any, BinaryIO, NamedTuple

from plyground_games.faults import RulesFault, raised
from plyground_games.kept_rules import Rulebook, loaded_rulebooks
from plyground_games.match_rules import (
    MatchRules,
    Request,
    RulesInterrupted,
    Ruling,
    is_running_rules,
)
from plyground_games.own_games import run_as_loaded

LENGTH = struct.Struct("!Q")


class Setup(NamedTuple):
    """What a worker needs to load the rules that the referee has loaded."""

    import_path: list[str]  # A notebook or a script may have added to it.
    game: str
    rulebook: Rulebook | None  # None for an installed game.
    file: Path  # Of the game's class. A fault in a lone file is reported under this name.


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
    setup: Setup = _read(requests)
    sys.path[:] = setup.import_path
    jobs = queue.SimpleQueue[Job]()
    threading.Thread(target=_read_jobs, args=(requests, jobs), daemon=True).start()

    matches: dict[int, MatchRules] = {}
    while True:
        job = jobs.get()
        began = time.monotonic()
        if job.request:
            rulings.write(framed(_ruling(setup, matches, job, job.request)))
            rulings.flush()
        else:
            matches.pop(job.match_id, None)


def _ruling(setup: Setup, matches: dict[int, MatchRules], job: Job, request: Request) -> Ruling:
    if job.make_rules:
        try:
            if setup.rulebook and setup.rulebook.hash not in loaded_rulebooks:
                run_as_loaded(setup.rulebook, setup.file)
            make_rules: Callable[[], MatchRules] = pickle.loads(job.make_rules)
            matches[job.match_id] = make_rules()
        except Exception as error:
            return Ruling(RulesFault(f"Loading the rules {raised(error)}."))
    ruling = matches[job.match_id].rule(request)
    try:
        return _in_plain_text(ruling)
    except (TypeError, UnicodeError):
        what = "a view, a state or a move's text"
        return Ruling(RulesFault(f"The rules of {setup.game} gave {what} that is not text."))


def _in_plain_text(ruling: Ruling) -> Ruling:
    """The referee could not unpickle every subclass of `str`, nor send what is not text."""
    for prompt in ruling.result if isinstance(ruling.result, list) else ():
        prompt.view, prompt.state = _plain(prompt.view), _plain(prompt.state)
        prompt.legal = list(map(_plain, prompt.legal))
    ruling.new_moves = [move._replace(text=_plain(move.text)) for move in ruling.new_moves]
    ruling.newly_visible = [list(map(_plain, texts)) for texts in ruling.newly_visible]
    return ruling


def _plain(text: str) -> str:
    return str.encode(text).decode()


def _read(requests: BinaryIO) -> Any:
    """Return the next message. Exit when the referee does, even if the rules are stuck."""
    try:
        (length,) = LENGTH.unpack(requests.read(LENGTH.size))
        return pickle.loads(requests.read(length))
    except (struct.error, EOFError, pickle.UnpicklingError):
        os._exit(0)


def _read_jobs(requests: BinaryIO, jobs: queue.SimpleQueue[Job]) -> None:
    while True:
        jobs.put(_read(requests))
