"""A position to analyse, with the search and the move order to use."""

from dataclasses import dataclass, field, replace
from typing import Any

from plyground_agents.analysis.orders import Ordering
from plyground_agents.builtin import BUILT_IN, built_in
from plyground_agents.builtin.compiled import EngineAgent
from plyground_agents.builtin.searches import ExpectimaxAgent, MaxnAgent, SearchAgent
from plyground_agents.search.expectimax import ExpectimaxValue
from plyground_agents.search.requirements import require_whole_tree
from plyground_agents.search.tree import Observer, Search
from plyground_games import Game, Mover, Position, SpecError

LIMIT_TOO_SMALL = "That limit is too small to search even one ply."
GIVE_A_LIMIT = "Give it a limit, as in --with alphabeta:depth=4."


@dataclass(frozen=True)
class SearchProblem:
    game: Game[Any]
    position: Position
    agent: SearchAgent
    ordering: Ordering = field(default_factory=Ordering)

    def __post_init__(self) -> None:
        require_unfinished(self.position)
        if self.ordering.merges_symmetries and self.models_opponent:
            raise SpecError("Merging moves would change expectimax's averages over them.")

    @property
    def seat(self) -> Mover:
        """The mover, or the first seat if chance is to move."""
        mover = self.position.mover()
        return mover if mover.is_seat else Mover.FIRST

    @property
    def models_opponent(self) -> bool:
        return isinstance(self.agent, ExpectimaxAgent)

    @property
    def has_vectors(self) -> bool:
        """Whether the search backs up a utility for each seat."""
        return isinstance(self.agent, MaxnAgent)

    @property
    def is_paranoid(self) -> bool:
        """Whether several seats are all taken to play against `seat`."""
        return self.game.traits.seats > 2 and not self.has_vectors

    @property
    def has_two_sides(self) -> bool:
        """Whether the game is zero-sum, with every other seat playing against `seat`."""
        return self.game.traits.zero_sum and (self.game.traits.seats == 2 or self.is_paranoid)

    @property
    def averages(self) -> bool:
        """Whether the search takes averages, over chance or over the opponent's moves."""
        return self.models_opponent or self.game.traits.chance

    def search(self, seat: Mover, observer: Observer | None = None, **more: Any) -> Search:
        """A search with no discount, so that its values are the game's own utilities."""
        more["evaluate"] = self.agent.evaluation(self.game)
        order = replace(self.ordering, is_paranoid=self.is_paranoid)
        return Search(self.game, seat, discount=0, observer=observer, order=order, **more)


def require_unfinished(position: Position) -> None:
    if position.mover() is Mover.NOBODY:
        raise SpecError("The game is over there, so there is nothing to search.")


def default_search(game: Game[Any]) -> str:
    return "alphabeta" if game.traits.zero_sum and game.traits.seats == 2 else "maxn"


def search_agent(text: str | None, game: Game[Any]) -> SearchAgent:
    """The built-in agent that `text` names, or else the default search for the game."""
    require_whole_tree(game, "This search")
    text = text or default_search(game)
    agent, kind = built_in(text), text.partition(":")[0]
    if not isinstance(agent, SearchAgent):
        kinds = [name for name, cls in BUILT_IN.items() if issubclass(cls, SearchAgent)]
        fault = "cannot be traced" if isinstance(agent, EngineAgent) else "does not search"
        raise SpecError(f"{kind} {fault}. Choose from: {', '.join(kinds)}.")
    if reason := agent.refusal(game):
        raise SpecError(f"{kind} cannot search {game}: {reason}.")
    return agent


def value_for(result: Any, seat: Mover) -> float:
    """The searching seat's value, from the result of any of the searches."""
    if isinstance(result, ExpectimaxValue):
        return result.expected
    return float(result[seat] if isinstance(result, tuple) else result)
