"""Tells an agent that has reconnected how its matches ended while it was away."""

import contextlib
from collections.abc import Iterable

from sqlalchemy.orm import Session

from plyground_common.errors import HostError
from plyground_games import SpecError, load_game
from plyground_server.identity import Version
from plyground_server.referee.events import MatchEnd
from plyground_server.referee.referee import Referee
from plyground_server.referee.session import AgentSession
from plyground_server.store import tournaments
from plyground_server.store.columns import moves_from_stored
from plyground_server.store.models import MatchRow


async def send_missed_results(
    referee: Referee, agent: AgentSession, match_ids: Iterable[int]
) -> None:
    for match_id in match_ids:
        if match_id in agent.matches:
            continue  # The match will announce its own end.
        await referee.dispatcher.wait_until_stored(match_id)
        with contextlib.suppress(HostError):  # The referee's own writes will report the failure.
            end = await referee.store.read(_stored_end, match_id, agent.version)
            if match_id not in agent.matches:  # A restarted referee may have used the id again.
                agent.send(end)


def _stored_end(session: Session, match_id: int, version: Version) -> MatchEnd:
    row = session.get(MatchRow, match_id)
    if row is None or version.id not in row.lineup:
        return MatchEnd(match_id)
    outcome = row.outcome()
    if _shows_all_moves(tournaments.find(session, row.tournament_id).game):
        moves = moves_from_stored(row.moves)
        texts, movers = [move.text for move in moves], [move.mover for move in moves]
        return MatchEnd(match_id, outcome, texts, new_movers=movers)
    # No new moves are sent, so the agent keeps only those that it has seen.
    return MatchEnd(match_id, outcome, earlier_move_count=len(row.moves))


def _shows_all_moves(game: str) -> bool:
    try:
        return not load_game(game).traits.hidden_information
    except SpecError:
        return False
