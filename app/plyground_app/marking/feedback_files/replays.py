"""Replays a match as a student's seat saw it, up to the move at which that seat left."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from plyground_common.wording import printable
from plyground_games import Game, Mover
from plyground_games.match_pictures import MatchPicture
from plyground_server.results.match_steps import steps_along
from plyground_server.results.matches import Match


class SeenMove(NamedTuple):
    text: str
    mover: str  # In words.
    is_own: bool


Turn = list[SeenMove]  # The moves that the seat saw in one step of a match. There may be none.


@dataclass(frozen=True)
class Replay:
    turns: list[Turn]
    has_hidden_moves: bool = False
    # The next three are empty if the rules did not follow the match.
    last_view: str = ""
    boards: list[Sequence[str]] = field(default_factory=list)  # At the start, and after each turn.
    picture: MatchPicture | None = None  # If there is one, it is shown in place of the boards.


def moves_before_leaving(match: Match, seat: Mover) -> list[str]:
    return match.moves[: match.seats[seat].left_at]


def replay_by_rules(
    game: Game[Any], match: Match, seat: Mover, names: Sequence[str]
) -> Replay | None:
    """Return None if the rules cannot follow the match. `names` has a name for each seat."""
    try:
        return _follow(game, match, seat, names)
    except (Exception, SystemExit):  # A user's rules may raise anything.
        return None


def replay_without_boards(
    game: Game[Any] | None, match: Match, seat: Mover, names: Sequence[str]
) -> Replay | None:
    """List the moves without playing them. Return None if some of them may be secret."""
    if game is None or game.traits.hidden_information:
        return None
    indexes = range(len(moves_before_leaving(match, seat)))
    return Replay([[_seen_move(match, index, seat, names)] for index in indexes])


def _follow(game: Game[Any], match: Match, seat: Mover, names: Sequence[str]) -> Replay:
    def board_of(position: Any) -> Sequence[str]:
        return printable(game.view(position, seat)).split("\n")

    moves = moves_before_leaving(match, seat)
    position = game.start()
    turns, boards = [], [board_of(position)]
    for step in steps_along(game, moves, seat):
        position = step.position
        board = board_of(position)
        if step.seen or board != boards[-1]:  # Even the number of hidden moves may be secret.
            turns.append([_seen_move(match, index, seat, names) for index in step.seen])
            boards.append(board)
    return Replay(
        turns,
        has_hidden_moves=sum(map(len, turns)) < len(moves),
        last_view=game.view(position, seat),
        boards=boards,
        picture=_picture(game, moves, seat),
    )


def _picture(game: Game[Any], moves: list[str], seat: Mover) -> MatchPicture | None:
    """A picture marks every move, so it could show a seat the secrets of the others."""
    if game.traits.hidden_information or not MatchPicture(game).latest:
        return None
    picture = MatchPicture.of(game, moves, seat)
    return picture if picture.latest else None


def _seen_move(match: Match, index: int, seat: Mover, names: Sequence[str]) -> SeenMove:
    text, seat_name = match.moves[index], match.move_details[index].seat
    if index < match.opening_plies:
        return SeenMove(text, "the opening", is_own=False)
    if seat_name is None:
        return SeenMove(text, "chance", is_own=False)
    mover = Mover[seat_name.upper()]
    return SeenMove(text, "your agent" if mover is seat else names[mover], mover is seat)
