"""Draws remarks off the event loop, and in a worker process if the rules are a user's own.

Replaying tries moves that nobody played. Own rules may hang or crash on one, and the command's
results must still be shown.
"""

import asyncio
from collections.abc import Mapping
from typing import Any

from plyground_app.events import warn
from plyground_app.remarking.advice import Subject
from plyground_app.remarking.evidence import Evidence
from plyground_app.remarking.remarks import Remark
from plyground_games import Game, load_game
from plyground_server.identity import Version
from plyground_server.referee.worker_processes import (
    Parent,
    Setup,
    framed,
    read_answer,
    start_worker,
    stop_worker,
)

_SPARE_SECONDS = 10  # For the worker to start and to load the rules, beyond the time for replaying.


async def draw_remarks(
    evidence: Evidence, game: Game[Any], subjects: Mapping[Version, Subject], agents_in_all: int = 0
) -> list[Remark]:
    """The arguments are those of `Evidence.remarks`."""
    if not game.rules_hash:
        return await asyncio.to_thread(evidence.remarks, game, subjects, agents_in_all)
    messages = framed(Setup.of(game)) + framed((evidence, subjects, agents_in_all))
    try:
        return await _ask_worker(messages, evidence.replay_seconds() + _SPARE_SECONDS)
    except (TimeoutError, asyncio.IncompleteReadError):
        warn(f"There are no remarks, since the rules of {game.name} hung or crashed in a replay.")
    except OSError as error:
        warn(f"There are no remarks, since no process could be started for the rules: {error}.")
    return []


async def _ask_worker(messages: bytes, seconds: float) -> list[Remark]:
    worker = await start_worker(serve)
    try:
        assert worker.stdin
        worker.stdin.write(messages)
        remarks: list[Remark] = await asyncio.wait_for(read_answer(worker), seconds)
        return remarks
    finally:
        await stop_worker(worker)


def serve() -> None:
    parent = Parent()
    parent.setup.load_rules()
    evidence, subjects, agents_in_all = parent.next_job()
    parent.answer(evidence.remarks(load_game(parent.setup.game), subjects, agents_in_all))
    parent.next_job()  # The parent ends the worker.
