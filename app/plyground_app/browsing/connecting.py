"""Works out which open tournaments the Connect page's commands enter, and what they need."""

from collections.abc import Sequence
from typing import NamedTuple

from plyground_server.results.tournaments import Tournament

_DEFAULT_GAME = "connect4"
_EXTRAS = ("chess", "openspiel")  # Each of these games needs the package's extra of its own name.


class Invitation(NamedTuple):
    """What a starter agent that is written for one game would enter."""

    game: str
    seats: int
    entered: list[Tournament]
    others: list[Tournament]  # Those that are open too, but need another agent.

    @property
    def extra(self) -> str:
        name = _name_of(self.game)
        return name if name in _EXTRAS else ""

    @property
    def has_own_rules(self) -> bool:
        return bool(_rules_of(self.game))


def invitation_to(chosen_id: int, open_tournaments: Sequence[Tournament]) -> Invitation:
    """The invitation is to the first tournament, unless the chosen one is open."""
    if not open_tournaments:
        return Invitation(_DEFAULT_GAME, 2, [], [])
    chosen = next((each for each in open_tournaments if each.id == chosen_id), open_tournaments[0])
    entered = [each for each in open_tournaments if _is_played_by_starter(each, chosen)]
    others = [each for each in open_tournaments if each not in entered]
    return Invitation(chosen.game, chosen.seats, entered, others)


def _is_played_by_starter(tournament: Tournament, written_for: Tournament) -> bool:
    """A starter plays its game with any parameters, but with no more seats and no other rules."""
    return (
        _name_of(tournament.game) == _name_of(written_for.game)
        and _rules_of(tournament.game) == _rules_of(written_for.game)
        and tournament.seats <= written_for.seats
    )


def _name_of(game: str) -> str:
    return game.partition(":")[0]


def _rules_of(game: str) -> str:
    """The hash of an own game's rules. Empty for a built-in game."""
    return game.partition("rules=")[2]
