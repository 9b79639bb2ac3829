"""The engine against alphabeta, each thinking 100 ms a move."""

from collections.abc import Iterator

from benchmarks.commands import ask, scratch
from benchmarks.figures import Figure

ROUNDS = {"connect4": 100, "othello": 20, "checkers": 20}  # Most where it is closest.


def measure() -> Iterator[Figure]:
    for game, rounds in ROUNDS.items():
        agents = ["engine=engine:time=100ms", "alphabeta:time=100ms"]
        with scratch() as folder:
            board = ask(folder, "run", "-g", game, "-a", *agents, "--rounds", rounds, "--seed", 1)
        (ours,) = (row for row in board["standings"] if row["agent"] == "engine")
        record = "{wins} won, {draws} drawn, {losses} lost: {score:.0%}".format(**ours)
        yield Figure(f"{game}, {2 * rounds} matches", record, "at least 90%", ours["score"] >= 0.9)
