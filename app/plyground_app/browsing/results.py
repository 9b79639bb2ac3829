"""Reads stored results a page at a time."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy.orm import Session

from plyground_app.browsing.agent_reports import AgentReport, read_time_use
from plyground_app.browsing.paging import Page, Paging
from plyground_app.browsing.replays import Clocks, Replay, replay_of
from plyground_common.errors import NotFound
from plyground_server.identity import shown_names
from plyground_server.queries.matches import MatchFilter as MatchFilter
from plyground_server.queries.matches import read_latest_matches, read_match
from plyground_server.queries.pairings import tallies_between
from plyground_server.queries.standings import rating_history, read_leaderboard
from plyground_server.queries.tournaments import read_tournament, revisions, tournament_ids
from plyground_server.queries.versions import forfeits, latest_entries
from plyground_server.results import leaderboards
from plyground_server.results.cross_tables import HeadToHead
from plyground_server.results.matches import LiveMatch, Match
from plyground_server.results.standings import Standing
from plyground_server.results.tournaments import Tournament
from plyground_server.store import tournaments


@dataclass(frozen=True)
class Leaderboard(leaderboards.Leaderboard):
    """A leaderboard with one page of its standings."""

    page: int
    pages: int
    total: int
    """The number of standings on all pages."""


@dataclass(frozen=True)
class CrossTable:
    """One block of a cross-table, in the leaderboard's order."""

    rows: Page[Standing]
    columns: Page[Standing]
    cells: list[list[HeadToHead | None]]
    """Each row's record against each column, or null if the two have not met."""


@dataclass(frozen=True)
class Trend:
    """The rating history of one version of an agent."""

    version_id: int
    name: str
    agent: str
    version: str
    elo: dict[int, float]
    """By round. A round after which the rating was only a bound is left out."""


class ResultsReader:
    """The queries of the pages and the API, in one database session."""

    def __init__(self, session: Session, listed_ids: Collection[int] | None) -> None:
        """If `listed_ids` is given, no other tournament is listed or linked to."""
        self._session = session
        self._listed_ids = listed_ids

    def revision(self) -> int:
        return revisions(self._session)

    def latest_tournament_id(self) -> int | None:
        ids = self._tournament_ids()
        if ids and self._listed_ids is None:
            return tournaments.find(self._session, 0).id  # This skips comparisons.
        return max(ids, default=None)

    def shows_pseudonyms(self) -> bool:
        entries = tournaments.entries(self._session, *self._tournament_ids())
        return any(entry.has_pseudonym for entry in entries)

    def tournament(self, id: int) -> Tournament:
        return read_tournament(self._session, id)

    def tournaments(self, paging: Paging) -> Page[Tournament]:
        """List tournaments, the latest first."""
        ids = paging.select(sorted(self._tournament_ids(), reverse=True))
        return paging.page_of([self.tournament(id) for id in ids.items], ids.total)

    def leaderboard(self, id: int, paging: Paging) -> Leaderboard:
        board = read_leaderboard(self._session, id, may_lag=True)
        page = paging.select(board.standings)
        fields: dict[str, Any] = vars(board) | {"standings": page.items}
        return Leaderboard(**fields, page=page.page, pages=page.pages, total=page.total)

    def cross_table(self, id: int, down: Paging, across: Paging) -> CrossTable:
        standings = read_leaderboard(self._session, id, may_lag=True).standings
        rows, columns = down.select(standings), across.select(standings)
        return CrossTable(rows, columns, self._cells(id, rows.items, columns.items))

    def history(self, id: int, version_ids: Sequence[int]) -> list[Trend]:
        entrants = self._entrants(id, required=version_ids)
        elo = rating_history(self._session, id, version_ids)
        return [
            Trend(row.version_id, row.name, row.agent, row.version, elo.get(row.version_id, {}))
            for row in (entrants[version_id] for version_id in version_ids)
        ]

    def agent_report(self, id: int, version_id: int) -> AgentReport:
        standings = read_leaderboard(self._session, id, may_lag=True).standings
        # A version that retired before it had played is on no leaderboard.
        unranked = replace(self._entrants(id, required=[version_id])[version_id], retired=True)
        own = next((row for row in standings if row.version_id == version_id), unranked)
        (cells,) = self._cells(id, [own], standings)
        return AgentReport(
            standing=own,
            opponents=[cell for cell in cells if cell],
            forfeits=forfeits(self._session, id, version_id),
            time=read_time_use(self._session, id, version_id),
            versions=latest_entries(self._session, own.agent, self._listed_ids),
        )

    def matches(self, id: int, filters: MatchFilter, paging: Paging) -> Page[Match]:
        """List finished matches, the latest first."""
        self._entrants(id, required=[v for v in (filters.version, filters.opponent) if v])
        matches, total = read_latest_matches(self._session, id, filters, paging.start, paging.size)
        return paging.page_of(matches, total)

    def names(self, id: int) -> dict[int, str]:
        """The shown name of each version in a tournament, by the version's id."""
        return {version_id: row.name for version_id, row in self._entrants(id).items()}

    def replay(self, match_id: int) -> Replay:
        match = read_match(self._session, match_id)
        return replay_of(match, len(match.moves), self._clocks(match.tournament))

    def live_replay(self, live: LiveMatch) -> Replay:
        match, names = live.match, self.names(live.match.tournament)
        match = match.with_seats(
            [replace(seat, name=names.get(seat.version_id, seat.agent)) for seat in match.seats]
        )
        clocks = replace(self._clocks(match.tournament), thinking=live.thinking_seconds)
        return replay_of(match, live.plies, clocks)

    def _tournament_ids(self) -> Collection[int]:
        return tournament_ids(self._session) if self._listed_ids is None else self._listed_ids

    def _entrants(self, id: int, required: Collection[int] = ()) -> dict[int, Standing]:
        """An unrated standing for each version in a tournament, by the version's id."""
        tournaments.find(self._session, id)  # Raises if there is no such tournament.
        versions = [entry.version for entry in tournaments.entries(self._session, id)]
        names = shown_names([(version.agent, version.label) for version in versions])
        entrants = {
            v.id: Standing(v.agent, v.label, name=names[v.agent, v.label], version_id=v.id)
            for v in versions
        }
        for version_id in required:
            if version_id not in entrants:
                raise NotFound(f"Tournament {id} has no version with the id {version_id}.")
        return entrants

    def _cells(
        self, id: int, rows: Sequence[Standing], columns: Sequence[Standing]
    ) -> list[list[HeadToHead | None]]:
        row_ids = [row.version_id for row in rows]
        column_ids = [column.version_id for column in columns]
        tallies = tallies_between(self._session, id, row_ids, column_ids)

        def cell(row: Standing, column: Standing) -> HeadToHead | None:
            tally = tallies.get((row.version_id, column.version_id))
            return HeadToHead.between(row, column, tally) if tally else None

        return [[cell(row, column) for column in columns] for row in rows]

    def _clocks(self, id: int) -> Clocks:
        settings = tournaments.find(self._session, id).settings
        return Clocks(
            settings["move_time"] or 0, settings["match_time"] or 0, settings["increment"]
        )
