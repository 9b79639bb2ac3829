"""Tells an agent that has reconnected how the matches ended that it was cut off from."""

import contextlib
from collections.abc import Iterable

from sqlalchemy.orm import Session

from plyground.v1 import agents_pb2 as pb
from plyground_common.errors import HostError
from plyground_games import SpecError, load_game
from plyground_games.outcomes import Outcome, Reason, Result
from plyground_server.identity import Version
from plyground_server.messages import outcome_message
from plyground_server.referee.client import Client
from plyground_server.referee.referee import Referee
from plyground_server.store import tournaments
from plyground_server.store.models import MatchRow


async def answer_inquiry(referee: Referee, client: Client, match_ids: Iterable[int]) -> None:
    for match_id in match_ids:
        if match_id in client.tables:
            continue  # Its table will tell the client.
        await referee.floor.wait_until_stored(match_id)
        with contextlib.suppress(HostError):  # The referee's own writes will report that.
            end = await referee.store.read(_stored_end, match_id, client.version)
            if match_id not in client.tables:  # A restarted referee may have used the id again.
                client.next_event().match_end.CopyFrom(end)


def _stored_end(session: Session, match_id: int, version: Version) -> pb.MatchEnd:
    row = session.get(MatchRow, match_id)
    if row is None or version.id not in (row.first_id, row.second_id):
        return pb.MatchEnd(match_id=match_id)
    utilities = (row.first_utility, row.second_utility)
    outcome = Outcome(Result(row.result), Reason(row.reason), utilities, row.detail)
    end = pb.MatchEnd(match_id=match_id, outcome=outcome_message(outcome))
    if _shows_all_moves(tournaments.find(session, row.tournament_id).game):
        end.new_moves.extend(text for text, *_ in row.moves)
    else:
        end.earlier_move_count = len(row.moves)  # It keeps those that it has seen.
    return end


def _shows_all_moves(game: str) -> bool:
    try:
        return not load_game(game).traits.hidden_information
    except SpecError:
        return False
