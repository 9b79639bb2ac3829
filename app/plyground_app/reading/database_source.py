"""Reads results from a database."""

from collections.abc import Iterator
from typing import Any

from sqlalchemy.orm import Session

from plyground_app.events import notify
from plyground_games import kept_rules
from plyground_server.queries.matches import read_logs, read_match, read_matches
from plyground_server.queries.pairings import read_cross_table
from plyground_server.queries.standings import read_leaderboard
from plyground_server.queries.tournaments import read_tournament, tournament_ids
from plyground_server.queries.versions import VersionSummary, read_versions
from plyground_server.results.cross_tables import CrossTable
from plyground_server.results.games import GameDescription, describe_games
from plyground_server.results.leaderboards import Leaderboard
from plyground_server.results.matches import Match, SeatLog
from plyground_server.results.tournaments import Tournament
from plyground_server.store.database import Database
from plyground_server.store.rules import stored_rules


class DatabaseSource:
    """A `Source` that runs queries in one reading session."""

    def __init__(self, database: Database, session: Session) -> None:
        self.database = database
        self.session = session

    def leaderboard(self, tournament: int = 0, game: str = "", **rating: Any) -> Leaderboard:
        return read_leaderboard(self.session, tournament, game, **rating)

    def cross_table(self, board: Leaderboard) -> CrossTable:
        return read_cross_table(self.session, board)

    def matches(self, tournament: int = 0, agent: str = "") -> Iterator[Match]:
        return read_matches(self.session, tournament, agent)

    def match(self, id: int) -> Match:
        return read_match(self.session, id)

    def logs(self, match_id: int) -> list[SeatLog]:
        return read_logs(self.session, match_id)

    def tournament(self, id: int = 0) -> Tournament:
        return read_tournament(self.session, id)

    def tournaments(self) -> list[Tournament]:
        return [self.tournament(id) for id in tournament_ids(self.session)]

    def games(self) -> list[GameDescription]:
        return describe_games()

    def versions(self, agent: str = "") -> list[VersionSummary]:
        return read_versions(self.session, agent)

    def trust_rules(self) -> None:
        """Keep a copy of each game's rules that the database holds, as naming their file would."""
        rulebooks = stored_rules(self.session)
        if not rulebooks:
            notify("The database holds no rules. An own game's file must be named instead.")
        for rulebook in rulebooks:
            copy = kept_rules.data_folder() / rulebook.path
            if not copy.exists():
                kept_rules.keep(rulebook, is_current=False)
                notify(f"Trusting the rules of {rulebook.name}, now kept as {copy}.")
