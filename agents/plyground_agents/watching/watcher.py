"""Puts one probe to an agent in this process."""

import contextlib
import time
from collections.abc import Callable, Sequence
from typing import Any

from plyground_agents.agent import Agent, MatchInfo, Resign, Turn
from plyground_agents.asking import LONGEST_TEXT, ask_for_move
from plyground_agents.failures import describe_failure
from plyground_agents.practice import turn_after
from plyground_agents.seeding import seed_generators
from plyground_agents.watching.patching import bound_late
from plyground_agents.watching.probes import Observation, Probe
from plyground_agents.watching.recorder import Recorder, Stopped
from plyground_agents.watching.returns import recording_returns
from plyground_games import Game
from plyground_games.move_lists import positions_along


def watch(make_agent: Callable[[], Agent], game: Game[Any], probe: Probe) -> Observation:
    """Make an agent, give it the probe's turn, and record what it does."""
    seen = Observation()
    turn = _turn_at(game, probe.state) if probe.state else turn_after(game, probe.moves)
    seed_generators(turn.seed + turn.number)
    try:
        with bound_late(type(game), "evaluate"):  # An agent may keep this method from `start`.
            agent = make_agent()
            agent.start(_match_of(game, turn))
        if probe.follows_turn:
            earlier = turn_after(game, _before_previous_turn(game, probe.moves))
            _ask(agent, game, earlier, probe, Observation())
            turn.new_moves = turn.new_moves[len(earlier.new_moves) :]
        _ask(agent, game, turn, probe, seen)
    except Stopped:
        seen.was_stopped = True
    except Resign:
        pass
    except (Exception, SystemExit) as error:
        _drop_wrappers(error)
        seen.failure = describe_failure(error)[-LONGEST_TEXT:]
    return seen


def _match_of(game: Game[Any], turn: Turn) -> MatchInfo:
    return MatchInfo(
        game=game,
        game_spec=game.spec,
        seat=turn.seat,
        opponent="opponent",
        seed=turn.seed,
        agents=("opponent", "agent") if turn.seat else ("agent", "opponent"),
    )


def _ask(agent: Agent, game: Game[Any], turn: Turn, probe: Probe, seen: Observation) -> None:
    recorder = Recorder(game, turn.position, probe, seen)
    if kept := probe.kept.get(turn.state):
        turn.move_texts = [turn.move_texts[index] for index in kept]
    values: dict[int, float] = {}
    try:
        with contextlib.ExitStack() as stack:
            stack.enter_context(recorder.installed())
            if probe.depth:
                stack.enter_context(recorder.clocks.installed())
            if probe.records_values:
                stack.enter_context(recording_returns(recorder.node_of, values))
            turn.deadline = time.monotonic() + probe.move_time
            seen.move = ask_for_move(agent, turn, time.process_time())
            seen.report = turn.report
    finally:
        seen.saw_time_up = recorder.clocks.saw_time_up
        seen.values = list(values.items())
        if recorder.parallelism.was_seen:
            seen.plays, seen.call_stacks, seen.steps, seen.values = [], [], [], []
            seen.steps_in_time = None


def _drop_wrappers(error: BaseException) -> None:
    """Take the recorder's frames out of a traceback, so that it reads as it would in a match."""
    entry = error.__traceback__
    while entry and entry.tb_next:
        if entry.tb_next.tb_frame.f_globals.get("__name__") == Recorder.__module__:
            entry.tb_next = entry.tb_next.tb_next
        else:
            entry = entry.tb_next


def _turn_at(game: Game[Any], state: str) -> Turn:
    position = game.restore(state)
    seat = position.mover()
    return Turn(
        game=game,
        seat=seat,
        number=1,
        view=game.view(position, seat),
        state=state,
        move_texts=list(game.moves_by_text(position)),
        history=(),
        seed=0,
        deadline=0,
    )


def _before_previous_turn(game: Game[Any], moves: Sequence[str]) -> Sequence[str]:
    """Return the moves up to the previous turn of the seat that is to move after `moves`."""
    *earlier, seat = [position.mover() for position in positions_along(game, moves)]
    return moves[: max(ply for ply, mover in enumerate(earlier) if mover is seat)]
