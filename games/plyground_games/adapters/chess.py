"""Chess, by python-chess."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from plyground_common.wording import brief
from plyground_games.game import Game, IllegalMove
from plyground_games.pictures import grids
from plyground_games.pictures.picture import Picture
from plyground_games.position import Move
from plyground_games.seats import Mover
from plyground_games.traits import Traits

if TYPE_CHECKING:
    from plyground_games.adapters.chess_positions import ChessPosition

# An opening's first "move" may set up a position: this prefix, then a FEN with _ for each space.
SETUP = "fen:"


def setup_move(fen: str) -> str:
    return SETUP + fen.replace(" ", "_")


@dataclass(frozen=True)
class Chess(Game["ChessPosition"]):
    name = "chess"
    summary = "Chess, with white first. Moves are as in UCI: e2e4, e1g1, e7e8q."
    opening_plies = 2
    evaluation_scale = 3.0

    @property
    def traits(self) -> Traits:
        return Traits(max_moves=12_000)  # The fifty-move rule ends every match before this.

    @cached_property
    def weights(self) -> dict[str, float]:
        return {"pawns": 1, "knights": 3, "bishops": 3, "rooks": 5, "queens": 9}

    def features(self, position: "ChessPosition") -> tuple[int, ...]:
        return position.material()

    def start(self) -> "ChessPosition":
        return self._start

    @cached_property
    def _start(self) -> "ChessPosition":
        return self.restore("rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1")

    def move_text(self, position: "ChessPosition", move: Any) -> str:
        return setup_move(move.state()) if isinstance(move, type(position)) else str(move)

    def parse_move(self, position: "ChessPosition", text: str) -> Move:
        if not text.startswith(SETUP) or position != self.start():
            # The base method is slower, but its error lists the legal moves.
            return position.find_move(text) or super().parse_move(position, text)
        try:
            return self.restore(text.removeprefix(SETUP).replace("_", " "))
        except ValueError as error:
            raise IllegalMove(f"{brief(text, 100)!r} is not a valid position. {error}") from None

    def is_drawn_on_time(self, position: "ChessPosition", seat: Mover) -> bool:
        """Apply article 6.9 of FIDE's laws, as far as material decides it."""
        return position.has_insufficient_material(seat.other)

    def view(self, position: "ChessPosition", seat: Mover) -> str:
        lines = [f"{8 - above} {' '.join(row)}" for above, row in enumerate(position.rows())]
        return "\n".join([*lines, "  a b c d e f g h"])

    def picture(self, position: "ChessPosition") -> Picture:
        picture = grids.chess(position.rows())
        if position.is_check():
            is_mate = position.utilities()[Mover.FIRST] != 0
            picture.note = "Checkmate." if is_mate else "The king is in check."
        return picture

    def cells_of(self, position: "ChessPosition", move: Move, seat: Mover) -> list[str]:
        text = self.move_text(position, move)
        return [] if text.startswith(SETUP) else [text[:2], text[2:4]]

    def state(self, position: "ChessPosition") -> str:
        return position.state()

    def restore(self, state: str) -> "ChessPosition":
        from plyground_games.adapters.chess_positions import ChessPosition

        return ChessPosition.restored(state)
