"""Reads a match, with whichever of its logs this user may see."""

import contextlib
from pathlib import Path

from plyground.v1.match_pb2 import Match
from plyground.v1.results_pb2 import GetMatchLogsRequest, GetMatchRequest, SeatLog
from plyground_agents.tokens import kept_agent_token
from plyground_agents.wire import RefereeError
from plyground_cli.options import SourceOptions
from plyground_cli.sources import admin_token, open_referee, open_source


def read_match(
    options: SourceOptions, match_id: int, admin_token_file: Path | None
) -> tuple[Match, list[SeatLog]]:
    request = GetMatchLogsRequest(id=match_id)
    with open_source(options) as source:
        match = source.ask(GetMatchRequest(id=match_id)).match
        if options.server is None:
            return match, list(source.ask(request).logs)

    address = options.address_of(options.server)
    tokens = [kept_agent_token(address, name) for name in (match.first, match.second)]
    logs: dict[int, SeatLog] = {}
    for token in filter(None, [*tokens, admin_token(address, admin_token_file)]):
        # A token that was merely lying about may well be another referee's.
        is_named = admin_token_file and token not in tokens
        tolerance = contextlib.nullcontext() if is_named else contextlib.suppress(RefereeError)
        with tolerance, open_referee(address, token) as referee:
            logs |= {log.seat: log for log in referee.ask(request).logs}
    return match, [logs[seat] for seat in sorted(logs)]
