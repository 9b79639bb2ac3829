import math
import random
from collections import Counter
from itertools import combinations

import pytest

from plyground_common.errors import Refusal
from plyground_games.outcomes import Result
from support.ratings import DRAW, LOSS, WIN, fit, pair_of, play


def duel(pairs, **options):
    """`pairs` counts (the result with 1 first, the result with 2 first)."""
    totals = Counter({pair_of(1, 2, *results): n for results, n in pairs.items()})
    return fit([1, 2], totals, **options)


@pytest.mark.parametrize(
    ("pairs", "leader"),
    [
        pytest.param({(WIN, LOSS): 50}, 1, id="100-0"),
        pytest.param({(LOSS, WIN): 50}, -1, id="0-100"),
        pytest.param({(DRAW, DRAW): 50}, 0, id="all draws"),
        pytest.param({(WIN, WIN): 1}, 0, id="1-1"),
        pytest.param({(WIN, WIN): 500_000}, 0, id="the first seat always wins"),
        pytest.param({(WIN, None): 1}, 1, id="one match"),
        pytest.param({(Result.BOTH_FORFEIT, Result.BOTH_FORFEIT): 3}, 0, id="nothing rated"),
        pytest.param({}, 0, id="no matches"),
    ],
)
def test_extreme_results_give_finite_ratings_and_intervals_of_some_width(pairs, leader):
    one, other = map(duel(pairs).by_version.get, (1, 2))
    assert all(
        -math.inf < r.low < r.elo - 0.1 < r.elo + 0.1 < r.high < math.inf for r in (one, other)
    )
    lead = round(one.elo - other.elo, 3)
    assert (lead > 0) - (lead < 0) == leader


def test_the_only_agent_that_has_both_won_and_lost_still_has_an_interval():
    ladder = Counter(pair_of(one, other, WIN, LOSS) for one, other in [(1, 2), (1, 3), (2, 3)])
    middle = fit([1, 2, 3], ladder).by_version[2]
    assert middle.elo == pytest.approx(1500)
    assert middle.high - middle.low > 200


def test_nobody_at_all():
    assert fit([], Counter()).by_version == {}


def test_400_points_are_odds_of_ten_to_one_around_1500():
    ratings = duel({(WIN, LOSS): 10_000, (LOSS, WIN): 1000}).by_version
    assert (ratings[1].elo, ratings[2].elo) == pytest.approx((1700, 1300), abs=0.1)


def test_the_first_seats_advantage_is_fitted_apart_from_strength():
    ratings = duel({(WIN, WIN): 10_000, (LOSS, LOSS): 1000})
    assert ratings.seat_advantages == pytest.approx([400, 0], abs=0.1)
    assert ratings.by_version[1].elo == pytest.approx(1500)


def test_an_agent_with_no_points_moves_nobody_and_widens_no_interval():
    close = Counter({pair_of(1, 2, WIN, LOSS): 30, pair_of(1, 2, LOSS, WIN): 20})
    routs = Counter({pair_of(1, 3, WIN, LOSS): 50, pair_of(2, 3, WIN, LOSS): 50})
    alone = fit([1, 2], close).by_version[1]
    beside = fit([1, 2, 3], close + routs).by_version[1]
    assert (beside.elo, beside.high) == pytest.approx((alone.elo, alone.high), abs=1)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("draw_share", "decided_openings", "copies", "anchor"),
    [(0, 0, 1, None), (0.6, 0, 1, None), (0.3, 0, 1, 2), (0.3, 0, 5, None), (0.3, 0.5, 1, None)],
    ids=["decisive", "draws", "anchored", "repeated", "openings that suit one of the two"],
)
def test_intervals_cover_known_strengths_about_95_times_in_100(
    draw_share, decided_openings, copies, anchor
):
    rng = random.Random(1)
    truth = dict(enumerate([1380, 1450, 1500, 1550, 1620]))

    def pair(a, b):
        lead = truth[a] - truth[b]
        if rng.random() < decided_openings:  # Then both of its matches go to the same player.
            winner = play(rng, lead, 0)
            return pair_of(a, b, winner, WIN if winner is LOSS else LOSS)
        return pair_of(a, b, play(rng, 40 + lead, draw_share), play(rng, 40 - lead, draw_share))

    covered, repeats = [], dict.fromkeys(combinations(truth, 2), 40 * (copies - 1))
    for _ in range(400):
        pairs = [pair(a, b) for a, b in 20 * [*combinations(truth, 2)]]
        ratings = fit(truth, Counter(pairs * copies), repeats, anchor=anchor, anchor_elo=1500)
        covered += [
            r.low <= truth[v] <= r.high for v, r in ratings.by_version.items() if v != anchor
        ]
    assert 0.93 <= sum(covered) / len(covered) <= 0.97


@pytest.mark.slow
def test_the_likelihood_of_superiority_errs_as_often_as_it_says_between_equals():
    rng = random.Random(2)
    leaders = [
        next(
            iter(
                duel(
                    Counter((play(rng, 0, 0.3), play(rng, 0, 0.3)) for _ in range(100))
                ).by_version.values()
            )
        )
        for _ in range(1000)
    ]
    assert sum(leader.superiority > 0.95 for leader in leaders) == pytest.approx(100, abs=25)


def test_a_hundred_matches_of_which_two_differ_are_no_more_certain_than_two():
    two, hundred = duel({(WIN, LOSS): 1}), duel({(WIN, LOSS): 50}, repeats={(1, 2): 98})
    assert (hundred.matches, hundred.distinct_matches) == (100, 2)
    assert hundred.by_version[1].low == pytest.approx(two.by_version[1].low)
    assert hundred.by_version[1].superiority == pytest.approx(two.by_version[1].superiority)


def test_an_uneven_schedule_gets_one_joint_fit():
    """1 has the better score, but only against the weak."""
    totals = Counter()
    for one, other, wins, losses in [(1, 4, 100, 10), (2, 3, 50, 50), (3, 4, 1000, 10)]:
        totals += {pair_of(one, other, WIN, LOSS): wins, pair_of(one, other, LOSS, WIN): losses}
    ratings = fit([1, 2, 3, 4], totals, prior=0, anchor=4).by_version
    assert [ratings[v].elo for v in (1, 2, 3, 4)] == pytest.approx([400, 800, 800, 0])


@pytest.mark.parametrize("prior", [0, 1])
def test_groups_that_never_met_are_labelled_and_do_not_move_each_other(prior):
    ours = Counter({pair_of(1, 2, WIN, LOSS): 30, pair_of(1, 2, LOSS, WIN): 10})
    theirs = Counter({pair_of(3, 4, WIN, LOSS): 1, pair_of(3, 4, LOSS, WIN): 2})
    alone = fit([1, 2], ours, prior=prior).by_version
    both = fit([1, 2, 3, 4, 5], ours + theirs, prior=prior).by_version
    assert [(v, r.group) for v, r in both.items()] == [(1, 1), (2, 1), (4, 2), (3, 2), (5, 0)]
    assert (both[1].elo, both[1].high) == pytest.approx((alone[1].elo, alone[1].high))
    assert both[2].superiority is None


@pytest.mark.parametrize(
    "pairs",
    [{(WIN, WIN): 5}, {(WIN, None): 3, (LOSS, None): 2}],
    ids=["the first seat always wins", "the seats were never swapped"],
)
def test_with_no_prior_an_advantage_that_cannot_be_fitted_is_an_error(pairs):
    with pytest.raises(Refusal, match="what the first move is worth"):
        duel(pairs, prior=0)
    assert duel(pairs, prior=0, first_move_advantage=0).by_version[1].elo >= 1500


@pytest.mark.parametrize(("pairs", "circle"), [(10, [1, 2, 3]), (1, [])])
def test_a_circle_is_noted_only_where_it_is_more_than_chance(pairs, circle):
    totals = Counter({pair_of(a, b, WIN, LOSS): pairs for a, b in [(1, 2), (2, 3), (3, 1), (0, 1)]})
    assert fit([0, 1, 2, 3], totals).circle == circle
