"""Totals, ratings and history always equal what the matches alone would give."""

import contextlib
import random
from collections import Counter
from itertools import permutations

import pytest
from sqlalchemy import select

from plyground_games.outcomes import Outcome, PlayedMove, Reason, Result
from plyground_server.records import Attempt, Fixture
from plyground_server.schedule.seeds import Seed
from plyground_server.settings import TournamentSettings
from plyground_server.store import agents, attempts, ratings, tournaments
from plyground_server.store.database import Database
from plyground_server.store.models import MatchRow, RatingRow
from plyground_server.store.totals import count_pairs, played_matches, stored_repeats, stored_totals
from support.ratings import fit


@pytest.fixture
def session(db):
    database = Database(db, exclusive=True)
    with contextlib.closing(database), database.writing() as opened:
        yield opened


def play_in_any_order(session, rounds, rng):
    field = [agents.use_version(session, name, "1") for name in "abc"]
    saved = tournaments.create(
        session, TournamentSettings.of(game="coins", rounds=rounds), Seed(b"seed"), field
    )
    fixtures = [Fixture(r + 1, *seats) for r in range(rounds) for seats in permutations(field, 2)]
    fixtures.sort(key=lambda fixture: fixture.round + rng.uniform(0, rounds / 2))
    outcomes = [Outcome(result, Reason.RULES, (0, 0)) for result in Result]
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
    for (first, second, *_), times in Counter(
        (r.first_id, r.second_id, r.result, str(r.moves)) for r in rows
    ).items():
        counted[min(first, second), max(first, second)] += times - 1
    return +counted


@pytest.mark.parametrize(
    ("rounds", "checkpoints"), [(7, [*range(1, 8)]), (203, [*range(3, 203, 3), 203])]
)
def test_history_by_round_is_the_fit_of_the_matches_up_to_it(session, rounds, checkpoints):
    field = play_in_any_order(session, rounds, random.Random(rounds))
    assert stored_totals(session) == count_pairs(played_matches(session))

    history = {
        (r.round, r.version_id): (r.elo, round(r.low, 6))
        for r in session.scalars(select(RatingRow))
    }
    expected = {}
    for last in checkpoints:
        totals = count_pairs(played_matches(session, MatchRow.round <= last))
        for version, rating in fit(field, totals, repeats(session, last)).by_version.items():
            expected[last, version] = (rating.elo, round(rating.low, 6))
    assert history == expected
    assert ratings.stale_tournaments(session) == []


def test_a_match_that_repeats_one_of_another_tournament_is_no_new_evidence(session):
    for seed in range(3):
        play_in_any_order(session, 9, random.Random(seed))
    assert stored_repeats(session, [1, 2, 3]) == repeats(session, 9)
    before = (stored_totals(session), stored_repeats(session, [2]))
    ratings.rebuild(session)
    assert stored_repeats(session, [1, 2, 3]) == repeats(session, 9)
    assert (stored_totals(session), stored_repeats(session, [2])) == before
