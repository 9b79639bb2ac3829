"""The base of both kinds of tree game, in which a position is the path from the root."""

from typing import Protocol, TypeVar

from plyground_games.game import Game
from plyground_games.position import Position
from plyground_games.seats import Mover


class OnPath(Position, Protocol):
    @property
    def path(self) -> tuple[object, ...]: ...


P = TypeVar("P", bound=OnPath)


class PathGame(Game[P]):
    def view(self, position: P, seat: Mover) -> str:
        if position.mover() is Mover.NOBODY:
            *earlier, last = (f"{utility + 0:g}" for utility in position.utilities())
            return f"At {self.state(position)}, worth {', '.join(earlier)} and {last}"
        return f"At {self.state(position)}"

    def state(self, position: P) -> str:
        return "/" + "/".join(map(str, position.path))

    def restore(self, state: str) -> P:
        position = self.start()
        for text in filter(None, state.split("/")):
            position = position.play(self.parse_move(position, text))
        return position
