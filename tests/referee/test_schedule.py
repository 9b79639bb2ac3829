import math
from collections import Counter
from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plyground_common.errors import Refusal
from plyground_games import load_game
from plyground_server.fields import check_field
from plyground_server.identity import LOCAL_PREFIX, Version
from plyground_server.records import Progress
from plyground_server.schedule.fixed import Gauntlet, RoundRobin
from plyground_server.schedule.seeds import Seed
from plyground_server.settings import TournamentSettings


def field_of(size):
    return [Version(i, f"agent{i}", "1") for i in range(size)]


def schedule_of(field, rounds, played=()):
    schedule = RoundRobin(TournamentSettings.of(game="coins", rounds=rounds), seats=2)
    schedule.restore(Progress(field, played=played))
    return schedule


def all_of(schedule):
    return list(iter(lambda: schedule.take(set(field_of(10))), None))


@pytest.mark.parametrize("size", range(10))
def test_every_two_agents_meet_equally_often_in_each_seat(size):
    field = field_of(size)
    seatings = Counter(f.seated for f in all_of(schedule_of(field, rounds=3)))
    assert seatings == dict.fromkeys(permutations(field, 2), 3)


@pytest.mark.parametrize("names", [[], ["alone"]])
def test_fewer_than_two_agents_is_an_error(names):
    with pytest.raises(Refusal, match="at least two agents"):
        check_field(TournamentSettings.of(game="coins"), names)


@pytest.mark.slow
@given(st.integers(3, 7), st.randoms(use_true_random=False))
def test_no_pairing_runs_ahead_however_seldom_an_agent_is_free(size, rng):
    field = field_of(size)
    schedule = schedule_of(field, rounds=20)
    played = Counter(dict.fromkeys(permutations(field, 2), 0))
    for step in range(100):
        free = {version for version in field[1:] if rng.random() < 0.9}
        free |= {field[0]} if step % 10 == 0 else set()
        if fixture := schedule.take(free):
            played[fixture.seated] += 1
        assert max(played.values()) - min(played.values()) <= 2


@pytest.mark.parametrize("seats", [2, 3])
@pytest.mark.parametrize(("size", "together"), [(10, 2), (11, 10)])
def test_a_large_gauntlet_plays_more_of_an_idle_agents_rounds_together(seats, size, together):
    reference, *agents = field = [Version(i, f"agent{i}", LOCAL_PREFIX) for i in range(size + 1)]
    schedule = Gauntlet(TournamentSettings.of(game=f"pig:seats={seats}", rounds=25), seats)
    schedule.restore(Progress(field, references={reference}))
    idle, starts, played = {reference}, 0, Counter(dict.fromkeys(agents, 0))
    while fixture := schedule.take(set(field), idle):
        (agent,) = set(fixture.seated) - {reference}
        starts += agent not in idle
        idle = {reference, agent}
        played[agent] += 1
        assert max(played.values()) - min(played.values()) <= together * seats
    assert set(played.values()) == {25 * seats}
    assert starts <= math.ceil(25 / together) * size


@given(st.data())
def test_a_schedule_that_is_taken_up_again_holds_just_what_was_not_played(data):
    field = field_of(4)
    everything = all_of(schedule_of(field, 3))
    played = data.draw(st.lists(st.sampled_from(everything), unique=True))
    rest = schedule_of(field, 3, played)
    assert rest.count() == len(everything) - len(played)
    assert Counter(played + all_of(rest)) == Counter(everything)


def test_openings_vary_by_round_and_seed_and_never_end_the_game():
    game = load_game("connect4")
    seeds = [Seed.from_text("a"), Seed.from_text("b")]
    openings = {tuple(seed.opening(game, round, 4)) for seed in seeds for round in range(1, 21)}
    assert len(openings) >= 38
    assert sum(seeds[0].opening(load_game("coins:n=5"), 1, 50)) == 4


def test_an_opening_stops_short_of_chance():
    openings = [Seed.from_text("a").opening(load_game("pig"), round, 6) for round in range(20)]
    assert all(set(opening[:-1]) <= {"hold"} for opening in openings)


def test_an_opening_has_a_move_for_each_seat_that_moves_at_once():
    game = load_game("tron:seats=3")
    openings = {tuple(Seed.from_text("a").opening(game, round, 2)) for round in range(20)}
    assert len(openings) == 20
    assert {(len(opening), len(opening[0])) for opening in openings} == {(2, 3)}
