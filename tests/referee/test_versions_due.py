"""A schedule knows which versions still have matches to play."""

from itertools import combinations

import pytest

from plyground_games import load_game
from plyground_server.identity import Version
from plyground_server.records import Progress
from plyground_server.schedule.kinds import new_schedule
from plyground_server.settings import TournamentSettings

FIELD = [Version(id, f"agent-{id}", "1", max_seats=3) for id in range(1, 5)]


def schedule_of(kind, game, rounds, **values):
    settings = TournamentSettings.of(game=game, schedule=kind, rounds=rounds, **values)
    schedule = new_schedule(settings, load_game(game).traits)
    schedule.restore(Progress(FIELD))
    return schedule


def start_all(schedule, present):
    while schedule.take(set(present), absent=set(FIELD) - set(present)):
        pass


@pytest.mark.parametrize(("game", "seats"), [("tictactoe", 2), ("pig:seats=3", 3)])
def test_an_agent_that_has_played_its_part_of_a_round_robin_is_not_due(game, seats):
    schedule, (early, *others) = schedule_of("round-robin", game, 3, open=True), FIELD
    assert schedule.versions_due() == set(FIELD)
    for rivals in combinations(others, seats - 1):
        start_all(schedule, [early, *rivals])
    assert schedule.versions_due() == set(others)
    start_all(schedule, others)
    assert schedule.versions_due() == set()


def test_in_a_ladder_those_that_lack_their_share_are_due():
    schedule = schedule_of("ladder", "tictactoe", 2, open=True)
    start_all(schedule, FIELD[:2])
    assert schedule.versions_due() == set(FIELD[2:])


def test_in_a_knockout_those_whose_tie_has_not_begun_are_due():
    schedule = schedule_of("knockout", "tictactoe", 1)
    start_all(schedule, [FIELD[0], FIELD[3]])
    assert schedule.versions_due() == set(FIELD[1:3])
