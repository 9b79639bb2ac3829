"""A chess position as an immutable value, with as much history as the draw rules need."""

import re
from collections.abc import Hashable
from functools import cached_property

import chess

from plyground_common.wording import brief
from plyground_games.game import IllegalMove
from plyground_games.pictures import grids
from plyground_games.seats import Mover

_FIFTY_MOVES = 100  # Plies.

# This is stricter than python-chess, which takes `bb4` and `bc4` for moves of a pawn.
SAN = re.compile(
    r"""(?:
        [NBRQK] [a-h]? [1-8]? [-x]? [a-h][1-8]
      | (?: [a-h][1-8][-x]? | (?P<file>[a-h]) x (?!(?P=file)) )? [a-h][1-8] (?: =?[NBRQnbrq] )?
      | O-O(?:-O)? | 0-0(?:-0)?
    ) [+\#]?""",
    re.VERBOSE,
)
# Figurines become letters. Word processors' dashes, and other signs of capture, become PGN's.
_SPELLINGS = str.maketrans("♔♕♖♗♘♚♛♜♝♞o–\u2011×:", "KQRBNKQRBNO--xx", "♙♟\ufe0e\ufe0f")


class ChessPosition:
    """A position, whose moves are `chess.Move`s. A draw that could be claimed ends the game."""

    def __init__(
        self,
        board: chess.Board,
        anchor: chess.Board | None = None,
        since: tuple[chess.Move, ...] = (),
        earlier: tuple[Hashable, ...] = (),
    ) -> None:
        """`anchor` is the board after the last capture or pawn move, and `since` leads here."""
        self._board, self._anchor, self._since = board, anchor or board, since
        self._keys = (*earlier, _repetition_key(board))

    @staticmethod
    def restored(state: str) -> "ChessPosition":
        fen, _, moves = state.partition(" moves ")
        board = chess.Board(fen)
        if not board.is_valid():
            raise ValueError(_why_invalid(board))
        position = ChessPosition(board)
        for text in moves.split():
            move = chess.Move.from_uci(text)
            if not position._board.is_legal(move):
                raise ValueError(f"{text} cannot be played there.")
            position = position.play(move)
        return position

    def __hash__(self) -> int:
        return hash(self._keys)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ChessPosition) and self._identity == other._identity

    def __repr__(self) -> str:
        return f"ChessPosition({self.state()!r})"

    def _repr_svg_(self) -> str:
        return grids.chess(self.rows()).svg()

    def mover(self) -> Mover:
        return self._mover

    def moves(self) -> list[chess.Move]:
        return [] if self._mover is Mover.NOBODY else list(self._board.legal_moves)

    def find_move(self, text: str) -> chess.Move | None:
        """Return the legal move with this UCI text, if there is one."""
        try:
            move = chess.Move.from_uci(text)
        except ValueError:
            return None
        # `is_legal` would also pass castling that is written as the king taking its rook.
        from_there = self._board.generate_legal_moves(chess.BB_SQUARES[move.from_square])
        return move if move in from_there and not self._is_drawn() else None

    def parse_san(self, text: str) -> chess.Move:
        """Parse a move in short or long algebraic notation, or raise `IllegalMove`."""
        san = text.translate(_SPELLINGS).removesuffix("e.p.")
        if not SAN.fullmatch(san):
            raise IllegalMove(
                f"{brief(text)!r} is not a move. Write moves like e4, exd5, Nf3, O-O or g1f3, "
                "with the English capitals K, Q, R, B and N for pieces."
            )
        if self._is_drawn():
            raise IllegalMove(f"{text!r} cannot be played: the game is over.")
        try:
            return self._board.parse_san(san)
        except chess.AmbiguousMoveError:
            raise IllegalMove(f"{text!r} is ambiguous in {self._board.fen()}.") from None
        except ValueError:
            raise IllegalMove(f"{text!r} cannot be played in {self._board.fen()}.") from None

    def play(self, move: "chess.Move | ChessPosition") -> "ChessPosition":
        if isinstance(move, ChessPosition):  # An opening's first move may set up a position.
            return move
        board = self._board.copy(stack=False)
        board.push(move)
        board.clear_stack()
        if not board.halfmove_clock:
            return ChessPosition(board)
        return ChessPosition(board, self._anchor, (*self._since, move), self._keys)

    def utilities(self) -> tuple[float, float]:
        if not self._board.is_checkmate():
            return (0.0, 0.0)
        return (-1.0, 1.0) if self._board.turn == chess.WHITE else (1.0, -1.0)

    def board(self) -> chess.Board:
        """Return a copy of the board, with the moves that can bear on a repetition."""
        board = self._anchor.copy(stack=False)
        for move in self._since:
            board.push(move)
        return board

    def material(self) -> tuple[int, ...]:
        """Return white's lead in pawns, knights, bishops, rooks and queens."""
        board, white = self._board, self._board.occupied_co[chess.WHITE]
        kinds = (board.pawns, board.knights, board.bishops, board.rooks, board.queens)
        return tuple(2 * (pieces & white).bit_count() - pieces.bit_count() for pieces in kinds)

    def is_check(self) -> bool:
        return self._board.is_check()

    def has_insufficient_material(self, seat: Mover) -> bool:
        """Whether a seat has too little to give mate, however badly its opponent plays."""
        return self._board.has_insufficient_material(seat is Mover.FIRST)

    @property
    def move_number(self) -> int:
        return self._board.fullmove_number

    def rows(self) -> list[str]:
        """Return the ranks from the eighth down, with white's pieces in capitals."""
        return str(self._board).replace(" ", "").split()

    def state(self) -> str:
        """Write the position as UCI does: a FEN, and the moves that bear on repetition."""
        moves = f" moves {' '.join(map(str, self._since))}" if self._since else ""
        return self._anchor.fen() + moves

    @property
    def _identity(self) -> object:
        return self._keys, self._board.halfmove_clock, self._board.fullmove_number

    @cached_property
    def _mover(self) -> Mover:
        if self._is_drawn() or not self._board.legal_moves:
            return Mover.NOBODY
        return Mover.FIRST if self._board.turn == chess.WHITE else Mover.SECOND

    def _is_drawn(self) -> bool:
        """Whether a draw rule ends the game here, even if there are legal moves."""
        return (
            self._board.halfmove_clock >= _FIFTY_MOVES
            or self._keys.count(self._keys[-1]) >= 3
            or self._board.is_insufficient_material()
        )


def _why_invalid(board: chess.Board) -> str:
    if board.has_chess960_castling_rights():
        return "That FEN has the castling rights of Chess960, and only standard chess is played."
    faults = ", ".join(str(fault.name).lower().replace("_", " ") for fault in board.status())
    return f"That FEN describes no legal position: {faults}."


def _repetition_key(board: chess.Board) -> Hashable:
    pieces = (board.pawns, board.knights, board.bishops, board.rooks, board.queens, board.kings)
    en_passant = board.ep_square if board.has_legal_en_passant() else -1
    rights = (board.turn, board.clean_castling_rights(), en_passant)
    return *pieces, board.occupied_co[chess.WHITE], *rights
