"""The steps of asking an agent for a move and telling it the result, wherever agents run."""

import operator
import os
import sys
import time
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from plyground_agents.agent import Agent, Ending, Report, SeenMove, Turn
from plyground_games import Game, JudgedGame, Mover, SpecError, load_game
from plyground_games.outcomes import Outcome, PlayedMove
from plyground_sandbox.environment import LAUNCHED_VARIABLE

LONGEST_TEXT = 4000  # Of a move or a traceback. The referee keeps no more.
START_TIMEOUT = 600  # The referee has its own limit. This one only catches a hung process.
_LATE_SECONDS = 1  # Wait a little longer than the referee, which alone decides that a move is late.

_load_game = lru_cache(maxsize=32)(load_game)


def rules_of(spec: str) -> Game[Any] | None:
    """Return the game for a spec, or None if its rules are not installed here."""
    try:
        return _load_game(spec)
    except SpecError:
        return None


def ask_for_move(agent: Agent, turn: Turn, cpu_at_start: float) -> str:
    """Return the text of the agent's choice, legal or not, and check its report.

    This process's CPU time since `cpu_at_start` is first subtracted from `turn.cpu_time_left`,
    and the deadline is brought forward to when the rest would run out.
    """
    tell_moves(agent, turn.game, turn.new_moves)
    if turn.cpu_time_left is not None:
        turn.cpu_time_left -= time.process_time() - cpu_at_start
        turn.deadline = min(turn.deadline, time.monotonic() + turn.cpu_time_left)
    choice = agent.choose(turn)
    move = turn.text_of(choice)
    if choice is None and move not in turn.move_texts:
        print("choose returned None. Does every path through it end in a return?", file=sys.stderr)
    if turn.report is not None:
        turn.report = checked_report(turn.report)
    return move[-LONGEST_TEXT:]


def is_listening(agent: Agent) -> bool:
    """Whether an agent has its own `on_move_played`, which it may also have set on the instance."""
    return getattr(agent.on_move_played, "__func__", None) is not Agent.on_move_played


def tell_moves(agent: Agent, game: Game[Any] | None, moves: Sequence[SeenMove]) -> None:
    if moves and is_listening(agent):
        for seat, text in moves:
            agent.on_move_played(seat, game.parse(text) if isinstance(game, JudgedGame) else text)


def tell_ending(agent: Agent, game: Game[Any] | None, ending: Ending) -> None:
    tell_moves(agent, game, ending.new_moves)
    agent.end(ending)


def moves_since(
    told: int, game: Game[Any], moves: Sequence[PlayedMove], visible: Sequence[str]
) -> list[SeenMove]:
    """Return a seat's `visible` moves after the first `told`, of a match in this process."""
    if game.traits.hidden_information:
        return [(None, text) for text in visible[told:]]
    return [(move.mover, move.text) for move in moves[told:]]


def move_timeout(turn: Turn) -> float | None:
    """Return how many seconds to wait for a child process's move before treating it as hung.

    A launched agent has no timeout: its referee may extend the deadline by any time that the agent
    waits for a CPU, and kills a hung agent itself.
    """
    return None if LAUNCHED_VARIABLE in os.environ else max(0, turn.time_left) + _LATE_SECONDS


def ending_for(
    outcome: Outcome, seat: Mover, history: Sequence[str], new_moves: Sequence[SeenMove] = ()
) -> Ending:
    own = outcome.seats[seat]
    return Ending(
        result=outcome.ending_for(seat),
        reason=(outcome.reason if own.reason.is_by_play else own.reason).value,
        utility=own.utility,
        place=own.place,
        history=tuple(history),
        new_moves=new_moves,
    )


def checked_report(report: Report) -> Report:
    """Convert a report to plain numbers that the protocol can carry, or raise `SpecError`."""
    try:
        value = None if report.value is None else float(report.value)
        depth, nodes = operator.index(report.depth), operator.index(report.nodes)
        if 0 <= depth < 2**32 and 0 <= nodes < 2**64:
            return Report(value, depth, nodes, bool(report.cut_short))
    except (AttributeError, OverflowError, TypeError, ValueError):
        pass
    raise SpecError(
        f"A report is Report(value, depth, nodes), where depth and nodes are whole numbers "
        f"from 0, unlike {report!r}."
    )
