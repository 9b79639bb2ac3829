"""Spoils the three weights of Connect Four's evaluation, and measures how much `tune` recovers."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.commands import ask, scratch
from benchmarks.figures import Figure

_AGENT = Path(__file__).parents[1] / "examples/weighted.py"
# The game's own weights are 5, 1 and 2, which lie 30%, 72% and 25% of the way up these ranges.
_SPOILED = "weighted.py:threes=1,twos=4,middle=-1"
_RANGES = ["threes=-10..40", "twos=-12..6", "middle=-4..20"]
_MOST_MATCHES, _COMPARISON_ROUNDS = 4000, 200
_MEASURING_ROUNDS = 500
_GAME = ("--game", "connect4", "--slots", 2)  # So a match needs no new process.


def measure() -> Iterator[Figure]:
    with scratch() as folder:
        shutil.copy(_AGENT, folder)
        spoiled = _against_unspoiled(folder, _SPOILED)
        yield Figure(_SPOILED, _in_words(spoiled), "below -100", spoiled["elo_high"] < -100)

        budget = ["--matches", _MOST_MATCHES - 2 * _COMPARISON_ROUNDS]
        budget += ["--rounds", _COMPARISON_ROUNDS]
        found = ask(folder, "tune", _SPOILED, *_GAME, "--vary", *_RANGES, *budget)
        matches = found["matches"] + found["comparison"]["matches"]
        took = f"{matches:,} matches with its comparison; the search took {found['seconds']:.0f} s"
        yield Figure("Tuning it", took, f"{_MOST_MATCHES:,} at most", matches <= _MOST_MATCHES)

        tuned = _against_unspoiled(folder, found["agent"])
        recovered = 1 - tuned["elo"] / spoiled["elo"]
        measured = f"{_in_words(tuned)}: {recovered:.0%} of the loss recovered"
        yield Figure(found["agent"], measured, "80% or more", recovered >= 0.8)


def _against_unspoiled(folder: Path, agent: str) -> Any:
    """The agent's standing after a fixed number of matches, from openings longer than tuning's."""
    agents = [f"measured={agent}", "unspoiled=weighted.py"]
    words = ["--rounds", _MEASURING_ROUNDS, "--opening-plies", 6, "--seed", "fresh"]
    ask(folder, "run", *_GAME, "-a", *agents, *words)
    standings = ask(folder, "leaderboard", "--anchor", "unspoiled=0")["standings"]
    return next(row for row in standings if row["agent"] == "measured")


def _in_words(standing: Any) -> str:
    figures = "{elo:+.0f} Elo ({elo_low:+.0f} to {elo_high:+.0f}), {wins}-{draws}-{losses}"
    return f"{figures.format(**standing)} against the unspoiled weights"
