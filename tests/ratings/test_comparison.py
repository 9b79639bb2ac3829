import itertools
import json
import math
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plyground_games.outcomes import Result
from plyground_server.ratings.comparison import ComparedMatch, Comparison
from plyground_server.ratings.sprt import log_likelihood_ratio
from plyground_server.settings import Hypotheses
from support.outside import reference_file
from support.ratings import DRAW, LOSS, WIN, play


def compared_matches(pairs, *, distinct=True):
    for round, results in enumerate(pairs, 1):
        for seat, result in enumerate(results):
            yield ComparedMatch(round, not seat, result, 2 * round * distinct + seat)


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
    wins_first = sorted(matches, key=lambda half: (half.result is WIN) != half.is_first)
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
