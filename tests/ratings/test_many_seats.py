"""Elo with more than two seats, and mean utilities."""

import math
import random
from collections import Counter
from itertools import combinations

import pytest

from plyground_games.outcomes import Reason, counted_utilities
from plyground_server.identity import Version
from plyground_server.ratings.totals import Rotation
from plyground_server.records import RankBy
from plyground_server.results.rated import leaderboard_of
from support.ratings import fit

TRUTH = dict(enumerate([1380, 1450, 1490, 1510, 1550, 1620]))
ADVANTAGES = [90, 20, -30, 0]


def seatings(group):
    return [group[turn:] + group[:turn] for turn in range(len(group))]


def rotation(rng, group, shared_luck=0.0):
    """Performances are strengths plus Gumbel noise, so any two seats' odds are exactly Elo's."""

    def luck():
        return -math.log(rng.expovariate(1)) * 400 / math.log(10)

    own_luck = {version: luck() for version in group}
    is_shared, matches = rng.random() < shared_luck, []
    for lineup in seatings(group):
        shown = [
            TRUTH[version] + advantage + (own_luck[version] if is_shared else luck())
            for version, advantage in zip(lineup, ADVANTAGES[-len(group) :], strict=True)
        ]
        places = [1 + sum(other > own for other in shown) for own in shown]
        matches.append((lineup, places, [0.0] * len(group)))
    return Rotation.of(matches)


@pytest.mark.parametrize("seats", [3, 4])
@pytest.mark.parametrize(("rounds", "shared_luck"), [(2, 0), (4, 0.5)])
def test_intervals_cover_known_strengths_about_95_times_in_100(seats, rounds, shared_luck):
    rng, covered = random.Random(1), []
    groups = rounds * [*combinations(TRUTH, seats)]
    for _ in range(250):
        totals = Counter(rotation(rng, group, shared_luck) for group in groups)
        ratings = fit(TRUTH, totals, seats=seats).by_version
        covered += [r.low <= TRUTH[version] <= r.high for version, r in ratings.items()]
    assert 0.93 <= sum(covered) / len(covered) <= 0.97


def test_each_seats_advantage_is_fitted_apart_from_strength():
    rng = random.Random(1)
    totals = Counter(rotation(rng, group) for group in 150 * [*combinations(TRUTH, 4)])
    ratings = fit(TRUTH, totals, seats=4)
    assert ratings.seat_advantages == pytest.approx(ADVANTAGES, abs=10)
    assert {v: r.elo for v, r in ratings.by_version.items()} == pytest.approx(TRUTH, abs=10)


def test_a_match_counts_once_for_each_agent_and_a_win_is_a_first_place_alone():
    by_places = [(1, 2, 3, 4), (1, 1, 3, 3), (2, 1, 4, 4), (4, 4, 4, 4)]
    totals = Counter(Rotation.of([((1, 2, 3, 4), places, [0] * 4)]) for places in by_places)
    ratings = fit([1, 2, 3, 4], totals, seats=4)
    assert ratings.matches == 4
    assert [ratings.by_version[v].record for v in (1, 2, 3)] == [(1, 1, 1), (1, 1, 1), (0, 0, 3)]
    # The two that both left the third match are not rated against each other.
    assert [ratings.by_version[v].score for v in (1, 3)] == pytest.approx([7.5 / 9, 1.5 / 8])


def means(totals, seats=2):
    ids = sorted({id for rotation in totals for id in rotation.members})
    ratings = fit(ids, totals, seats=seats, with_utilities=True).by_version
    return {id: rating.utility for id, rating in ratings.items()}


@pytest.mark.slow
@pytest.mark.parametrize(("seats", "rounds"), [(2, 3), (2, 20), (3, 3), (4, 5)])
def test_intervals_cover_known_mean_utilities_about_95_times_in_100(seats, rounds):
    """What an agent earns depends far more on whom it meets than on luck."""
    rng, covered = random.Random(1), []
    groups = [*combinations(range(5), seats)]

    def due(version, group):
        return version + 10 * sum(group)

    def played(group):
        luck = {version: rng.gauss(0, 1 + version) for version in group}
        return Rotation.of(
            (lineup, [1] * seats, [due(v, group) + luck[v] + rng.gauss(0, 1) for v in lineup])
            for lineup in seatings(group)
        )

    for _ in range(250):
        for version, found in means(Counter(map(played, rounds * groups)), seats).items():
            own = [due(version, group) for group in groups if version in group]
            covered.append(abs(found.mean - sum(own) / len(own)) <= found.margin)
    assert 0.93 <= sum(covered) / len(covered) <= 0.97


def test_a_forfeit_raises_nobodys_mean_utility():
    """1 earns 30 with 2, and 9 with 3, which earns 14. A winner by default is given 50."""

    def match(lineup, utilities, reasons=(Reason.RULES, Reason.RULES)):
        return Rotation.of([(lineup, (1, 1), counted_utilities(utilities, reasons))])

    friendly, harsh = match((1, 2), (30, 30)), match((1, 3), (9, 14))
    honest = means(Counter({friendly: 10, harsh: 10}))
    for reason in (Reason.CRASH, Reason.RESIGNED):
        gift = match((1, 3), (50, 0), (Reason.RULES, reason))
        found = means(Counter({friendly: 10, harsh: 1, gift: 9}))
        assert found[1].mean == honest[1].mean == 19.5
        assert found[3].mean == pytest.approx(1.4)
        # 3 leaves every match against its friend 1, and exploits 2.
        found = means(Counter({friendly: 10, gift: 10, match((2, 3), (9, 14)): 10}))
        assert found[1].mean == found[2].mean == 19.5
        assert means(Counter({friendly: 10, gift: 10}))[1].mean == 30  # As if 3 had not entered.


def test_an_agent_that_always_leaves_ranks_below_those_that_it_leaves_without_a_mean():
    reasons = (Reason.RULES, Reason.RULES, Reason.CRASH)
    match = ((1, 2, 3), (2, 1, 3), counted_utilities((1, 4, 0), reasons))
    ratings = fit([1, 2, 3], Counter([Rotation.of([match])]), seats=3, with_utilities=True)
    versions = {id: Version(id, str(id), "1") for id in (1, 2, 3)}
    board = leaderboard_of(ratings, versions, None, rank_by=RankBy.UTILITY)
    assert [(row.place, row.version_id) for row in board.standings] == [(1, 2), (2, 1), (3, 3)]


def test_one_rotation_gives_a_mean_and_no_interval():
    assert means(Counter([Rotation.of([((1, 2), (2, 1), (9, 14))])]))[2][:3] == (14, None, None)
