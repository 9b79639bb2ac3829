"""Audits a database, for `verify`."""

import contextlib
from dataclasses import dataclass

from plyground_app.events import progress
from plyground_app.reading.sources import open_database
from plyground_common.documents import Document
from plyground_common.wording import count
from plyground_server.audit.matches import check_matches
from plyground_server.audit.schedules import check_schedule
from plyground_server.audit.totals import check_ratings
from plyground_server.queries.tournaments import tournament_ids
from plyground_server.store import ratings, tournaments
from plyground_server.store.database import Database


@dataclass(frozen=True)
class Problem:
    tournament: int
    match: int | None
    detail: str

    def __str__(self) -> str:
        subject = f"Match {self.match}" if self.match else f"Tournament {self.tournament}"
        return f"{subject}: {self.detail}."


@dataclass(frozen=True)
class Verification:
    """How many tournaments and matches were checked, and what is wrong with them."""

    ok: bool
    tournaments: int
    matches: int
    problems: list[Problem]

    def document(self) -> Document:
        yield from map(str, self.problems)
        matches = count(self.matches, "match", "matches")
        scope = count(self.tournaments, "tournament")
        finding = "all agree" if self.ok else count(len(self.problems), "disagreement")
        yield f"Replayed {matches} in {scope}, and refitted the ratings: {finding}."


def verify(db: str, tournament_id: int | None = None, *, trust_rules: bool = False) -> Verification:
    """Check one tournament, or all of them."""
    matches, problems = 0, []
    with open_database(db, trust_rules=trust_rules) as source:
        source.database.check_integrity()
        session = source.session
        ids = [tournament_id] if tournament_id else tournament_ids(session, with_challenges=True)
        rows = [tournaments.find(session, id) for id in ids]
        with progress("Replaying", sum(row.matches_played for row in rows)) as advance:
            for row in rows:
                for match_id, problem in check_matches(session, row):
                    if problem:
                        problems.append(Problem(row.id, match_id, problem))
                    matches += 1
                    advance(1)
                found = [*check_ratings(session, row), *check_schedule(session, row)]
                problems += [Problem(row.id, None, problem) for problem in found]
    return Verification(not problems, len(rows), matches, problems)


def rebuild(db: str, *, trust_rules: bool = False) -> Verification:
    """If every match is sound, derive all totals and ratings from the matches again."""
    before = verify(db, trust_rules=trust_rules)
    if any(problem.match for problem in before.problems):
        return before
    with (
        contextlib.closing(Database(db, exclusive=True)) as database,
        database.writing() as session,
    ):
        ratings.rebuild(session)
    return verify(db)
