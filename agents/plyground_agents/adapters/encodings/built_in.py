"""The encodings of the built-in games. Each puts what is the seat's own before the others'."""

from collections.abc import Callable, Iterator, Sequence
from itertools import product
from typing import Any, TypeVar

import numpy as np

from plyground_agents.adapters.encodings.encoding import Array, Encoding, one_hot
from plyground_games import Game, Mover
from plyground_games.adapters.chess import Chess
from plyground_games.centipede import Centipede
from plyground_games.checkers import QUIET_PLIES, Checkers
from plyground_games.coins import Coins
from plyground_games.connect4 import ConnectFour
from plyground_games.dilemma import Dilemma
from plyground_games.othello import Othello
from plyground_games.pig import Pig
from plyground_games.tictactoe import TicTacToe
from plyground_games.trees.generated import RandomTree
from plyground_games.tron import Tron

T = TypeVar("T")
_Square = tuple[int, int]

_FILES = "abcdefgh"
_SQUARES = list(product(range(8), range(8)))
_DIAGONALS = list(product((-1, 1), repeat=2))


def _own_first(items: Sequence[T], seat: Mover) -> list[T]:
    return [*items[seat:], *items[:seat]]


def _planes(position: Any, seat: Mover, marks: Sequence[str] = "XO") -> Array:
    """Return bits by row, column and mark. `marks` has each seat's marks in the rows."""
    cells = np.array(list(map(list, position.rows())))
    return np.asarray(cells[..., None] == list("".join(_own_first(marks, seat))))


def _with_constants(planes: Array, *values: float) -> Array:
    return np.dstack([planes, np.full((*planes.shape[:2], len(values)), values, float)])


def _connect4(game: ConnectFour) -> Encoding:
    return Encoding(game, range(1, game.width + 1), _planes)


def _tictactoe(game: TicTacToe) -> Encoding:
    """PettingZoo numbers the cells down each column, and these two seats from 1."""
    cells = [f"{file}{rank}" for file in _FILES[: game.size] for rank in range(game.size, 0, -1)]
    return Encoding(game, cells, lambda *seen: _planes(*seen).swapaxes(0, 1), first_name=1)


def _othello(game: Othello) -> Encoding:
    squares = [f"{_FILES[column]}{row + 1}" for row, column in _SQUARES]
    return Encoding(game, [*squares, "pass"], _planes)


def _tron(game: Tron) -> Encoding:
    def encode(position: Any, seat: Mover) -> Array:
        planes = _planes(position, seat, ["Aa", "Bb", "Cc", "Dd"][: game.seats])
        heads, trails = planes[..., ::2], planes[..., 1::2]
        trails |= heads
        heads &= np.equal(_own_first(position.crashed_at, seat), 0)
        return planes

    return Encoding(game, ["up", "right", "down", "left", "crash"], encode)


def _checkers(game: Checkers) -> Encoding:
    def encode(position: Any, seat: Mover) -> Array:
        planes = _planes(position, seat, ["xX", "oO"])
        return _with_constants(planes, seat, position.quiet / QUIET_PLIES)

    dark = [square for square in _SQUARES if sum(square) % 2]
    numbers = {square: str(number) for number, square in enumerate(dark, 1)}
    steps = ([square, end] for square in dark for end in _diagonally_from(square, 1))
    jumps = (path for square in dark for path in _jumps([square], frozenset()))
    moves = ["-".join(numbers[square] for square in path) for path in steps]
    moves += ["x".join(numbers[square] for square in path) for path in jumps]
    return Encoding(game, moves, encode)


def _diagonally_from(square: _Square, distance: int) -> list[_Square]:
    row, column = square
    ends = [(row + down * distance, column + across * distance) for down, across in _DIAGONALS]
    return [end for end in ends if end in _SQUARES]


def _jumps(path: list[_Square], taken: frozenset[frozenset[_Square]]) -> Iterator[list[_Square]]:
    """Yield every longer path that jumps no square twice."""
    for end in _diagonally_from(path[-1], 2):
        jump = frozenset([path[-1], end])
        if jump not in taken:
            yield [*path, end]
            yield from _jumps([*path, end], taken | {jump})


def _chess(game: Chess) -> Encoding:
    def encode(position: Any, seat: Mover) -> Array:
        board = position.board()
        passed = one_hot(board.ep_square if board.has_legal_en_passant() else -1, 64)
        pieces = _planes(position, seat, ["PNBRQK", "pnbrqk"])
        rights = [
            has_rights(is_white)
            for is_white in _own_first([True, False], seat)
            for has_rights in (
                board.has_kingside_castling_rights,
                board.has_queenside_castling_rights,
            )
        ]
        planes = np.dstack([pieces, passed.reshape(8, 8)[::-1]])
        repeats = board.is_repetition(2)
        return _with_constants(planes, *rights, seat, repeats, board.halfmove_clock / 100)

    return Encoding(game, _chess_moves(), encode)


def _chess_moves() -> Iterator[str]:
    """Yield the moves of a queen or a knight from each square, and the promotions."""
    for (rank, file), (to_rank, to_file) in product(_SQUARES, repeat=2):
        up, across = abs(to_rank - rank), abs(to_file - file)
        text = f"{_FILES[file]}{rank + 1}{_FILES[to_file]}{to_rank + 1}"
        if (up or across) and (up == across or up * across in (0, 2)):
            yield text
        if (rank, to_rank) in ((6, 7), (1, 0)) and across <= 1:
            yield from (text + piece for piece in "qrbn")


def _coins(game: Coins) -> Encoding:
    return Encoding(game, [1, 2, 3], lambda pile, _: one_hot(pile.coins, game.n + 1))


def _centipede(game: Centipede) -> Encoding:
    return Encoding(game, ["take", "pass"], lambda pot, _: one_hot(pot.passes, game.length + 1))


def _pig(game: Pig) -> Encoding:
    def encode(scores: Any, seat: Mover) -> Array:
        points = [*_own_first(scores.banked, seat), scores.at_stake]
        return np.array([each / game.goal for each in points])

    return Encoding(game, ["roll", "hold"], encode)


def _dilemma(game: Dilemma) -> Encoding:
    def encode(seen: Any, seat: Mover) -> Array:
        """Return bits by round from the latest, by seat, and by move."""
        view = seen if game.traits.hidden_information else game.view(seen, seat)
        played = ["".join(line.split()[2:]) for line in _own_first(view.splitlines(), seat)]
        moves = np.array([list(each[::-1].ljust(game.rounds)) for each in played])
        return np.asarray(moves.T[..., None] == ["C", "D"])

    return Encoding(game, "CD", encode)


def _random_tree(game: RandomTree) -> Encoding:
    branches = np.arange(1, game.branching + 1)

    def encode(node: Any, seat: Mover) -> Array:
        path = np.array([*node.path, *[0] * (game.depth - len(node.path))])
        return np.asarray(path[:, None] == branches)

    return Encoding(game, branches, encode)


BUILT_IN: dict[type[Game[Any]], Callable[[Any], Encoding]] = {
    Centipede: _centipede,
    Checkers: _checkers,
    Chess: _chess,
    Coins: _coins,
    ConnectFour: _connect4,
    Dilemma: _dilemma,
    Othello: _othello,
    Pig: _pig,
    RandomTree: _random_tree,
    TicTacToe: _tictactoe,
    Tron: _tron,
}
