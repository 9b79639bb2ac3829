"""The base of both kinds of tree game, in which a position is the path from the root."""

from itertools import accumulate
from typing import Protocol, TypeVar

from plyground_common.wording import brief
from plyground_games.game import Game
from plyground_games.pictures.parts import Piece
from plyground_games.pictures.picture import Picture
from plyground_games.position import Move, Position
from plyground_games.seats import Mover

_LEVELS_DRAWN = 3


class OnPath(Position, Protocol):
    @property
    def path(self) -> tuple[object, ...]: ...


P = TypeVar("P", bound=OnPath)


class PathGame(Game[P]):
    def view(self, position: P, seat: Mover) -> str:
        if position.mover() is Mover.NOBODY:
            *earlier, last = (f"{utility + 0:.15g}" for utility in position.utilities())
            return f"At {self.state(position)}, worth {', '.join(earlier)} and {last}"
        return f"At {self.state(position)}"

    def picture(self, position: P) -> Picture:
        """Draw the last few nodes on the path from the root, each with its children."""
        nodes = list(
            accumulate(position.path, lambda node, move: node.play(move), initial=self.start())
        )
        nodes = nodes[-_LEVELS_DRAWN:]
        picture, width = Picture("circle"), max(8, *(1.2 * len(node.moves()) for node in nodes))
        self._add_node(picture, nodes[0], width / 2, 0)
        for level, node in enumerate(nodes, 1):
            moves = node.moves()
            for index, move in enumerate(moves):
                child, x = node.play(move), width * (index + 0.5) / len(moves)
                self._add_node(picture, child, x, 1.8 * level)
                picture.label(x, 1.8 * level + 0.6, brief(str(move), 8), 0.25)
                is_taken = child.path == position.path[: len(child.path)]
                picture.line([node.path, child.path], width=0.09 if is_taken else 0.02)
        picture.caption = brief(self.view(position, Mover.FIRST), 100) if position.path else ""
        return picture

    def _add_node(self, picture: Picture, node: P, x: float, y: float) -> None:
        mover = node.mover()
        piece = {Mover.CHANCE: Piece("ring", "quiet"), Mover.NOBODY: None}.get(mover, mover)
        text = f"{node.utilities()[0] + 0:.15g}" if mover is Mover.NOBODY else ""
        picture.cell(node.path, x, y, piece, text=text)

    def cells_of(self, position: P, move: Move, seat: Mover) -> list[tuple[object, ...]]:
        return [(*position.path, move)]

    def state(self, position: P) -> str:
        return "/" + "/".join(map(str, position.path))

    def restore(self, state: str) -> P:
        position = self.start()
        for text in filter(None, state.split("/")):
            position = position.play(self.parse_move(position, text))
        return position
