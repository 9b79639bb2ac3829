"""Learned evaluations against the hand-written ones, in refereed matches from fresh openings."""

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import fmean

from benchmarks.commands import ask, scratch, select
from benchmarks.figures import Figure

NO_WEAKER = -50  # The interval's lower end must be above this.


def measure() -> Iterator[Figure]:
    for game, rounds in {"connect4": 200, "othello": 100}.items():
        with scratch() as folder:
            check = partial(claim, folder, game)
            yield check("alphabeta:depth=3,eval=learned", "alphabeta:depth=3", 150, rounds)
            yield check(
                "engine:depth=6,eval=learned", "engine:depth=10", None, rounds, saves_time=True
            )
            yield check("engine:time=20ms,eval=learned", "engine:time=20ms", 50, rounds=100)


def claim(
    folder: Path,
    game: str,
    ours: str,
    theirs: str,
    gain: int | None,
    rounds: int,
    saves_time: bool = False,
) -> Figure:
    """Check that `ours` gains `gain` Elo on `theirs`, or with no gain that it is no weaker."""
    agents = [f"learned={ours}", f"own={theirs}"]
    words = ["-g", game, "-a", *agents, "--rounds", rounds, "--opening-plies", 6, "--seed", "fresh"]
    ask(folder, "run", *words)
    standings = ask(folder, "leaderboard", "--anchor", "own=0")["standings"]
    (row,) = (row for row in standings if row["agent"] == "learned")
    our_ms, their_ms = (_milliseconds_a_move(folder, name) for name in ("learned", "own"))
    measured = "{elo:+.0f} Elo ({elo_low:+.0f} to {elo_high:+.0f}), {wins}-{draws}-{losses}".format(
        **row
    )
    measured += f"; {our_ms:.1f} ms a move against {their_ms:.1f}"
    is_met = row["elo"] >= gain if gain else row["elo_low"] > NO_WEAKER
    target = f"+{gain} or more" if gain else "no weaker"
    if saves_time:
        target += ", in less time"
        is_met = is_met and our_ms < their_ms
    return Figure(f"{game}: {ours} against {theirs}", measured, target, is_met)


def _milliseconds_a_move(folder: Path, agent: str) -> float:
    rows = select(
        folder,
        "SELECT name = '" + agent + "', opening_plies, moves FROM matches "
        "JOIN seats ON match_id = matches.id AND seat = 0 "
        "JOIN versions ON versions.id = version_id JOIN agents ON agents.id = agent_id "
        "WHERE tournament_id = (SELECT max(id) FROM tournaments)",
    )
    return 1000 * fmean(
        seconds
        for is_first, opening, moves in rows
        for _, seat, seconds, _ in json.loads(moves)[opening:]
        if seat == (0 if is_first else 1)
    )
