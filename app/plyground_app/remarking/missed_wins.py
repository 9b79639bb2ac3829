"""Finds a win in one move that an agent passed over, in a match that it then did not win."""

from typing import Any

from plyground_app.remarking.remarks import Kind, Sign
from plyground_app.remarking.replaying import Replayer, Seated
from plyground_games import Game, Mover


def missed_win(replayer: Replayer, match: Seated) -> Sign | None:
    game = replayer.game
    # Without a list of moves or a view of the position, an agent may be unable to see the win.
    if game.traits.hidden_information or not game.lists_moves:
        return None
    if match.utility >= game.traits.max_utility:
        return None
    for turn in replayer.turns_of(match):
        for move in turn.before.moves():
            replayer.check_time()
            if _is_won(game, turn.before.play(move), match.seat):
                predicate = (
                    f"missed a win in one: at move {turn.ply + 1} it played {turn.move.text}, "
                    f"where {game.move_text(turn.before, move)} wins, "
                    f"and it {'drew' if match.outcome.places[match.seat] == 1 else 'lost'}."
                )
                return Sign(Kind.MISSED_WIN, predicate, match.attempt, turn.ply)
    return None


def _is_won(game: Game[Any], position: Any, seat: Mover) -> bool:
    """Only the highest utility counts, since a lesser win may rightly be risked for a greater."""
    if position.mover() is not Mover.NOBODY:
        return False
    utilities = position.utilities()
    return [s for s in game.traits.all_seats if utilities[s] >= game.traits.max_utility] == [seat]
