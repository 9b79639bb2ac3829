"""Reads a match, with whichever of its logs this user may see."""

import contextlib
from pathlib import Path

from plyground.v1.match_pb2 import Match
from plyground.v1.results_pb2 import GetMatchLogsRequest, GetMatchRequest, SeatLog
from plyground_agents.transport.registering import kept_token
from plyground_agents.transport.wire import Address, RefereeError
from plyground_app.events import notify
from plyground_app.reading.settings import SourceSettings
from plyground_app.reading.sources import Source, admin_token, open_referee, open_source
from plyground_games import SpecError


def read_match(
    options: SourceSettings, match_id: int, admin_token_file: Path | None
) -> tuple[Match, list[SeatLog]]:
    with open_source(options) as source:
        if options.server is None:
            return _read_whole(source, match_id)
        address = options.address_of(options.server)
        if token := _usable_admin_token(address, admin_token_file):
            with open_referee(address, token) as referee:
                return _read_whole(referee, match_id)
        match = source.ask(GetMatchRequest(id=match_id)).match
    return match, _own_logs(address, match)


def _read_whole(source: Source, match_id: int) -> tuple[Match, list[SeatLog]]:
    match = source.ask(GetMatchRequest(id=match_id)).match
    return match, list(source.ask(GetMatchLogsRequest(id=match_id)).logs)


def _usable_admin_token(address: Address, file: Path | None) -> str:
    """Anyone may read a match, so only a token that was named on the command line may fail."""
    if file:
        return admin_token(address, file)
    with contextlib.suppress(RefereeError):
        return admin_token(address, None) if address.may_carry_secrets else ""
    return ""


def _own_logs(address: Address, match: Match) -> list[SeatLog]:
    """The logs of the agents whose tokens this user keeps."""
    if not address.may_carry_secrets:
        notify("Logs are left out, since a token needs --tls, --tls-ca or --plaintext.")
        return []
    logs: dict[int, SeatLog] = {}
    for name in (match.first, match.second):
        with contextlib.suppress(RefereeError, SpecError):
            if token := kept_token(address, name):
                with open_referee(address, token) as referee:
                    found = referee.ask(GetMatchLogsRequest(id=match.id)).logs
                logs |= {log.seat: log for log in found}
    return [logs[seat] for seat in sorted(logs)]
