"""Totals, ratings and history always equal what the matches alone would give."""

import contextlib
import random
from collections import Counter
from itertools import product

import pytest
from sqlalchemy import select

from plyground_games import load_game
from plyground_games.outcomes import Departure, Outcome, PlayedMove, Reason
from plyground_server.audit.totals import check_ratings
from plyground_server.records import Attempt
from plyground_server.schedule.kinds import new_schedule
from plyground_server.schedule.seeds import Seed
from plyground_server.settings import TournamentSettings
from plyground_server.store import agents, attempts, ratings, tournaments
from plyground_server.store.database import Database
from plyground_server.store.derived_models import RatingRow
from plyground_server.store.models import MatchRow
from plyground_server.store.totals import count_rotations, stored_repeats, stored_totals
from support.ratings import fit


@pytest.fixture
def session(db):
    database = Database(db, exclusive=True)
    with contextlib.closing(database), database.writing() as opened:
        yield opened


def play_in_any_order(session, rounds, rng, game="coins"):
    traits = load_game(game).traits
    field = [agents.use_version(session, name, "1") for name in "abcd"[: traits.seats + 1]]
    saved = tournaments.create(
        session, TournamentSettings.of(game=game, rounds=rounds), Seed(b"seed"), field
    )
    schedule = new_schedule(saved.settings, traits)
    schedule.restore(saved.progress)
    fixtures = list(iter(lambda: schedule.take(set(field)), None))
    fixtures.sort(key=lambda fixture: fixture.round + rng.uniform(0, rounds / 2))
    outcomes = [Outcome.of(traits, each) for each in product((0, 1), repeat=traits.seats)]
    for leavers in (traits.all_seats[:1], traits.all_seats):
        outcomes.append(Outcome.by_default(traits, dict.fromkeys(leavers, Departure(Reason.CRASH))))
    waiting = [
        Attempt(
            i,
            saved.id,
            f,
            rng.choice(outcomes),
            [PlayedMove(str(rng.randrange(rounds // 3)), 0)],
            0,
        )
        for i, f in enumerate(fixtures, attempts.last_attempt_id(session) + 1)
    ]
    while waiting:
        size = rng.randint(1, rounds)
        attempts.record(session, waiting[:size])
        del waiting[:size]
        if not waiting or rng.random() < 0.5:
            ratings.save(session, ratings.refit(session, saved.id))
    return [version.id for version in field]


def repeats(session, last_round):
    rows = session.scalars(
        select(MatchRow).where(MatchRow.round <= last_round, MatchRow.result != "0-0")
    )
    counted = Counter()
    kinds = Counter((r.members, r.lineup, r.outcome().places, str(r.moves)) for r in rows)
    for (members, *_), times in kinds.items():
        counted[members] += times - 1
    return +counted


@pytest.mark.parametrize(
    ("game", "rounds", "checkpoints"),
    [
        ("coins", 7, [*range(1, 8)]),
        pytest.param("coins", 203, [*range(3, 203, 3), 203], marks=pytest.mark.slow),
        ("pig:seats=3", 7, [*range(1, 8)]),
        ("dilemma", 7, [*range(1, 8)]),
    ],
)
def test_history_by_round_is_the_fit_of_the_matches_up_to_it(session, game, rounds, checkpoints):
    field = play_in_any_order(session, rounds, random.Random(rounds), game)
    seats = len(field) - 1
    assert not list(check_ratings(session, tournaments.find(session, 1)))
    assert stored_totals(session, [1, 2, 3]) == count_rotations(session)

    history = {
        (r.round, r.version_id): (round(r.elo, 9), round(r.low, 6))
        for r in session.scalars(select(RatingRow))
    }
    expected = {}
    for last in checkpoints:
        totals = count_rotations(session, MatchRow.round <= last)
        for version, rating in fit(field, totals, repeats(session, last), seats).by_version.items():
            expected[last, version] = (round(rating.elo, 9), round(rating.low, 6))
    assert history == expected
    assert ratings.stale_tournaments(session) == []


def test_a_match_that_repeats_one_of_another_tournament_is_no_new_evidence(session):
    for seed in range(3):
        play_in_any_order(session, 9, random.Random(seed))
    assert stored_repeats(session, [1, 2, 3]) == repeats(session, 9)
    before = (stored_totals(session, [1, 2, 3]), stored_repeats(session, [2]))
    ratings.rebuild(session)
    assert stored_repeats(session, [1, 2, 3]) == repeats(session, 9)
    assert (stored_totals(session, [1, 2, 3]), stored_repeats(session, [2])) == before
