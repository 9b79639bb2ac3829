"""A game's picture, in the form that the pages' scripts show."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from plyground_games import Game, Mover
from plyground_games.match_pictures import MatchPicture, piece_svg
from plyground_games.move_lists import plies_along
from plyground_games.pictures.parts import SEAT_PIECES


@dataclass(frozen=True)
class Board:
    pieces: list[str]  # Each seat's, as SVG.
    markup: str = ""  # The SVG of every ply. Empty if the game is shown as text.
    has_failed: bool = False  # Whether the game's own code could not draw its picture.
    needs_view: bool = False  # Whether the text has secrets that the picture may lack.
    notes: dict[int, str] = field(default_factory=dict)  # By ply.
    # For a person who is to move: the cells to click for each move, and the SVG to click on.
    clicks: dict[str, list[str]] = field(default_factory=dict)
    targets: str = ""


def board_of(picture: MatchPicture | None, seats: int, to_move: Mover | None = None) -> Board:
    """`to_move` is the seat whose moves can be clicked."""
    if not picture or not picture.latest:
        return Board(
            list(map(piece_svg, SEAT_PIECES[:seats])), has_failed=bool(picture and picture.fault)
        )
    clicks = {} if to_move is None else picture.clicks(to_move)
    return Board(
        pieces=list(map(piece_svg, picture.latest.pieces[:seats])),
        markup=picture.svg(),
        needs_view=picture.game.traits.hidden_information,
        notes=dict(picture.notes),
        clicks=clicks,
        targets=picture.targets(clicks) if clicks else "",
    )


def better_moves(game: Game[Any], moves: Iterable[str], best: Mapping[int, str]) -> dict[int, str]:
    """Draw each of the `best` moves, on the board after the ply that was played instead."""
    picture, drawn = MatchPicture(game), {}
    for number, ply in enumerate(plies_along(game, moves), 1):
        if number in best:
            drawn[number] = picture.better_move(best[number], ply)
        else:
            picture.add(ply)
    return {number: markup for number, markup in drawn.items() if markup}
