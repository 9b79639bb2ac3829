"""Audits a database, for `verify`."""

import contextlib
from typing import NamedTuple

from sqlalchemy import select

from plyground_app.events import progress
from plyground_server import audit
from plyground_server.store import ratings, tournaments
from plyground_server.store.database import Database
from plyground_server.store.models import TournamentRow


class Problem(NamedTuple):
    tournament: int
    match: int | None
    detail: str

    def __str__(self) -> str:
        subject = f"Match {self.match}" if self.match else f"Tournament {self.tournament}"
        return f"{subject}: {self.detail}."


def verify(db: str, tournament_id: int | None) -> tuple[int, int, list[Problem]]:
    """How many matches and tournaments were checked, and what is wrong."""
    matches, problems = 0, []
    with contextlib.closing(Database(db)) as database, database.reading() as session:
        database.check_pages()
        rows = (
            [tournaments.find(session, tournament_id)]
            if tournament_id
            else session.scalars(select(TournamentRow).order_by(TournamentRow.id)).all()
        )
        with progress("Replaying", sum(row.matches_played for row in rows)) as advance:
            for row in rows:
                for match_id, problem in audit.check_matches(session, row):
                    problems += [Problem(row.id, match_id, problem)] if problem else []
                    matches += 1
                    advance(1)
                found = [*audit.check_ratings(session, row), *audit.check_schedule(session, row)]
                problems += [Problem(row.id, None, problem) for problem in found]
    return matches, len(rows), problems


def rebuild(db: str) -> None:
    Database(db).close()  # It must be there already.
    with (
        contextlib.closing(Database(db, exclusive=True)) as database,
        database.writing() as session,
    ):
        ratings.rebuild(session)
