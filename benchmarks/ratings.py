"""Rates a million matches among a thousand agents, beside choix."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import choix
import numpy as np

from benchmarks.figures import Figure, best_seconds
from plyground_server.ratings.elo import fit_ratings
from plyground_server.ratings.evidence import evidence_of_duels
from plyground_server.ratings.scale import ELO_PER_LOGIT

AGENTS, MATCHES = 1000, 1_000_000


def measure() -> Iterator[Figure]:
    """There are no draws, since choix has none."""
    rng = np.random.default_rng(1)
    strengths = rng.normal(0, 200 / ELO_PER_LOGIT, AGENTS)
    first = rng.integers(AGENTS, size=MATCHES)
    second = (first + rng.integers(1, AGENTS, size=MATCHES)) % AGENTS
    won = rng.random(MATCHES) < 1 / (1 + np.exp(strengths[second] - strengths[first]))
    winners, losers = np.where(won, first, second), np.where(won, second, first)
    pairs = list(zip(winners.tolist(), losers.tolist(), strict=True))

    def ours() -> list[float]:
        seated = np.column_stack([first, second])
        evidence = evidence_of_duels(AGENTS, seated, won * 1.0, np.arange(MATCHES), {})
        ratings = fit_ratings({agent: str(agent) for agent in range(AGENTS)}, evidence).by_version
        return [ratings[agent].elo - 1500 for agent in range(AGENTS)]

    def from_a_matrix() -> list[float]:
        wins = np.bincount(winners * AGENTS + losers, minlength=AGENTS**2).reshape(AGENTS, AGENTS)
        return list(choix.ilsr_pairwise_dense(wins.astype(float)) * ELO_PER_LOGIT)

    gap = np.abs(np.subtract(ours(), from_a_matrix())).max()
    own, listed, dense = best_seconds(
        ours, lambda: choix.ilsr_pairwise(AGENTS, pairs), from_a_matrix
    )
    work = f"Rate {MATCHES:,} matches among {AGENTS:,} agents"
    yield Figure(
        f"{work}, with intervals, beside choix's ilsr_pairwise without",
        f"{own:.2f} s against {listed:.2f} s: {listed / own:.1f} times as fast",
        "no slower",
        own <= listed,
    )
    yield Figure(
        "The same, where choix is given a matrix of wins in place of the matches",
        f"{own:.2f} s against {dense:.2f} s: {dense / own:.1f} times as fast, within {gap:.1f} Elo",
    )

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "results.csv")
        rows = (
            f"agent {a},agent {b},{w:d}\n" for a, b, w in zip(first, second, won * 1, strict=True)
        )
        path.write_text("first,second,result\n" + "".join(rows))
        command = [sys.executable, "-m", "plyground_cli", "rate", str(path)]
        (whole,) = best_seconds(lambda: subprocess.run(command, check=True, capture_output=True))
    yield Figure(
        f"{work}: all of `plyground rate`, from CSV", f"{whole:.1f} s", "under 10 s", whole < 10
    )
