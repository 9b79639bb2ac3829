"""Finds the ids with which the API page can give a working link for each route."""

from typing import NamedTuple

from plyground_app.browsing.paging import Paging
from plyground_app.browsing.results import MatchFilter, ResultsReader

_TOURNAMENTS_TRIED = 20


class ExampleIds(NamedTuple):
    """An id is 0 if there is nothing of its kind."""

    tournament: int = 0
    version: int = 0  # In that tournament.
    tournament_with_ties: int = 0
    match: int = 0
    reviewable_match: int = 0


def read_example_ids(reader: ResultsReader) -> ExampleIds:
    latest = reader.tournaments(Paging(1, _TOURNAMENTS_TRIED)).items
    played = [tournament for tournament in latest if tournament.matches_played]
    if not played:
        return ExampleIds(latest[0].id) if latest else ExampleIds()
    (match,) = reader.matches(played[0].id, MatchFilter(), Paging(1, 1)).items
    return ExampleIds(
        tournament=match.tournament,
        version=match.first_id,
        tournament_with_ties=next((each.id for each in played if each.schedule.has_stages), 0),
        match=match.id,
        reviewable_match=match.id if reader.replay(match.id).reviewable else 0,
    )
