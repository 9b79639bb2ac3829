"""Tournaments that are written straight to a database, with no agent playing."""

import contextlib

import pytest

from plyground_games import load_game
from plyground_games.outcomes import Outcome
from plyground_server.records import Attempt, Fixture, StoredResult
from plyground_server.schedule.kinds import new_schedule
from plyground_server.schedule.seeds import Seed
from plyground_server.settings import TournamentSettings
from plyground_server.store import agents, attempts, chosen, ratings, tournaments
from plyground_server.store.database import Database
from support.terminal import Terminal


def play(session, id, matches=1000, level=(), retiring=None):
    """Go on with a tournament. The better seed wins, unless all the agents are in `level`."""
    saved = tournaments.load(session, id)
    traits, field = load_game(saved.settings.game).traits, list(saved.progress.entrants)
    schedule = new_schedule(saved.settings, traits)
    schedule.restore(saved.progress)
    for version in field:
        if version.agent == retiring:
            tournaments.retire(session, id, version)
            schedule.retire(version)
    for _ in range(matches):
        if not (fixture := schedule.take(set(field))):
            break
        is_level = all(version.agent in level for version in fixture.seated)
        best = min(fixture.seated, key=field.index)
        utilities = [0 if is_level else 1 if each == best else -1 for each in fixture.seated]
        outcome, number = Outcome.of(traits, utilities), attempts.last_attempt_id(session) + 1
        attempts.record(session, [Attempt(number, id, fixture, outcome, [], 0)])
        schedule.note_result(StoredResult(fixture, outcome))
    if groups := schedule.take_chosen():
        chosen.add_groups(session, id, groups)
    session.flush()
    session.expire_all()
    ratings.save(session, ratings.refit(session, id))


def create(session, schedule, names, game="tictactoe", **values):
    settings = TournamentSettings.of(game=game, schedule=schedule, **values)
    field = [agents.use_version(session, name, "1") for name in names]
    return tournaments.create(session, settings, Seed(b"seed"), field).id


@contextlib.contextmanager
def terminal_in(folder):
    """A terminal for a fixture that outlasts one test."""
    with pytest.MonkeyPatch.context() as patch, contextlib.closing(Terminal(folder)) as terminal:
        patch.setenv("PLYGROUND_CONFIG", str(folder / "config"))
        yield terminal


@contextlib.contextmanager
def writing(terminal):
    with contextlib.closing(Database(terminal.db, exclusive=True)) as db, db.writing() as session:
        yield session


def record_rounds(session, id, rounds):
    """Store rounds of two-seat matches, each given as (first, second, the first's utility)."""
    saved = tournaments.load(session, id)
    traits = load_game(saved.settings.game).traits
    versions = {version.agent: version for version in saved.progress.entrants}
    for round, matches in enumerate(rounds, 1):
        for first, second, utility in matches:
            fixture = Fixture(round, (versions[first], versions[second]))
            outcome = Outcome.of(traits, [utility, -utility])
            number = attempts.last_attempt_id(session) + 1
            attempts.record(session, [Attempt(number, id, fixture, outcome, [], 0)])
    session.expire_all()
    ratings.save(session, ratings.refit(session, id))
