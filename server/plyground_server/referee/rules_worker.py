"""The process in which own games' rules run. `rules_processes` starts it, and talks to it.

The referee gets back a `Ruling` for each `Job` that has a request.
"""

import pickle
import signal
import time
from collections.abc import Callable
from types import FrameType
from typing import NamedTuple

from plyground_games.faults import RulesFault, raised
from plyground_games.match_rules import (
    MatchRules,
    Request,
    RulesInterrupted,
    Ruling,
    is_running_rules,
)
from plyground_server.referee.worker_processes import Parent, Setup


class Job(NamedTuple):
    match_id: int
    request: Request | None  # None once the match has ended.
    # In a match's first job: a pickled function that makes its rules. Unpickling loads the game.
    make_rules: bytes = b""


def serve() -> None:
    """The referee sends SIGTERM to interrupt rules that seem stuck, and learn where they are."""
    began = time.monotonic()

    def interrupt(_: int, frame: FrameType | None) -> None:
        if is_running_rules(frame):
            raise RulesInterrupted(f"did not return within {time.monotonic() - began:.0f} s")

    signal.signal(signal.SIGTERM, interrupt)
    parent = Parent()
    matches: dict[int, MatchRules] = {}
    while True:
        job: Job = parent.next_job()
        began = time.monotonic()
        if job.request:
            parent.answer(_ruling(parent.setup, matches, job, job.request))
        else:
            matches.pop(job.match_id, None)


def _ruling(setup: Setup, matches: dict[int, MatchRules], job: Job, request: Request) -> Ruling:
    if job.make_rules:
        try:
            setup.load_rules()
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
