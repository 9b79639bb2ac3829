"""Works out which open tournaments the Connect page's commands enter, and what they need."""

from collections.abc import Sequence
from typing import NamedTuple

from plyground_games import load_game
from plyground_games.kept_rules import RULES_OPTION
from plyground_server.results.tournaments import Tournament

_DEFAULT_GAME = "connect4"
_EXTRAS = ("chess", "openspiel")  # Each of these games needs the package's extra of its own name.


class Invitation(NamedTuple):
    """What a starter agent that is written for one game would enter."""

    game: str
    seats: int
    entered: list[Tournament]
    others: list[Tournament]  # Those that are open too, but need another agent.
    rules_hashes: list[str]  # Of the versions of an own game that an agent must have loaded.

    @property
    def extra(self) -> str:
        name = _name_of(self.game)
        return name if name in _EXTRAS else ""


def invitation_to(
    chosen_id: int, open_tournaments: Sequence[Tournament], awaited_game: str = ""
) -> Invitation:
    """The invitation is to the chosen tournament, or else to the awaited game or the first one."""
    chosen = next((each for each in open_tournaments if each.id == chosen_id), None)
    if not chosen and not awaited_game and open_tournaments:
        chosen = open_tournaments[0]
    game = chosen.game if chosen else awaited_game or _DEFAULT_GAME
    seats = chosen.seats if chosen else load_game(game).traits.seats
    # A starter plays its game with any parameters and any version of the rules, but no more seats.
    of_this_game = [each for each in open_tournaments if _name_of(each.game) == _name_of(game)]
    entered = [each for each in of_this_game if each.seats <= seats]
    others = [each for each in open_tournaments if each not in entered]
    hashes = {_rules_of(game), *(_rules_of(each.game) for each in of_this_game)} - {""}
    return Invitation(game, seats, entered, others, sorted(hashes))


def _name_of(game: str) -> str:
    return game.partition(":")[0]


def _rules_of(game: str) -> str:
    """The hash of an own game's rules. Empty for a built-in game."""
    return "".join(RULES_OPTION.findall(game.partition(":")[2]))
