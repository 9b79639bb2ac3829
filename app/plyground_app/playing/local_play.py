"""A person's match against an agent that runs from this process, as `plyground play` has it."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Any

from plyground_agents import Agent, Ending, Resign
from plyground_agents.asking import ending_for, moves_since, tell_ending
from plyground_agents.failures import describe_failure
from plyground_agents.spec.kinds import BuiltInSpec, PythonSpec
from plyground_agents.spec.parsing import parse_agent
from plyground_app.compiling import showing_compilation
from plyground_app.events import notify_if_slow
from plyground_app.hosting.settings import SandboxSettings
from plyground_app.inputs.game_files import open_game
from plyground_app.inputs.game_inference import infer_game
from plyground_app.playing.agent_makers import agent_maker
from plyground_app.playing.human_match import PERSON, HumanMatch, ask_agent, start_agent
from plyground_app.starters.agent import rival_for
from plyground_app.submissions.named import read_agent
from plyground_common.errors import unknown
from plyground_games import Game, Mover, SpecError, load_game
from plyground_games.move_lists import positions_along
from plyground_games.seats import ALL_SEATS

_DEFAULT_GAME = "connect4"


class LocalMatch(HumanMatch):
    """A person's match that also holds the copies of the agent."""

    def __init__(self, game: Game[Any], person: Mover, agent_name: str) -> None:
        super().__init__(game, person, agent_name)
        self._agents: dict[Mover, Agent] = {}
        self._told = [0] * game.traits.seats  # How many moves each seat's agent knows of.

    def start_agents(self, make_agent: Callable[[], Agent]) -> None:
        seats = self.game.traits.all_seats
        names = [PERSON if seat is self.person else self.agent_name for seat in seats]
        for seat in seats:
            if seat is not self.person:
                self._agents[seat] = make_agent()
                start_agent(self._agents[seat], self.game, seat, self.seed, names)

    def let_agent_move(self) -> None:
        seat = self.agents_to_move[0]
        agent = self._agents[seat]
        told, self._told[seat] = self._told[seat], len(self.match.visible_moves[seat])
        with _reporting_failures_of(self.agent_name):
            try:
                self.play(seat, *ask_agent(agent, self.game, seat, self.moves, self.seed, told))
            except Resign:
                self.resign(seat)

    def end_agents(self) -> None:
        for seat, agent in self._agents.items():
            tell_ending(agent, self.game, self.ending_for(seat))

    def ending_for(self, seat: Mover) -> Ending:
        """The finished match from one seat's point of view."""
        assert self.outcome
        visible = self.match.visible_moves[seat]
        new_moves = moves_since(self._told[seat], self.game, self.match.moves, visible)
        return ending_for(self.outcome, seat, visible, new_moves)

    def final_view(self) -> str:
        """The last position, as the person sees it."""
        *_, last = positions_along(self.game, self.moves)
        return self.game.view(last, self.person)


def seat_named(word: str) -> Mover:
    seats = {seat.word: seat for seat in ALL_SEATS}
    if word.lower() not in seats:
        raise unknown("seat", word, seats)
    return seats[word.lower()]


def choose_game_and_opponent(
    game_name: str | None, agent_name: str | None
) -> tuple[Game[Any], BuiltInSpec | PythonSpec]:
    """If only one of the two is named, choose the other to suit it."""
    agents = [read_agent(agent_name)] if agent_name else []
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
    slow_start = notify_if_slow(f"{spec.name} is starting.", seconds=2)
    notice = showing_compilation(game) if isinstance(spec, BuiltInSpec) else slow_start
    match = LocalMatch(game, person, spec.name)
    with agent_maker(spec, sandbox, game) as make_agent:
        with _reporting_failures_of(spec.name), notice:
            match.start_agents(make_agent)
        yield match
        with _reporting_failures_of(spec.name):
            match.end_agents()


@contextlib.contextmanager
def _reporting_failures_of(agent_name: str) -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:
        raise SpecError(f"{agent_name} failed.\n{describe_failure(error)}") from None
