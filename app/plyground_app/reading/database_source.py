"""Reads results from a database."""

from functools import partial
from typing import Any

from sqlalchemy.orm import Session

from plyground_app.events import notify
from plyground_games import kept_rules
from plyground_server.queries.matches import read_logs, read_match, read_matches
from plyground_server.queries.pairings import read_cross_table
from plyground_server.queries.standings import read_leaderboard
from plyground_server.queries.tournaments import read_tournament, tournament_ids
from plyground_server.queries.versions import read_versions
from plyground_server.results.leaderboards import Leaderboard
from plyground_server.results.tournaments import Tournament
from plyground_server.store.database import Database
from plyground_server.store.rules import stored_rules


class DatabaseSource:
    """A `Source` that runs queries in one reading session."""

    def __init__(self, database: Database, session: Session) -> None:
        self.database = database
        self.session = session
        self.cross_table = partial(read_cross_table, session)
        self.matches = partial(read_matches, session)
        self.match = partial(read_match, session)
        self.logs = partial(read_logs, session)
        self.tournament = partial(read_tournament, session)
        self.versions = partial(read_versions, session)

    def leaderboard(self, tournament: int = 0, game: str = "", **rating: Any) -> Leaderboard:
        return read_leaderboard(self.session, tournament, game, **rating)

    def tournaments(self) -> list[Tournament]:
        return [self.tournament(id) for id in tournament_ids(self.session)]

    def trust_rules(self) -> None:
        """Keep a copy of each game's rules that the database holds, as naming their file would."""
        rulebooks = stored_rules(self.session)
        if not rulebooks:
            notify("The database holds no rules. An own game's file must be named instead.")
        for rulebook in rulebooks:
            copy = kept_rules.data_folder() / rulebook.path
            if not (copy.exists() and kept_rules.read_copy(copy)):
                kept_rules.keep(rulebook, is_current=False)
                notify(f"Trusting the rules of {rulebook.name}, now kept as {copy}.")
