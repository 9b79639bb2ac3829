"""Runs the experiments of `study`."""

from dataclasses import dataclass
from itertools import product
from typing import Generic, TypeVar

from plyground_agents.studies import suboptimal
from plyground_agents.studies.ordering import OrderingRow, study_game, study_random_trees
from plyground_agents.studies.states import StatesRow, study_states
from plyground_agents.studies.utilities import UtilitiesRow, relations, study_utilities
from plyground_app.analysis.settings import (
    OrderingSettings,
    StatesSettings,
    SuboptimalSettings,
    UtilitiesSettings,
)
from plyground_app.events import collect
from plyground_app.inputs.game_files import open_game
from plyground_common.wording import brief, count
from plyground_games import SEATS
from plyground_games.trees.generated import RandomTree

Row = TypeVar("Row")


@dataclass(frozen=True)
class Study(Generic[Row]):
    title: str
    rows: list[Row]


@dataclass(frozen=True)
class StatesStudy(Study[StatesRow]):
    total: dict[str, int]
    whole: bool  # Whether the rows go to the end of the game.
    fillings: int | None  # The ways to fill the board, whether or not play can reach them.


@dataclass
class SuboptimalRow:
    epsilon: float
    agent: str
    seat: str
    expected: float
    matches: int = 0
    observed: float | None = None
    margin: float | None = None  # Half the width of a 95% interval.
    agrees: bool | None = None  # Whether chance explains the gap between observed and expected.


@dataclass(frozen=True)
class WrongModelRow:
    """What expectimax can expect when it assumes one epsilon and the opponent has another."""

    assumed: float
    epsilon: float
    seat: str
    expected: float


@dataclass(frozen=True)
class SuboptimalStudy(Study[SuboptimalRow]):
    wrong_model: list[WrongModelRow]


def states(settings: StatesSettings) -> StatesStudy:
    game = open_game(settings.game)
    rows, total, is_whole = study_states(game, settings.depth)
    title = f"The size of {brief(game.spec)}"
    return StatesStudy(title, rows, total, is_whole, getattr(game, "fillings", None))


def ordering(settings: OrderingSettings) -> Study[OrderingRow]:
    depth, seed = settings.depth, settings.seed_number
    if settings.game:
        game = open_game(settings.game)
        subject, rows = brief(game.spec), study_game(game, depth, seed)
    else:
        subject = f"{count(settings.trees, 'random tree')} of branching {settings.branching}"
        rows = study_random_trees(settings.branching, depth, settings.trees, seed)
    title = f"Alpha-beta and the order of moves: {subject}"
    return Study(title, collect(rows, "Searching", depth, "depths"))


def utilities(settings: UtilitiesSettings) -> Study[UtilitiesRow]:
    branching, depth, trees = settings.branching, settings.depth, settings.trees
    shape = RandomTree(branching, depth, settings.seed_number, bounded=settings.bounded)
    rows = study_utilities(shape, trees, settings.k)
    subject = f"{count(trees, 'random tree')} of branching {branching} and depth {depth}"
    collected = collect(rows, "Searching", len(relations(settings.k)), "rows")
    return Study(f"Separate utilities: {subject}", collected)


def suboptimal_exactly(settings: SuboptimalSettings) -> SuboptimalStudy:
    """Compute the expected utilities. `add_observations` then plays the matches."""
    game, epsilons = open_game(settings.game), sorted(set(settings.epsilon))
    expect = suboptimal.Expectations(game).of
    rows = [
        SuboptimalRow(e, agent, seat.name.lower(), expect(player, seat, e))
        for e, seat in product(epsilons, SEATS)
        for agent, player in suboptimal.players(e).items()
    ]
    wrong_model = [
        WrongModelRow(a, e, seat.name.lower(), expect(suboptimal.players(a)["expectimax"], seat, e))
        for seat, a, e in product(SEATS, epsilons, epsilons)
    ]
    return SuboptimalStudy(f"Against an opponent that errs: {brief(game.spec)}", rows, wrong_model)
