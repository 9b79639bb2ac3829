"""Writes finished matches and void attempts."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from sqlalchemy import bindparam, func, insert, select, update
from sqlalchemy.orm import Session

from plyground_games.outcomes import Void
from plyground_server.records import Attempt, SeatRecord, fingerprint
from plyground_server.store.columns import moves_to_stored, now
from plyground_server.store.models import LogRow, MatchRow, SeatRow, TournamentRow, VoidAttemptRow
from plyground_server.store.totals import add_to_totals

# Built once, since SQLAlchemy takes longer to build a statement than SQLite to run it.
_INSERT_MATCH = insert(MatchRow)
_INSERT_SEAT = insert(SeatRow)
_ADD_TO_COUNTS = (
    update(TournamentRow)
    .where(TournamentRow.id == bindparam("tournament"))
    .values(
        revision=TournamentRow.revision + bindparam("matches") + bindparam("voids"),
        matches_played=TournamentRow.matches_played + bindparam("matches"),
        void_attempts=TournamentRow.void_attempts + bindparam("voids"),
    )
)
# SQLite has RETURNING only from 3.35.
_GAME_AND_REVISION = select(TournamentRow.game, TournamentRow.revision).where(
    TournamentRow.id == bindparam("tournament")
)


def last_attempt_id(session: Session) -> int:
    tables = (MatchRow, VoidAttemptRow)
    return max(session.scalar(select(func.max(table.id))) or 0 for table in tables)


def record(session: Session, attempts: Sequence[Attempt]) -> None:
    by_tournament = defaultdict(list)
    for attempt in attempts:
        by_tournament[attempt.tournament_id].append(attempt)
    for tournament_id, group in by_tournament.items():
        _record_in_tournament(session, tournament_id, group)


def add_output(session: Session, match_id: int, outputs: Sequence[str]) -> None:
    """Append what each seat printed after its match was stored."""
    for seat, output in enumerate(outputs):
        if row := session.get(LogRow, (match_id, seat)):
            row.output += output
        elif output:
            session.add(LogRow(match_id=match_id, seat=seat, output=output, traceback=""))


def _record_in_tournament(session: Session, tournament_id: int, attempts: list[Attempt]) -> None:
    voids = sum(isinstance(attempt.ending, Void) for attempt in attempts)
    counts = {"tournament": tournament_id, "matches": len(attempts) - voids, "voids": voids}
    session.connection().execute(_ADD_TO_COUNTS, counts)
    game, last_revision = session.connection().execute(_GAME_AND_REVISION, counts).one()
    before = last_revision - len(attempts)
    matches: list[dict[str, Any]] = []
    seats: list[dict[str, Any]] = []
    logs: list[dict[str, Any]] = []
    ended_at = now()
    for revision, attempt in enumerate(attempts, before + 1):
        ending, lineup = attempt.ending, attempt.fixture.lineup
        common = {
            "id": attempt.id,
            "tournament_id": attempt.tournament_id,
            "round": attempt.fixture.round,
            "lineup": lineup,
            "ended_at": ended_at,
        }
        if isinstance(ending, Void):
            session.add(VoidAttemptRow(**common, cause=ending.cause))
            continue
        matches.append(
            {
                **common,
                "members": sorted(lineup),
                "revision": revision,
                "result": ending.result,
                "reason": ending.reason,
                "detail": ending.detail,
                "opening_plies": attempt.opening_plies,
                "moves": moves_to_stored(attempt.moves),
                "fingerprint": fingerprint(game, attempt.fixture, ending, attempt.moves),
            }
        )
        seats += [
            {
                "match_id": attempt.id,
                "seat": seat,
                "version_id": lineup[seat],
                **ending.seats[seat]._asdict(),
                "cpu_seconds": used.cpu_seconds,
                "peak_memory": used.peak_memory,
            }
            for seat, used in enumerate(attempt.seats or [SeatRecord()] * len(lineup))
        ]
        logs += [
            {"match_id": attempt.id, "seat": seat, "output": s.output, "traceback": s.traceback}
            for seat, s in enumerate(attempt.seats)
            if s.output or s.traceback
        ]

    if matches:
        session.connection().execute(_INSERT_MATCH, matches)
        session.connection().execute(_INSERT_SEAT, seats)
        played = [(a.fixture, a.ending) for a in attempts if not isinstance(a.ending, Void)]
        add_to_totals(session, tournament_id, before, played)
    if logs:
        session.execute(insert(LogRow), logs)
