"""Schedules of more than two seats."""

from collections import Counter, defaultdict
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plyground_server.identity import Version
from plyground_server.records import Progress
from plyground_server.schedule.fixed import Gauntlet, RoundRobin
from plyground_server.schedule.kinds import count_matches
from plyground_server.settings import TournamentSettings


def field_of(size, label="1", first=0):
    return [Version(i, f"agent{i:03}", label) for i in range(first, first + size)]


def schedule_of(seats, rounds, agents, references=(), started=(), in_step=True):
    settings = TournamentSettings.of(game=f"pig:seats={seats}", rounds=rounds, open=not in_step)
    schedule = (Gauntlet if references else RoundRobin)(settings, seats)
    schedule.restore(Progress([*agents, *references], references=set(references), played=started))
    return schedule


def matches_per_round(seats, agents, references):
    return count_matches(TournamentSettings.of(game="pig", rounds=1), seats, agents, references)


def all_of(schedule, free):
    free = set(free)
    return list(iter(lambda: schedule.take(free), None))


def groups_in(fixtures):
    groups = defaultdict(list)
    for round, seated in fixtures:
        groups[round, frozenset(seated)].append(seated)
    return groups


@pytest.mark.parametrize(("agents", "seats"), [(3, 3), (4, 4), (6, 3), (7, 4), (9, 8)])
def test_in_a_small_field_every_group_takes_every_seat_in_every_round(agents, seats):
    field = field_of(agents)
    groups = groups_in(all_of(schedule_of(seats, 2, field), field))
    assert groups.keys() == {(r, frozenset(g)) for r in (1, 2) for g in combinations(field, seats)}
    for (_, members), seatings in groups.items():
        assert len(seatings) == seats
        assert all(set(in_a_seat) == members for in_a_seat in zip(*seatings, strict=True))


def test_each_agent_follows_each_other_equally_often_over_two_rounds():
    field = field_of(3)
    fixtures = all_of(schedule_of(3, 2, field), field)
    assert len({fixture.seated for fixture in fixtures}) == 6


@pytest.mark.parametrize(
    ("agents", "seats"), [(10, 3), (12, 4), (31, 3), (60, 4), (11, 8), (40, 6)]
)
def test_in_a_large_field_all_play_equally_often_and_meet_about_equally_often(agents, seats):
    field = field_of(agents)
    schedule = schedule_of(seats, 3, field)
    promised = schedule.count()
    fixtures = all_of(schedule, field)
    assert promised == len(set(fixtures)) == 3 * matches_per_round(seats, agents, None)
    assert len(fixtures) <= 3 * max(agents * agents, 100 * seats)
    in_seats = Counter(each for fixture in fixtures for each in enumerate(fixture.seated))
    assert len(in_seats) == agents * seats
    assert len(set(in_seats.values())) == 1
    groups = (members for _, members in groups_in(fixtures))
    met = Counter(frozenset(two) for members in groups for two in combinations(members, 2))
    assert len(met) == agents * (agents - 1) // 2
    assert max(met.values()) - min(met.values()) <= 2


@given(st.sampled_from([(5, 4), (11, 3)]), st.randoms(use_true_random=False))
def test_a_schedule_that_is_taken_up_again_holds_just_what_was_not_played(shape, rng):
    field, seats = field_of(shape[0]), shape[1]
    everything = all_of(schedule_of(seats, 3, field), field)
    played = rng.sample(everything, rng.randrange(len(everything) // 5))
    rest = schedule_of(seats, 3, field[::-1], started=played)
    assert rest.count() == len(everything) - len(played)
    assert Counter(played + all_of(rest, field)) == Counter(everything)
    assert not rest.can_play(set(field))


def test_no_round_runs_ahead_of_an_absent_agent_unless_the_tournament_is_open():
    field = field_of(5)
    for in_step, last in [(True, 2), (False, 9)]:
        fixtures = all_of(schedule_of(3, 9, field, in_step=in_step), field[1:])
        assert max(fixture.round for fixture in fixtures) == last


def test_latecomers_get_their_share_and_the_others_do_not_start_again():
    field, played = field_of(30), []
    schedule = schedule_of(3, 1, [], in_step=False)
    for agent in field:
        schedule.enter(agent, [], is_reference=False)
        played += all_of(schedule, field)
    assert len(set(played)) == len(played) <= 3 * matches_per_round(3, 30, None)
    assert {len(seatings) for seatings in groups_in(played).values()} == {3}
    matches = Counter(version for fixture in played for version in fixture.seated)
    assert min(matches.values()) >= matches_per_round(3, 30, None) * 3 / 30


def test_a_retired_version_starts_nothing_more():
    field = field_of(4)
    schedule = schedule_of(3, 1, field)
    begun = schedule.take(set(field[:3]))
    schedule.retire(field[3])
    assert groups_in([begun, *all_of(schedule, field)]).keys() == {(1, frozenset(field[:3]))}


@pytest.mark.parametrize(("label", "rivals"), [("local-1", 1), ("1", 3)])
def test_references_fill_the_other_seats_in_the_same_way_for_every_entrant(label, rivals):
    students, references = field_of(3), field_of(4, label, first=10)
    seen = defaultdict(set)
    for round, seated in all_of(schedule_of(4, 2, students, references), students + references):
        (student,) = set(seated) - set(references)
        assert len(set(seated)) == 1 + rivals
        seen[student].add((round, *(v if v in references else None for v in seated)))
    assert seen[students[0]] == seen[students[1]] == seen[students[2]]
    assert len(seen[students[0]]) == 2 * matches_per_round(4, 1, references) == 2 * 4 * 4
