"""A person's match against an agent that runs from this process, as `plyground play` has it."""

import contextlib
from collections.abc import Iterator
from typing import Any, Literal

from plyground_agents import Agent, Ending, Resign
from plyground_agents.failures import describe_failure
from plyground_agents.spec.kinds import BuiltInSpec, PythonSpec
from plyground_agents.spec.parsing import parse_agent
from plyground_app.events import COMPILING, notify_if_slow
from plyground_app.hosting.settings import SandboxSettings
from plyground_app.inputs.game_files import open_game
from plyground_app.inputs.game_inference import infer_game
from plyground_app.playing.agent_makers import agent_maker
from plyground_app.playing.human_match import HumanMatch, ask_agent, start_agent
from plyground_app.starters.agent import rival_for
from plyground_games import Game, Mover, SpecError, load_game
from plyground_games.move_lists import positions_along

_DEFAULT_GAME = "connect4"


class LocalMatch(HumanMatch):
    """A person's match that also holds the agent."""

    def __init__(self, game: Game[Any], person: Mover, agent_name: str, agent: Agent) -> None:
        super().__init__(game, person, agent_name)
        self._agent = agent

    def let_agent_move(self) -> None:
        seat = self.person.other
        with _reporting_failures_of(self.agent_name):
            try:
                self.play(seat, *ask_agent(self._agent, self.game, self.moves, self.seed))
            except Resign:
                self.resign(seat)

    def ending_for(self, seat: Mover) -> Ending:
        """The finished match from one seat's point of view."""
        outcome = self.outcome
        assert outcome
        own, other = outcome.utilities[seat], outcome.utilities[seat.other]
        result: Literal["won", "drawn", "lost"] = "drawn"
        if own != other:
            result = "won" if own > other else "lost"
        history = tuple(self.match.visible_moves[seat])
        return Ending(result=result, reason=outcome.reason, utility=own, history=history)

    def final_view(self) -> str:
        """The last position, as the first seat sees it."""
        *_, last = positions_along(self.game, self.moves)
        return self.game.view(last, Mover.FIRST)


def choose_game_and_opponent(
    game_name: str | None, agent_name: str | None
) -> tuple[Game[Any], BuiltInSpec | PythonSpec]:
    """If only one of the two is named, choose the other to suit it."""
    agents = [parse_agent(agent_name)] if agent_name else []
    game = open_game(game_name) if game_name else load_game(infer_game(agents) or _DEFAULT_GAME)
    spec = agents[0] if agents else parse_agent(rival_for(game) or "random")
    if not isinstance(spec, BuiltInSpec | PythonSpec):
        raise SpecError("Name a built-in agent, or a Python file or folder.")
    if reason := spec.refusal(game):
        raise SpecError(f"{spec.name} cannot play {game}: {reason}.")
    return game, spec


@contextlib.contextmanager
def local_match(
    game: Game[Any], person: Mover, spec: BuiltInSpec | PythonSpec, sandbox: SandboxSettings
) -> Iterator[LocalMatch]:
    """Start the agent, yield the match to be played out, and then tell the agent the result."""
    notice = COMPILING if isinstance(spec, BuiltInSpec) else f"{spec.name} is starting."
    with agent_maker(spec, sandbox, game) as make_agent:
        with _reporting_failures_of(spec.name):
            agent = make_agent()
            match = LocalMatch(game, person, spec.name, agent)
            with notify_if_slow(notice, seconds=2):
                start_agent(agent, game, person.other, match.seed)
        yield match
        with _reporting_failures_of(spec.name):
            agent.end(match.ending_for(person.other))


@contextlib.contextmanager
def _reporting_failures_of(agent_name: str) -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:
        raise SpecError(f"{agent_name} failed.\n{describe_failure(error)}") from None
