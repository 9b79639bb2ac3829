"""Reads stored results as the API gives them."""

from collections.abc import Collection, Sequence
from statistics import fmean
from typing import NamedTuple, TypeVar

from sqlalchemy.orm import Session

from plyground.v1 import match_pb2, results_pb2, tournaments_pb2
from plyground_common.errors import NotFound
from plyground_server import queries
from plyground_server.identity import shown_names
from plyground_server.queries import versions
from plyground_server.queries.matches import MatchFilter, browse_matches
from plyground_server.queries.standings import rating_history, records_between
from plyground_server.queries.tournaments import tournament_ids
from plyground_server.ratings.totals import Record
from plyground_server.store import tournaments
from plyground_server.summaries.notes import notes_on
from plyground_server.summaries.records import places_in, standing_records, tournament_record
from plyground_web import replays, schemas
from plyground_web.schemas import Page, Player, Standing

T = TypeVar("T")

_TIMED_MATCHES = 500


class Paging(NamedTuple):
    page: int
    size: int

    @property
    def start(self) -> int:
        return (self.page - 1) * self.size

    def cut(self, everything: Sequence[T]) -> Page[T]:
        return self.holding(everything[self.start : self.start + self.size], len(everything))

    def holding(self, items: Sequence[T], total: int) -> Page[T]:
        pages = max(1, -(-total // self.size))
        if self.page > pages:
            raise NotFound(f"There is no page {self.page:,}. The last is {pages:,}.")
        return Page(items=list(items), page=self.page, pages=pages, total=total)


def tournament(session: Session, id: int) -> schemas.Tournament:
    return schemas.Tournament(**tournament_record(_described(session, id)))


def all_tournaments(
    session: Session, paging: Paging, only: Collection[int] | None
) -> Page[schemas.Tournament]:
    """The latest first."""
    ids = paging.cut(sorted(tournament_ids(session) if only is None else only, reverse=True))
    return paging.holding([tournament(session, id) for id in ids.items], ids.total)


def leaderboard(session: Session, id: int, paging: Paging) -> schemas.Leaderboard:
    board, standings = _ranked(session, id)
    return schemas.Leaderboard(
        **dict(paging.cut(standings)),
        matches=board.matches,
        first_move_advantage=round(board.first_move_advantage, 2),
        notes=list(notes_on(board)),
    )


def cross_table(session: Session, id: int, down: Paging, across: Paging) -> schemas.CrossTable:
    _, standings = _ranked(session, id)
    rows, columns = down.cut(standings), across.cut(standings)
    met = records_between(session, id, [s.id for s in rows.items], [s.id for s in columns.items])
    cells = [[_record(met.get((r.id, c.id))) for c in columns.items] for r in rows.items]
    return schemas.CrossTable(rows=rows, columns=columns, cells=cells)


def history(session: Session, id: int, version_ids: Sequence[int]) -> list[schemas.Trend]:
    entered, elo = players(session, id), rating_history(session, id, version_ids)
    return [
        schemas.Trend(**dict(_entered(entered, id, version)), elo=elo.get(version, {}))
        for version in version_ids
    ]


def agent_report(
    session: Session, id: int, version: int, only: Collection[int] | None
) -> schemas.AgentReport:
    _, standings = _ranked(session, id)
    player = _entered(players(session, id), id, version)
    own = next((row for row in standings if row.id == version), None) or _unrated(player)
    met = records_between(session, id, [version], [standing.id for standing in standings])
    return schemas.AgentReport(
        standing=own,
        opponents=[
            schemas.Opponent(**dict(other) | dict(record))
            for other in standings
            if (record := _record(met.get((version, other.id))))
        ],
        forfeits=versions.forfeits(session, id, version),
        time=_time_use(session, id, own),
        versions=[
            schemas.VersionEntry(**entry._asdict())
            for entry in versions.latest_entries(session, own.agent, only)
        ],
    )


def matches(
    session: Session, id: int, wanted: MatchFilter, paging: Paging
) -> Page[schemas.MatchSummary]:
    """The latest first."""
    entered = players(session, id)
    for version in filter(None, (wanted.version, wanted.opponent)):
        _entered(entered, id, version)
    found, total = browse_matches(session, id, wanted, paging.start, paging.size)
    return paging.holding([replays.summary(match, entered.values()) for match in found], total)


def replay(session: Session, id: int) -> schemas.Replay:
    match = queries.get_match(session, results_pb2.GetMatchRequest(id=id)).match
    return live_replay(session, results_pb2.LiveMatch(match=match, plies=len(match.moves)))


def live_replay(session: Session, live: results_pb2.LiveMatch) -> schemas.Replay:
    settings = tournaments.find(session, live.match.tournament_id).settings
    clocks = schemas.Clocks(
        move=settings["move_time"] or 0,
        match=settings["match_time"] or 0,
        increment=settings["increment"],
        thinking=live.thinking_seconds,
    )
    entered = players(session, live.match.tournament_id).values()
    return replays.replay(live.match, entered, clocks, live.plies)


def players(session: Session, id: int) -> dict[int, Player]:
    entered = [entry.version for entry in tournaments.entries(session, id)]
    names = shown_names([(version.agent, version.label) for version in entered])
    return {
        v.id: Player(
            id=v.id,
            name=names[v.agent, v.label],
            agent=v.agent,
            version=v.label,
        )
        for v in entered
    }


def _described(session: Session, id: int) -> tournaments_pb2.Tournament:
    return queries.get_tournament(session, tournaments_pb2.GetTournamentRequest(id=id)).tournament


def _ranked(session: Session, id: int) -> tuple[results_pb2.GetLeaderboardResponse, list[Standing]]:
    request = results_pb2.GetLeaderboardRequest(tournament_id=id)
    board = queries.get_leaderboard(session, request, may_lag=True)
    entered = {(player.agent, player.version): player for player in players(session, id).values()}
    standings = []
    for place, record in zip(places_in(board), standing_records(board), strict=True):
        player = entered[record["agent"], record["version"]]
        standings.append(Standing(**record | dict(player), place=place))
    return board, standings


def _unrated(player: Player) -> Standing:
    """A version that retired before it had played is on no leaderboard."""
    zeros = (
        "wins",
        "draws",
        "losses",
        "place",
        "elo",
        "elo_low",
        "elo_high",
        "group",
        "tier",
        "reference",
    )
    nones = ("score", "bound", "superiority")
    return Standing(**dict(player) | dict.fromkeys(zeros, 0) | dict.fromkeys(nones), retired=True)


def _entered(by_id: dict[int, Player], id: int, version: int) -> Player:
    if version not in by_id:
        raise NotFound(f"Tournament {id} has no version with the id {version}.")
    return by_id[version]


def _record(record: Record | None) -> schemas.Record | None:
    return record and schemas.Record(**record._asdict(), score=record.score)


def _time_use(session: Session, id: int, player: Player) -> schemas.TimeUse:
    latest, _ = browse_matches(session, id, MatchFilter(player.id), 0, _TIMED_MATCHES)
    seconds, usages = list[float](), list[match_pb2.Usage]()
    for match in latest:
        is_first = (match.first, match.first_version) == (player.agent, player.version)
        seat = match_pb2.SEAT_FIRST if is_first else match_pb2.SEAT_SECOND
        seconds += [m.seconds for m in match.moves[match.opening_plies :] if m.seat == seat]
        usages.append(match.first_usage if is_first else match.second_usage)
    cpu = [usage.cpu_seconds for usage in usages if usage.HasField("cpu_seconds")]
    return schemas.TimeUse(
        matches=len(latest),
        moves=len(seconds),
        mean_seconds=fmean(seconds) if seconds else None,
        slowest_move_seconds=max(seconds, default=None),
        allowed_seconds=tournaments.find(session, id).settings["move_time"],
        mean_cpu_seconds=fmean(cpu) if cpu else None,
        peak_memory_bytes=max((usage.peak_memory_bytes for usage in usages), default=0) or None,
    )
