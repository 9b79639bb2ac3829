"""Matches in play, with their agents named as a session shows them."""

from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from plyground.v1 import results_pb2 as pb
from plyground_server.store.models import AgentRow, VersionRow
from plyground_server.store.pseudonyms import shown_label, shown_name


def with_shown_names(session: Session, live: Sequence[pb.LiveMatch]) -> Sequence[pb.LiveMatch]:
    """Renames the agents in place, and returns the same matches."""
    matches = [each.match for each in live]
    names = {name for match in matches for name in (match.first, match.second)}
    columns = select(AgentRow.name, VersionRow.label, shown_name(session), shown_label(session))
    rows = session.execute(columns.join_from(AgentRow, VersionRow).where(AgentRow.name.in_(names)))
    shown = {(name, label): pair for name, label, *pair in rows}
    for match in matches:
        match.first, match.first_version = shown[match.first, match.first_version]
        match.second, match.second_version = shown[match.second, match.second_version]
    return live
