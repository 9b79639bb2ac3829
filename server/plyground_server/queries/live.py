"""Matches in play, with their agents under the names that the session may show."""

from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from plyground_server.identity import Version
from plyground_server.records import MatchSnapshot
from plyground_server.results.matches import LiveMatch, Match
from plyground_server.store.models import AgentRow, VersionRow
from plyground_server.store.pseudonyms import shown_label, shown_name


def read_live_matches(session: Session, snapshots: Sequence[MatchSnapshot]) -> list[LiveMatch]:
    ids = {id for snapshot in snapshots for id in snapshot.fixture.lineup}
    query = select(VersionRow.id, shown_name(session), shown_label(session))
    query = query.join_from(AgentRow, VersionRow).where(VersionRow.id.in_(ids))
    shown = {id: Version(id, name, label) for id, name, label in session.execute(query)}
    return [_live_match(snapshot, shown) for snapshot in snapshots]


def _live_match(snapshot: MatchSnapshot, shown: dict[int, Version]) -> LiveMatch:
    match = Match.from_play(
        snapshot.game,
        [shown[id] for id in snapshot.fixture.lineup],
        snapshot.moves,
        outcome=None,
        id=snapshot.id,
        tournament=snapshot.tournament_id,
        round=snapshot.fixture.round,
        opening_plies=snapshot.opening_plies,
    )
    return LiveMatch(match, snapshot.plies, snapshot.thinking_seconds)
