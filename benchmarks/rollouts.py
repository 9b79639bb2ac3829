"""The searches that need no evaluation, against random, in OpenSpiel's games."""

from collections.abc import Iterator

from benchmarks.commands import ask, scratch
from benchmarks.figures import Figure

ROUNDS = 12


def measure() -> Iterator[Figure]:
    for game, agent, least in [
        ("go(board_size=7)", "mcts", 0.9),
        ("backgammon", "expectimax", 0.65),
    ]:
        words = ["-g", f"openspiel:{game}", "-a", agent, "random", "--rounds", ROUNDS, "--seed", 1]
        with scratch() as folder:
            (ours,) = (
                row for row in ask(folder, "run", *words)["standings"] if row["agent"] == agent
            )
        record = "{wins} won, {draws} drawn, {losses} lost: {score:.0%}".format(**ours)
        yield Figure(f"{agent} at {game}", record, f"at least {least:.0%}", ours["score"] >= least)
