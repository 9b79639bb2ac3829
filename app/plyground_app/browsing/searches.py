"""The jobs that run in worker processes: exploring a search, and reviewing a match."""

from dataclasses import asdict, dataclass
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, Field

from plyground_agents.analysis.orders import Order
from plyground_app.analysis.trees import SteppedTree, tree_in_steps
from plyground_app.browsing import limits
from plyground_app.browsing.boards import Board, board_of
from plyground_app.browsing.replays import Frame, frame_of
from plyground_games import load_game
from plyground_games.match_pictures import MatchPicture
from plyground_games.typed_positions import played, restored

BoundedText = Annotated[str, Field(max_length=limits.TEXT_LENGTH)]
_Depth = Annotated[int, Field(ge=1, le=20)]


class Search(BaseModel, frozen=True):
    """The fields of the explorer's form."""

    game: BoundedText = "tree"
    tree: BoundedText = ""  # The notation, if the game is `tree`.
    position: BoundedText = ""  # A state to start from. Empty for the game's start.
    moves: BoundedText = ""  # Played from that position.
    algorithm: Literal["alphabeta", "minimax", "expectimax", "maxn"] = "alphabeta"
    order: Order = Order.GIVEN
    # None for as deep as is easy to see.
    depth: Annotated[_Depth | None, BeforeValidator(lambda text: text or None)] = None
    symmetry: bool = False


@dataclass(frozen=True)
class Exploration(SteppedTree):
    """A drawn search, with the position that it starts from."""

    game: str
    parameters: dict[str, Any]
    frame: Frame
    board: Board
    legal: list[str]
    moves: list[str]


def explore(search: Search) -> Exploration:
    is_typed_tree = search.game.strip() == "tree" and search.tree.strip()
    game = load_game(f"tree:{search.tree}" if is_typed_tree else search.game)
    start = restored(game, search.position) if search.position.strip() else game.start()
    position, moves = played(game, start, search.moves)
    tree = tree_in_steps(
        game, position, search.algorithm, search.order, search.depth, search.symmetry
    )
    return Exploration(
        **vars(tree),
        game=game.name,
        parameters=asdict(game),
        frame=frame_of(game, position),
        board=board_of(MatchPicture(game, start=position), game.traits.seats, position.mover()),
        legal=list(game.moves_by_text(position)),
        moves=moves,
    )
