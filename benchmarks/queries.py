"""A leaderboard over a million stored matches, and the time to say `--help`."""

import contextlib
import math
import random
import subprocess
import sys
from collections.abc import Iterator
from itertools import islice, permutations, product
from pathlib import Path

from benchmarks.commands import scratch, serving
from benchmarks.figures import Figure, best_seconds
from plyground.v1.results_pb2 import GetLeaderboardRequest
from plyground_agents.transport.wire import Address
from plyground_app.reading.sources import open_referee
from plyground_games import SEATS, load_game
from plyground_games.outcomes import Outcome, PlayedMove
from plyground_server.records import Attempt, Fixture, State
from plyground_server.schedule.seeds import Seed
from plyground_server.settings import TournamentSettings
from plyground_server.store import agents, attempts, ratings, tournaments
from plyground_server.store.database import Database

MATCHES = 1_000_000


def measure() -> Iterator[Figure]:
    (seconds,) = best_seconds(
        lambda: subprocess.run(
            [Path(sys.executable).with_name("plyground"), "--help"], capture_output=True, check=True
        ),
        runs=10,
    )
    yield Figure("`plyground --help`", f"{seconds:.2f} s", "under 0.3 s", seconds < 0.3)
    for size in (10, 1000):
        with scratch() as folder:
            _fill(folder / "plyground.db", size)
            with serving(folder) as (_, address), open_referee(Address(address)) as referee:
                (seconds,) = best_seconds(lambda: referee.ask(GetLeaderboardRequest()))
                matches = referee.leaderboard().matches
        work = f"A leaderboard over gRPC, of {matches:,} stored matches among {size:,} agents"
        yield Figure(work, f"{1000 * seconds:.0f} ms", "under 100 ms", seconds < 0.1)


def _fill(path: Path, size: int) -> None:
    """Fill a database with made-up matches, stored as a referee stores them."""
    rng, rounds = random.Random(1), math.ceil(MATCHES / (size * (size - 1)))
    outcomes = [Outcome.of(load_game("connect4").traits, (u, -u)) for u in (1, -1, 0)]
    with contextlib.closing(Database(str(path), exclusive=True)) as database:
        with database.writing() as session:
            field = [agents.use_version(session, f"agent {n}", "1") for n in range(size)]
            id = tournaments.create(
                session, TournamentSettings.of(game="connect4", rounds=rounds), Seed(b"seed"), field
            ).id
        fixtures = (
            Fixture(r + 1, seats) for r, seats in product(range(rounds), permutations(field, 2))
        )
        played = (
            Attempt(
                n,
                id,
                fixture,
                rng.choice(outcomes),
                [PlayedMove(c, SEATS[i % 2]) for i, c in enumerate(rng.choices("1234567", k=20))],
                0,
            )
            for n, fixture in enumerate(islice(fixtures, MATCHES), 1)
        )
        while group := list(islice(played, 20_000)):
            with database.writing() as session:
                attempts.record(session, group)
        with database.writing() as session:
            tournaments.set_state(session, id, State.FINISHED, closed=False)
            ratings.save(session, ratings.refit(session, id))
