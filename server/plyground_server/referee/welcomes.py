"""Tells an agent that connects which tournaments it is in, and why it is not in others."""

from collections.abc import Collection

from plyground_common.errors import WrongState
from plyground_server.identity import Version
from plyground_server.referee.events import Welcome
from plyground_server.referee.tournament import Tournament


def check_seats(version: Version, tournaments: Collection[Tournament]) -> None:
    """Refuse an agent that is left with nothing to play, or that is entered and cannot play.

    An older client shows the status of a refusal, but not a Welcome's notes.
    """
    for tournament in tournaments:
        if version in tournament.field and (refusal := tournament.seats_refusal(version)):
            raise WrongState(refusal)
    welcome = welcome_for(version, tournaments)
    if welcome.notes and not welcome.tournament_ids:
        raise WrongState(welcome.notes[0])


def welcome_for(version: Version, tournaments: Collection[Tournament]) -> Welcome:
    entered = [each.id for each in tournaments if version in each.field]
    notes = filter(None, (each.why_left_out(version) for each in tournaments))
    return Welcome(version.agent, version.label, entered, list(notes))
