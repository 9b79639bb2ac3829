"""Ladders in simulated fields, through the real schedule and fit. The benchmark takes more."""

from collections import Counter

import pytest
from benchmarks.simulated_fields import Field, mean_of

from support.ratings import LOSS, WIN, fit, pair_of


@pytest.mark.slow
@pytest.mark.parametrize(("spread", "peers_matches"), [(500, 75), (200, 40)])
def test_a_ladder_places_agents_well_and_its_intervals_cover(spread, peers_matches):
    fields = [Field(150, spread, seed) for seed in range(12)]
    ladder = mean_of(field.ladder(rounds=20) for field in fields)
    peer = mean_of(field.at_random(peers_matches) for field in fields)
    assert ladder.matches_each == pytest.approx(40, abs=0.5)
    assert ladder.place_error <= peer.place_error
    assert 0.93 <= ladder.coverage <= 0.97
    assert 0.93 <= ladder.place_coverage <= 0.98


def test_under_a_fields_prior_likely_places_span_agents_that_no_match_links():
    totals = Counter([pair_of(1, 2, WIN, LOSS), pair_of(3, 4, WIN, LOSS)])
    ratings = fit([1, 2, 3, 4], totals, estimates_spread=True).by_version
    assert (ratings[1].best_place, ratings[4].worst_place) == (1, 4)
