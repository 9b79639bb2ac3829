"""Draws a whole match as one SVG, in which each shape is shown for a range of plies."""

from collections.abc import Callable, Iterable, Mapping
from html import escape
from typing import Any

from plyground_games.game import Game
from plyground_games.move_lists import Ply, plies_along
from plyground_games.pictures import parts, shapes
from plyground_games.pictures.picture import Picture, cell_name
from plyground_games.pictures.shapes import Shape
from plyground_games.position import FORFEIT, Move, Position, movers_of
from plyground_games.seats import Mover

# Writes the attributes of a group that is shown from one ply until just before another.
RangeWriter = Callable[[int, int], str]


def _data_attributes(start: int, end: int) -> str:
    return f'data-from="{start}" data-until="{end}"'


class MatchPicture:
    """The pictures of a match's positions so far. Its size grows only with what moves change.

    If the game has no picture, or its own code fails to draw one, `latest` is None from then on.
    """

    def __init__(self, game: Game[Any], seat: Mover | None = None, start: Any = None) -> None:
        """The board is turned to face the `seat`. `start` is the position at ply 0."""
        self.plies = 0
        self.latest: Picture | None = None
        self.notes: dict[int, str] = {}  # By ply.
        self.fault: Exception | None = None
        self.has_marked_a_move = False
        self.game = game
        self.seat = seat
        self._position = game.start() if start is None else start
        self._turn: list[Ply] = []  # Moves made at once, while the others have yet to come.
        self._shown_since: dict[Shape, int] = {}
        self._ended: list[tuple[Shape, int, int]] = []
        self._draw(self._position)

    @staticmethod
    def of(
        game: Game[Any], moves: Iterable[str], seat: Mover | None = None, start: Any = None
    ) -> "MatchPicture":
        picture = MatchPicture(game, seat, start)
        for ply in plies_along(game, moves, start):
            picture.add(ply)
        return picture

    def add(self, ply: Ply) -> None:
        self.plies += 1
        if self.latest:
            self._turn.append(ply)
            if len(self._turn) >= len(movers_of(self._position)):
                self._draw(ply.position)

    def svg(self, since: int = 0, write_range: RangeWriter = _data_attributes) -> str:
        """Write the plies from `since` on. Until a script chooses another, the last one shows."""
        end = self.plies + 1
        current = [(shape, start, end) for shape, start in self._shown_since.items()]
        by_range: dict[tuple[int, int, int], list[Shape]] = {}
        for shape, start, until in self._ended + current:
            if until > since:
                by_range.setdefault((shape.layer, max(start, since), until), []).append(shape)
        groups = []
        for (_, start, until), drawn in sorted(by_range.items()):
            hiding = ' display="none"' if until < end else ""
            groups.append(f"<g {write_range(start, until)}{hiding}>{shapes.grouped(drawn)}</g>")
        boxes = (shape.box for drawn in by_range.values() for shape in drawn)
        return shapes.document("".join(groups), boxes)

    def own_piece_svg(self) -> str:
        """Draw the piece of the seat that the board faces."""
        assert self.latest
        assert self.seat is not None
        return piece_svg(self.latest.pieces[self.seat])

    def clicks(self, seat: Mover) -> dict[str, list[str]]:
        """Map each move that a seat can make now to the cells to click, in order."""
        assert self.latest
        legal, cells = self.game.moves_by_text_of(self._position, seat), self.latest.cells
        return {
            text: [name for name in self._cells_of(move, seat) if name in cells]
            for text, move in legal.items()
        }

    def targets(self, clicks: Mapping[str, list[str]]) -> str:
        """Draw a transparent shape over each cell that a click can use."""
        assert self.latest
        used, groups = {name for path in clicks.values() for name in path}, []
        for name, cell in self.latest.cells.items():
            target = self.latest.stands_for.get(name, name)
            if target in used:
                is_empty = name == target and not cell.piece and not cell.text
                dot = shapes.circle(*cell.box.centre, 10) if is_empty else ""
                attributes = f'class="target" data-target="{escape(target)}"'
                groups.append(f"<g {attributes}>{parts.outline(cell, 2)}{dot}</g>")
        return _fragment("".join(groups))

    def better_move(self, text: str, played: Ply) -> str:
        """Add the move that was `played`, and draw on its picture where another would have been.

        Return "" if that move touches no cell.
        """
        if not self.latest:
            return ""
        names = self._cells_of(self.game.parse_move(self._position, text), played.mover)
        self.add(played)
        cells = _present(names, self.latest.cells) if self.latest else []
        return _fragment(shapes.grouped(parts.better_move_shapes(cells))) if cells else ""

    def _cells_of(self, move: Move, seat: Mover) -> list[str]:
        try:
            names = self.game.cells_of(self._position, move, seat)
            return [names] if isinstance(names, str) else list(map(cell_name, names))
        except Exception as error:
            self.fault = error
            return []

    def _draw(self, position: Any) -> None:
        played = [ply for ply in self._turn if ply.text != FORFEIT]
        touched = [name for ply in played for name in self._cells_of(ply.move, ply.mover)]
        self._position, self._turn = position, []
        try:
            self.latest = self.game.picture(position)
            if self.latest is None:
                return
            if not isinstance(self.latest, Picture):
                raise TypeError(f"picture() must give a Picture, not {self.latest!r}")
            self.latest.turn_for(self.seat)
            last_move = parts.last_move_shapes(_present(touched, self.latest.cells))
            drawn = dict.fromkeys(self.latest.shapes() + last_move)
        except Exception as error:
            self.latest, self.fault = None, error
            return
        self.has_marked_a_move |= bool(last_move)
        if self.latest.note:
            self.notes[self.plies] = str(self.latest.note)
        for shape in [shape for shape in self._shown_since if shape not in drawn]:
            self._ended.append((shape, self._shown_since.pop(shape), self.plies))
        for shape in drawn:
            self._shown_since.setdefault(shape, self.plies)


def spectator_view(game: Game[Any], position: Position) -> str:
    """Return the position as text. With hidden information, that is every seat's view."""
    if not game.traits.hidden_information:
        return game.view(position, Mover.FIRST)
    seats = game.traits.all_seats
    return "\n\n".join(f"{s.word.capitalize()}:\n{game.view(position, s)}" for s in seats)


def piece_svg(piece: parts.Piece) -> str:
    drawn = parts.piece_shapes(piece, 0, 0)
    return shapes.document(shapes.grouped(drawn), [shapes.Box.at(0, 0, 76, 76)], has_paper=False)


def _present(names: Iterable[str], cells: Mapping[str, parts.Cell]) -> list[parts.Cell]:
    return [cells[name] for name in names if name in cells]


def _fragment(content: str) -> str:
    """Wrap shapes that a page adds to a board."""
    return f'<g xmlns="http://www.w3.org/2000/svg">{content}</g>'
