"""Reads stored results a page at a time."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, TypeVar

from sqlalchemy.orm import Session

from plyground_app.browsing import stages
from plyground_app.browsing.agent_reports import AgentReport, read_time_use
from plyground_app.browsing.paging import Page, Paging, split_into_pages
from plyground_app.browsing.replays import Clocks, DrawnReplay, replay_of
from plyground_app.browsing.shown_tournaments import ShownTournament, read_shown_tournament
from plyground_common.errors import NotFound
from plyground_server.identity import shown_names
from plyground_server.queries.history import rating_history
from plyground_server.queries.matches import MatchFilter as MatchFilter
from plyground_server.queries.matches import (
    end_times,
    explain_if_void,
    find_match,
    read_latest_matches,
    read_match,
)
from plyground_server.queries.pairings import tallies_between
from plyground_server.queries.standings import read_leaderboard
from plyground_server.queries.tournaments import read_tournament, revisions, tournament_ids
from plyground_server.queries.versions import forfeits, latest_entries
from plyground_server.records import ScheduleKind
from plyground_server.results import leaderboards
from plyground_server.results.cross_tables import HeadToHead
from plyground_server.results.matches import LiveMatch, Match
from plyground_server.results.standings import Standing
from plyground_server.results.tournaments import Tournament
from plyground_server.store import tournaments

T = TypeVar("T")


@dataclass(frozen=True)
class Leaderboard(leaderboards.Leaderboard):
    """One page of a leaderboard. Its `stages` have the ties whose first entrant is on this page."""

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
        self._boards: dict[tuple[int, bool], leaderboards.Leaderboard] = {}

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

    def shown_tournament(self, id: int, absent_ids: Collection[int] = ()) -> ShownTournament:
        return read_shown_tournament(self._session, id, absent_ids)

    def tournament_name(self, id: int) -> str:
        return str(tournaments.find(self._session, id).settings["name"])

    def is_challenge(self, id: int) -> bool:
        return bool(tournaments.find(self._session, id).challenger_id)

    def tournaments(self, paging: Paging) -> Page[Tournament]:
        """List tournaments, the latest first."""
        return self._latest_first(paging, self.tournament)

    def shown_tournaments(self, paging: Paging) -> Page[ShownTournament]:
        return self._latest_first(paging, self.shown_tournament)

    def unfinished_tournaments(self) -> list[Tournament]:
        """The latest first, challenges included."""
        return [self.tournament(id) for id in reversed(tournaments.unfinished_ids(self._session))]

    def leaderboard(self, id: int, paging: Paging, with_retired: bool = False) -> Leaderboard:
        board = self._board(id, with_retired)
        page = paging.select(board.standings)
        ties = stages.ties_by_first_entrant(board, paging)
        fields: dict[str, Any] = vars(board) | {"standings": page.items, "stages": ties}
        return Leaderboard(**fields, page=page.page, pages=page.pages, total=page.total)

    def names_by_page(self, id: int, size: int, with_retired: bool = False) -> list[list[str]]:
        """The names on each page of the standings, if a page has `size` rows."""
        return split_into_pages([row.name for row in self._board(id, with_retired).standings], size)

    def hidden_names(self, id: int) -> list[str]:
        """The names that a tournament's standings list only on request."""
        standings = self._board(id, with_retired=True).standings if self.hides_retired(id) else []
        return [row.name for row in standings if row.retired]

    def hides_retired(self, id: int) -> bool:
        """Whether a tournament has versions that its standings list only on request."""
        if tournaments.find(self._session, id).settings["schedule"] != ScheduleKind.LADDER:
            return False
        return any(entry.retired for entry in tournaments.entries(self._session, id))

    def ties(self, id: int, stage: int, paging: Paging) -> Page[stages.NamedTie]:
        return stages.ties_of(self._board(id), stage, paging)

    def stages_view(self, id: int, stage: int = 0, page: int = 1) -> stages.StagesView | None:
        return stages.view_of(self._board(id), stage, page)

    def stage_names(self, tournament: Tournament) -> list[str]:
        if not tournament.schedule.has_stages:
            return []
        entrants = tournaments.ids_by_seed(self._session, tournament.id)
        return stages.names_of_stages(tournament, len(entrants))

    def round_name(self, match: Match) -> str:
        tournament = self.tournament(match.tournament)
        return stages.name_of_round(tournament, self.stage_names(tournament), match.round)

    def cross_table(
        self, id: int, down: Paging, across: Paging, with_retired: bool = False
    ) -> CrossTable:
        standings = self._board(id, with_retired).standings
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
        entrants = self._entrants(id, required=[version_id])
        rows = {row.version_id: row for row in self._board(id).standings}
        if version_id not in rows:
            rows = {row.version_id: row for row in self._board(id, with_retired=True).standings}
        # A version that retired before it had played is on no leaderboard.
        own = rows.get(version_id) or replace(entrants[version_id], retired=True)
        unlisted = [row for row in entrants.values() if row.version_id not in rows]
        (cells,) = self._cells(id, [own], [*rows.values(), *unlisted])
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

    def end_times(self, matches: Sequence[Match]) -> dict[int, datetime]:
        """When each of these matches ended, by its id."""
        return end_times(self._session, [match.id for match in matches])

    def names(self, id: int) -> dict[int, str]:
        """The shown name of each version in a tournament, by the version's id."""
        return {version_id: row.name for version_id, row in self._entrants(id).items()}

    def replay(self, match_id: int) -> DrawnReplay:
        match = read_match(self._session, match_id)
        replay = replay_of(match, len(match.moves), self._clocks(match.tournament))
        return replace(replay, ended_at=find_match(self._session, match_id).ended_at)

    def why_void(self, match_id: int) -> str:
        return explain_if_void(self._session, match_id)

    def live_replay(self, live: LiveMatch) -> DrawnReplay:
        match, names = live.match, self.names(live.match.tournament)
        match = match.with_seats(
            [replace(seat, name=names.get(seat.version_id, seat.agent)) for seat in match.seats]
        )
        clocks = replace(self._clocks(match.tournament), thinking=live.thinking_seconds)
        return replay_of(match, live.plies, clocks)

    def _board(self, id: int, with_retired: bool = False) -> leaderboards.Leaderboard:
        """Read a leaderboard only once, however many parts of a page need it."""
        if (id, with_retired) not in self._boards:
            board = read_leaderboard(self._session, id, with_retired=with_retired, may_lag=True)
            self._boards[id, with_retired] = board
        return self._boards[id, with_retired]

    def _latest_first(self, paging: Paging, read: Callable[[int], T]) -> Page[T]:
        ids = paging.select(sorted(self._tournament_ids(), reverse=True))
        return paging.page_of([read(id) for id in ids.items], ids.total)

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
