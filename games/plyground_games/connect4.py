"""Connect Four: drop stones into columns to make four in a line."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from types import MappingProxyType

from plyground_common.options import require_range
from plyground_games.bits import count_bits
from plyground_games.connect4_board import Board, layout_of
from plyground_games.connect4_lines import count_features
from plyground_games.game import Game
from plyground_games.pictures import grids
from plyground_games.pictures.picture import Picture
from plyground_games.seats import Mover
from plyground_games.traits import Traits


@dataclass(frozen=True)
class ConnectFour(Game[Board]):
    width: int = 7
    height: int = 6

    name = "connect4"
    summary = "Drop stones to make four in a line. Moves are columns: 1 is at the left."
    opening_plies = 4
    evaluation_scale = 20.0
    fixed_fields = ("width", "height", "cells")

    def __post_init__(self) -> None:
        require_range("width", self.width, 4, 9)
        require_range("height", self.height, 4, 9)

    @cached_property
    def traits(self) -> Traits:
        return Traits(max_moves=self.width * self.height)

    @property
    def fillings(self) -> int:
        return int(3 ** (self.width * self.height))

    @property
    def compiles(self) -> bool:
        return self.width * (self.height + 1) < 64

    def score(self, position: Board) -> float:
        return position.score()

    @cached_property
    def weights(self) -> dict[str, float]:
        return {"threes": 5, "twos": 1, "middle": 2}

    def features(self, position: Board) -> tuple[int, int, int]:
        if position.won:  # A line of four counts among the twos, which the tables leave out.
            return position.features()
        return count_features(position.first, position.second, self.width, self.height)

    def start(self) -> Board:
        return _empty_board(self.width, self.height)

    def moves_by_text(self, position: Board) -> Mapping[str, int]:
        first, second, _, won, _, height, cells = position
        open_tops = cells & ~(cells >> 1 | first | second)
        return {} if won else _by_text(open_tops, height)

    def view(self, position: Board, seat: Mover) -> str:
        lines = f"{self.state(position)}/{'123456789'[: self.width]}"
        return " ".join(lines).replace(" / ", "\n")

    def picture(self, position: Board) -> Picture:
        return grids.connect4(position.rows())

    def cells_of(self, position: Board, move: int, seat: Mover) -> list[tuple[int, int]]:
        stones = sum(row[move - 1] != "." for row in position.rows())
        return [(move, stones + 1)]

    def state(self, position: Board) -> str:
        return _state(position)

    def restore(self, state: str) -> Board:
        layout, empty = layout_of(self.width, self.height), self.start()
        first, second = layout.read(state)
        filled = first | second
        if filled & ~(filled << 1 | sum(layout.cells[-1])):
            raise ValueError("A stone cannot lie above an empty cell.")
        won = empty.has_four(first) or empty.has_four(second)
        return Board(first, second, count_bits(filled), won, self.width, self.height, empty.cells)

    def symmetries(self, position: Board) -> set[Board]:
        return set(position.images())


@lru_cache(maxsize=1)  # A referee asks for a turn's state and view one after another.
def _state(board: Board) -> str:
    return layout_of(board.width, board.height).draw(board.first, board.second)


@cache
def _by_text(open_tops: int, height: int) -> Mapping[str, int]:
    """`open_tops` has the top cell of each column that is not full."""
    columns = (n for n in range(1, 10) if open_tops >> n * (height + 1) - 2 & 1)
    return MappingProxyType({str(column): column for column in columns})


@cache
def _empty_board(width: int, height: int) -> Board:
    return Board(0, 0, 0, False, width, height, sum(map(sum, layout_of(width, height).cells)))
