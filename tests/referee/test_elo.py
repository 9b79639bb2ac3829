import math
import random
from collections import Counter
from itertools import combinations

import pytest

from plyground_server.ratings.elo import fit_ratings
from plyground_server.ratings.totals import Pair
from plyground_server.records import Result

WIN, LOSS, DRAW = Result.FIRST_WINS, Result.SECOND_WINS, Result.DRAW


def duel(pairs, prior=1.0):
    """`pairs` counts (the result with 1 first, the result with 2 first)."""
    totals = Counter({Pair(1, 2, *results): n for results, n in pairs.items()})
    return fit_ratings([1, 2], totals, prior)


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
    one, other = duel(pairs).by_version.values()
    assert all(math.isfinite(r.elo + r.margin) and r.margin > 0.1 for r in (one, other))
    lead = round(one.elo - other.elo, 3)
    assert (lead > 0) - (lead < 0) == leader


def test_the_only_agent_that_has_both_won_and_lost_still_has_an_interval():
    ladder = Counter(Pair(one, other, WIN, LOSS) for one, other in [(1, 2), (1, 3), (2, 3)])
    middle = fit_ratings([1, 2, 3], ladder).by_version[2]
    assert middle.elo == pytest.approx(1500)
    assert middle.margin > 100


def test_nobody_at_all():
    assert fit_ratings([], Counter()).by_version == {}


def test_400_points_are_odds_of_ten_to_one_around_1500():
    ratings = duel({(WIN, LOSS): 10_000, (LOSS, WIN): 1000}).by_version
    assert (ratings[1].elo, ratings[2].elo) == pytest.approx((1700, 1300), abs=0.1)


def test_the_first_seats_advantage_is_fitted_apart_from_strength():
    ratings = duel({(WIN, WIN): 10_000, (LOSS, LOSS): 1000})
    assert ratings.first_move_advantage == pytest.approx(400, abs=0.1)
    assert ratings.by_version[1].elo == pytest.approx(1500)


def test_an_agent_with_no_points_moves_nobody_and_widens_no_interval():
    close = Counter({Pair(1, 2, WIN, LOSS): 30, Pair(1, 2, LOSS, WIN): 20})
    routs = Counter({Pair(1, 3, WIN, LOSS): 50, Pair(2, 3, WIN, LOSS): 50})
    alone = fit_ratings([1, 2], close).by_version[1]
    beside = fit_ratings([1, 2, 3], close + routs).by_version[1]
    assert (beside.elo, beside.margin) == pytest.approx((alone.elo, alone.margin), abs=1)


@pytest.mark.parametrize("draw_share", [0, 0.6])
def test_intervals_cover_known_strengths_about_95_times_in_100(draw_share):
    rng = random.Random(1)
    truth = dict(enumerate([1380, 1450, 1500, 1550, 1620]))

    def play(first, second):
        score = 1 / (1 + 10 ** ((truth[second] - truth[first] - 40) / 400))
        draws = draw_share * 2 * min(score, 1 - score)
        return rng.choices([WIN, DRAW, LOSS], [score - draws / 2, draws, 1 - score - draws / 2])[0]

    covered = []
    for _ in range(400):
        pairs = [Pair(a, b, play(a, b), play(b, a)) for a, b in 20 * [*combinations(truth, 2)]]
        ratings = fit_ratings(truth, Counter(pairs)).by_version
        covered += [abs(ratings[v].elo - elo) <= ratings[v].margin for v, elo in truth.items()]
    assert 0.93 <= sum(covered) / len(covered) <= 0.97
