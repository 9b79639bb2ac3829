import itertools
import json
import math
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plyground_games import SEATS, Mover, Traits
from plyground_games.outcomes import Departure, Outcome, Reason, Result
from plyground_server.ratings.comparison import ComparedMatch, Comparison
from plyground_server.ratings.sprt import log_likelihood_ratio
from plyground_server.records import RankBy
from plyground_server.settings import Hypotheses
from support.outside import reference_file
from support.ratings import DRAW, LOSS, WIN, play

DUEL = Traits(max_moves=1)
CRASH = Departure(Reason.CRASH)
OUTCOMES = {
    WIN: Outcome.of(DUEL, (1, -1)),
    LOSS: Outcome.of(DUEL, (-1, 1)),
    DRAW: Outcome.of(DUEL, (0, 0)),
    Result.BOTH_FORFEIT: Outcome.by_default(DUEL, dict.fromkeys(SEATS, CRASH)),
}


def compared_matches(pairs, *, distinct=True):
    for round, results in enumerate(pairs, 1):
        for seat, result in enumerate(results):
            yield ComparedMatch(round, SEATS[seat], OUTCOMES[result], 2 * round * distinct + seat)


def compared(matches, **hypotheses):
    comparison = Comparison(Hypotheses(**hypotheses))
    for half in itertools.islice(matches, 2000):
        comparison.add(half)
        if comparison.is_over:
            break
    return comparison


def test_the_likelihood_ratios_are_fishtests_and_fastchesss():
    cases = json.loads(reference_file("ratings/sprt_cases.json").read_text())["sprt_cases"]
    cases = [case for case in cases if case["outcomes"] == "pentanomial"]
    assert len(cases) == 8
    for case in cases:
        is_normalized = case["model"] == "normalized"
        ratio = log_likelihood_ratio(
            case["counts"], case["elo0"], case["elo1"], normalized=is_normalized
        )
        assert ratio == pytest.approx(case["fishtest_computed"]["llr"], abs=0.001)
        assert ratio == pytest.approx(
            case.get("fastchess_expected", {"llr": ratio})["llr"], abs=0.03
        )


def test_with_only_sweeps_the_ratio_is_a_coins():
    chance = 1 / (1 + 10 ** (-50 / 400))
    coin = 60 * math.log(chance / 0.5) + 40 * math.log((1 - chance) / 0.5)
    assert log_likelihood_ratio([40, 0, 0, 0, 60], 0, 50) == pytest.approx(coin, abs=0.001)


@given(
    st.lists(st.sampled_from([0, 1, 7, 10**6]), min_size=5, max_size=5),
    st.integers(-150, 149),
    st.booleans(),
)
def test_the_ratio_is_finite_for_any_counts(counts, elo0, normalized):
    assert math.isfinite(
        log_likelihood_ratio(counts, elo0, 150 if normalized else 400, normalized=normalized)
    )


@pytest.mark.parametrize("normalized", [False, True])
@pytest.mark.parametrize(
    ("results", "verdict"),
    [
        ((WIN, LOSS), "stronger"),
        ((LOSS, WIN), "not_stronger"),
        ((DRAW, DRAW), "not_stronger"),
        ((WIN, WIN), "not_stronger"),
        ((Result.BOTH_FORFEIT, Result.BOTH_FORFEIT), "inconclusive"),
    ],
    ids=["100-0", "0-100", "all draws", "1-1", "no matches"],
)
def test_results_that_never_vary_still_end_the_test(results, verdict, normalized):
    comparison = compared(compared_matches(itertools.repeat(results)), normalized=normalized)
    elo, low, high = comparison.elo()
    assert (comparison.is_over, comparison.verdict) == (True, verdict)
    assert -math.inf < low < elo - 1 < elo + 1 < high < math.inf


@pytest.mark.parametrize("pairs", [1, 50, 10**5])
def test_at_the_widest_normalized_bounds_sweeps_still_count_for_the_winner(pairs):
    for elo0, elo1 in [(0, 150), (140, 150), (-150, 0), (-150, 150)]:
        won, lost = ([0, 0, 0, 0, pairs][::way] for way in (1, -1))
        assert log_likelihood_ratio(won, elo0, elo1, normalized=True) > 0
        assert log_likelihood_ratio(lost, elo0, elo1, normalized=True) < 0


def test_one_pair_over_and_over_proves_nothing():
    comparison = compared(compared_matches(itertools.repeat((WIN, LOSS)), distinct=False))
    assert (comparison.verdict, comparison.is_stale, comparison.distinct_matches) == (
        "inconclusive",
        True,
        2,
    )
    assert comparison.elo()[1] < 0


@given(st.integers(0, 2**32))
def test_the_order_in_which_matches_finish_changes_nothing(seed):
    rng = random.Random(seed)
    matches = list(compared_matches((play(rng, 30, 0.2), play(rng, -30, 0.2)) for _ in range(60)))
    wins_first = sorted(matches, key=lambda half: half.outcome.winner is not half.seat)
    one, other = (compared(iter(order), elo1=120) for order in (matches, wins_first))
    assert (one.verdict, one.pairs, one.ratio) == (other.verdict, other.pairs, other.ratio)


@pytest.mark.slow
@pytest.mark.parametrize(("draw_share", "rate"), [(0, 0.05), (0.7, 0.2)])
@pytest.mark.parametrize(("lead", "mistake"), [(0, "stronger"), (50, "not_stronger")])
def test_it_errs_no_more_often_than_it_states(lead, mistake, draw_share, rate):
    rng, tests = random.Random(1), 2000
    pairs = iter(lambda: (play(rng, lead, draw_share), play(rng, -lead, draw_share)), None)
    comparisons = [compared(compared_matches(pairs), alpha=rate, beta=rate) for _ in range(tests)]
    assert sum(c.elo()[1] <= lead <= c.elo()[2] for c in comparisons) / tests >= 0.95
    verdicts = [comparison.verdict for comparison in comparisons]
    sampling_error = math.sqrt(rate * (1 - rate) / tests)
    assert rate / 2 < verdicts.count(mistake) / tests <= rate + 2 * sampling_error


def rotations_compared(traits, rank_by, outcome_for, most_rounds=1000):
    comparison = Comparison(Hypotheses(), traits, rank_by)
    for number in range(traits.seats, traits.seats * (most_rounds + 1)):
        round, seat = number // traits.seats, Mover(number % traits.seats)
        comparison.add(ComparedMatch(round, seat, outcome_for(round, seat), number))
        if comparison.is_over:
            break
    return comparison


def payoffs(seats):
    return Traits(max_moves=1, seats=seats, zero_sum=False, min_utility=0, max_utility=10)


def test_a_rotation_counts_only_once_it_is_whole():
    comparison, outcome = Comparison(Hypotheses(), payoffs(3)), Outcome.of(payoffs(3), (9, 5, 1))
    counted = []
    for seat in payoffs(3).all_seats:
        comparison.add(ComparedMatch(1, seat, outcome, seat))
        counted.append(comparison.matches)
    assert counted == [0, 0, 3]
    assert (comparison.record, comparison.elo()[0]) == ((1, 0, 2), 0)


@pytest.mark.parametrize(("quitter", "lead"), [(0, -1.5), (1, 1.5)])
def test_a_forfeit_lowers_its_own_sides_utility_and_does_not_raise_the_others(quitter, lead):
    def outcome_for(round, seat):
        if round == 1:
            return Outcome.of(payoffs(2), (3, 3))
        return Outcome.by_default(payoffs(2), {SEATS[seat ^ quitter]: CRASH})

    assert rotations_compared(payoffs(2), RankBy.UTILITY, outcome_for, 2).utility()[0] == (
        pytest.approx(lead)
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("seats", "rank_by"), [(3, "elo"), (4, "elo"), (2, "utility"), (3, "utility")]
)
@pytest.mark.parametrize(("elo", "mistake"), [(0, "stronger"), (50, "not_stronger")])
def test_it_keeps_its_error_rates_with_more_seats_and_by_utility(seats, rank_by, elo, mistake):
    rng, traits, tests, odds = random.Random(1), payoffs(seats), 300, 10 ** (elo / 400)
    truth = elo if rank_by == "elo" else 10 * (odds - 1) / (odds + 1)

    def outcome_for(round, tested):
        if rank_by == "elo":  # A race, in which the tested seat beats each other at those odds.
            times = [rng.expovariate(odds if seat == tested else 1) for seat in range(seats)]
            return Outcome.of(traits, [10 - sorted(times).index(t) for t in times])
        chances = [0.2 + truth / 10 * (seat == tested) for seat in range(seats)]
        return Outcome.of(traits, [10 * (rng.random() < chance) for chance in chances])

    done = [rotations_compared(traits, RankBy(rank_by), outcome_for) for _ in range(tests)]
    intervals = [each.elo() if rank_by == "elo" else each.utility() for each in done]
    assert sum(low <= truth <= high for _, low, high in intervals) / tests >= 0.95
    mistakes = [each.verdict for each in done].count(mistake) / tests
    assert 0 < mistakes <= 0.05 + 2 * math.sqrt(0.05 * 0.95 / tests)
