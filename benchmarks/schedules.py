"""The ladder beside random pairing, in simulated fields; and the time that it takes to choose."""

import time
from collections.abc import Iterator
from statistics import quantiles

from benchmarks.figures import Figure
from benchmarks.simulated_fields import Field, mean_of

AGENTS, ROUNDS, FIELDS = 150, 20, 40
_LARGEST_FIELD = 3000


def measure() -> Iterator[Figure]:
    for spread, peers_matches in [(500, 75), (200, 40)]:
        yield from _at_spread(spread, peers_matches)
    yield _choosing()


def _at_spread(spread: int, peers_matches: int) -> Iterator[Figure]:
    fields = [Field(AGENTS, spread, seed) for seed in range(FIELDS)]
    ladder = mean_of(field.ladder(rounds=ROUNDS) for field in fields)
    peer = mean_of(field.at_random(peers_matches) for field in fields)
    yield Figure(
        f"{AGENTS} agents with a spread of {spread} Elo: the mean error in places",
        f"{ladder.place_error:.2f} after {ladder.matches_each:.0f} matches each, against "
        f"{peer.place_error:.2f} after {peer.matches_each:.0f} at random",
        "no greater",
        ladder.place_error <= peer.place_error,
    )
    yield Figure(
        "Its Elo intervals hold the truth",
        f"{ladder.coverage:.1%}; and its likely places {ladder.place_coverage:.1%}",
        "93% to 97%",
        0.93 <= ladder.coverage <= 0.97,
    )
    focused = mean_of(field.ladder(rounds=ROUNDS, focus=8) for field in fields)
    peer = mean_of(field.at_random(4 * focused.matches_each) for field in fields)
    yield Figure(
        "With a focus of 8, it names the best agent",
        f"{focused.names_the_best:.0%} of the time after {focused.matches_each:.0f} matches each, "
        f"against {peer.names_the_best:.0%} after {peer.matches_each:.0f} of a round robin",
        "at least as often",
        focused.names_the_best >= peer.names_the_best,
    )


def _choosing() -> Figure:
    field = Field(_LARGEST_FIELD, 500, seed=0)
    schedule, everyone, times = field.schedule(rounds=4), set(field.versions), []
    while True:
        began = time.perf_counter()
        fixture = schedule.take(everyone)
        if not fixture:
            break
        schedule.note_result(field.play(fixture))
        if schedule.take_chosen():
            times.append(1000 * (time.perf_counter() - began))
    percentiles = quantiles(times, n=100)
    return Figure(
        f"Choosing a pair among {_LARGEST_FIELD:,} versions, and taking a result",
        f"{percentiles[49]:.1f} ms; 99 in 100 take under {percentiles[98]:.1f} ms",
        "under 5 ms",
        percentiles[98] < 5,
    )
