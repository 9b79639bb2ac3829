"""Whether `report` takes time in proportion to the class."""

import contextlib
import random
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.commands import scratch, start
from benchmarks.figures import Figure, best_seconds
from plyground_games import Mover, load_game
from plyground_games.outcomes import Outcome, PlayedMove
from plyground_server.records import Attempt, Fixture, Submission
from plyground_server.schedule.seeds import Seed
from plyground_server.settings import TournamentSettings
from plyground_server.store import agents, attempts, classes, tournaments
from plyground_server.store.database import Database

SIZES = (1, 100, 1000)
ROUNDS = 10
_FIRST_WINS = [PlayedMove(column, Mover(ply % 2)) for ply, column in enumerate("1212121")]
_SECOND_WINS = [PlayedMove(column, Mover(ply % 2)) for ply, column in enumerate("71212121")]


def measure() -> Iterator[Figure]:
    with scratch() as folder:
        for size in SIZES:
            _store_class(folder / f"{size}.db", size)
        base, small, large = best_seconds(*(partial(_report, folder, size) for size in SIZES))
    ratio = (large - base) / (small - base)
    yield Figure(
        f"`report` on 100 students and on 1,000, with {4 * ROUNDS} matches each",
        f"{small:.1f} s and {large:.1f} s, of which {base:.1f} s is starting: {ratio:.1f} times",
        "at most 12 times",
        ratio <= 12,
    )


def _report(folder: Path, size: int) -> None:
    command = start(folder, "report", "--db", f"{size}.db", "--feedback", f"feedback-{size}")
    command.communicate()
    if command.returncode:
        raise RuntimeError("`report` failed.")


def _store_class(path: Path, size: int) -> None:
    rng, settings = random.Random(0), TournamentSettings.of(game="connect4", rounds=ROUNDS)
    database = Database(str(path), exclusive=True)
    with contextlib.closing(database), database.writing() as session:
        students = [agents.use_version(session, str(number), "1") for number in range(size)]
        references = [agents.use_version(session, name, "1") for name in ("weak", "strong")]
        id = tournaments.create(session, settings, Seed(b"seed"), students, references).id
        submissions = [Submission(student.agent) for student in students]
        classes.enrol(session, id, submissions, (students, references))
        fixtures = [
            Fixture(round, seats)
            for round in range(1, ROUNDS + 1)
            for student in students
            for reference in references
            for seats in [(student, reference), (reference, student)]
        ]
        traits = load_game(settings.game).traits
        endings = [
            (Outcome.of(traits, (1, -1)), _FIRST_WINS),
            (Outcome.of(traits, (-1, 1)), _SECOND_WINS),
        ]
        played = [
            Attempt(number, id, fixture, *rng.choice(endings), 0)
            for number, fixture in enumerate(fixtures, 1)
        ]
        attempts.record(session, played)
