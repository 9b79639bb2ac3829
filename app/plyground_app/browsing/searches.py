"""The explorer's form, and the search that a worker process draws for it."""

import contextlib
import re
from dataclasses import dataclass, fields
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, Field

from plyground_agents.analysis.orders import Order
from plyground_agents.builtin.searches import AlphaBetaAgent
from plyground_app.analysis.trees import SteppedTree, tree_in_steps
from plyground_app.browsing import limits
from plyground_app.browsing.boards import Board, board_of
from plyground_app.browsing.replays import Frame, frame_of
from plyground_common.errors import SpecError
from plyground_common.options import join_items, split_items
from plyground_games import Game, load_game
from plyground_games.catalogue import game_names
from plyground_games.match_pictures import MatchPicture
from plyground_games.trees.brackets import USE_SQUARE_BRACKETS
from plyground_games.trees.typed import TypedTree
from plyground_games.typed_positions import played, restored

BoundedText = Annotated[str, Field(max_length=limits.TEXT_LENGTH)]
_Depth = Annotated[int, Field(ge=1, le=20)]


class Search(BaseModel, frozen=True):
    """The fields of the explorer's form."""

    game: BoundedText = "tree"
    parameters: BoundedText = ""  # The game's, as `key=value,…`.
    tree: BoundedText = ""  # The notation. It is used only if the game is `tree`.
    position: BoundedText = ""  # A state to start from. Empty for the game's start.
    moves: BoundedText = ""  # Played from that position.
    # Empty for alphabeta, or for maxn in a game that alphabeta cannot search.
    algorithm: Literal["", "alphabeta", "minimax", "expectimax", "maxn"] = ""
    order: Order = Order.GIVEN
    # None for the whole tree, or in a large game for as deep as is easy to see.
    depth: Annotated[_Depth | None, BeforeValidator(lambda text: text or None)] = None
    symmetry: bool = False

    def with_game_split(self) -> "Search":
        """Move what follows the name in `coins:n=9` or `tree:[1,2]` to its own field."""
        name, _, rest = self.game.strip().partition(":")
        if not rest or name == "openspiel":  # There, the rest names the game.
            return self.model_copy(update={"game": self.game.strip().removesuffix(":")})
        field = "tree" if name == "tree" else "parameters"
        return self.model_copy(update={"game": name, field: rest})

    @property
    def spec(self) -> str:
        """The game as `load_game` takes it, once `with_game_split` has been applied."""
        rest = self.tree if self.game == "tree" else self.parameters
        return f"{self.game}:{rest}" if rest.strip() else self.game


@dataclass(frozen=True)
class Exploration(SteppedTree):
    """A drawn search, with the position that it starts from."""

    rules: str  # The game's summary.
    parameters_text: str  # For the form: those that were given, and the others' defaults.
    frame: Frame
    board: Board
    legal: list[str]
    moves: list[str]


def searchable_games() -> list[str]:
    names = []
    for name in game_names():
        with contextlib.suppress(SpecError):  # The game's rules or its package may be missing.
            game = load_game(name)
            if game.lists_moves and not (
                game.traits.simultaneous or game.traits.hidden_information
            ):
                names.append(name)
    return names


def explore(search: Search) -> Exploration:
    search = search.with_game_split()
    game = load_game(search.spec)
    start = restored(game, search.position) if search.position.strip() else game.start()
    position, moves = played(game, start, search.moves)
    algorithm = search.algorithm or ("maxn" if AlphaBetaAgent().refusal(game) else "alphabeta")
    tree = tree_in_steps(game, position, algorithm, search.order, search.depth, search.symmetry)
    if _may_mean_nodes_by_round_brackets(game):
        tree.notes.append(USE_SQUARE_BRACKETS)
    return Exploration(
        **vars(tree),
        rules=game.summary,
        parameters_text=_parameters_text(game, search.parameters),
        frame=frame_of(game, position),
        board=board_of(
            MatchPicture.of(game, moves, start=start), game.traits.seats, position.mover()
        ),
        legal=list(game.moves_by_text(position)),
        moves=moves,
    )


def _may_mean_nodes_by_round_brackets(game: Game[Any]) -> bool:
    """True for a tree like [(3, 12, 8), (2, 4, 6)], which is read as two leaves."""
    if not isinstance(game, TypedTree):
        return False
    branches = game.start().fork.branches.values()
    return "(" in game.title and not any(branch.branches for branch in branches)


def _parameters_text(game: Game[Any], given: str) -> str:
    if game.name in ("tree", "openspiel"):
        return ""
    # A value that is not a number or a word might not be read back from its text.
    values = {field.name: getattr(game, field.name) for field in fields(game) if field.init}
    texts = {name: str(value) for name, value in values.items() if value is not None}
    plain = {name: text for name, text in texts.items() if re.fullmatch(r"[\w.-]+", text)}
    return join_items(plain | split_items(game.name, given))
