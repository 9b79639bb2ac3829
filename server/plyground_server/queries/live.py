"""Matches in play and agents that are awaited, under the names that the session may show."""

from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from plyground_server.identity import Pseudonyms, Version
from plyground_server.records import MatchSnapshot
from plyground_server.results.matches import LiveMatch, Match
from plyground_server.store.models import AgentRow, VersionRow
from plyground_server.store.pseudonyms import pseudonyms_of, shown_label, shown_name


def read_live_matches(session: Session, snapshots: Sequence[MatchSnapshot]) -> list[LiveMatch]:
    ids = {id for snapshot in snapshots for id in snapshot.fixture.lineup}
    query = select(VersionRow.id, shown_name(session), shown_label(session))
    query = query.join_from(AgentRow, VersionRow).where(VersionRow.id.in_(ids))
    shown = {id: Version(id, name, label) for id, name, label in session.execute(query)}
    return [_live_match(snapshot, shown) for snapshot in snapshots]


def names_to_show(session: Session, agents: Sequence[str]) -> list[str]:
    """An agent that has never registered has no pseudonym. If it needs one, its name is empty."""
    query = select(AgentRow.name, shown_name(session)).where(AgentRow.name.in_(agents))
    shown = dict(session.execute(query).all())
    hides_everyone = pseudonyms_of(session) is Pseudonyms.ALL_BUT_REFERENCES
    return [shown.get(name, "" if hides_everyone else name) for name in agents]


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
