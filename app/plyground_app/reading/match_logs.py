"""Reads a match, with whichever of its logs this user may see."""

import contextlib
from pathlib import Path

from plyground_agents.transport.registering import kept_personal_tokens, kept_token
from plyground_agents.transport.wire import Address, RefereeError
from plyground_app.events import notify
from plyground_app.reading.settings import SourceSettings
from plyground_app.reading.sources import admin_token, open_referee, open_source
from plyground_common.errors import SpecError
from plyground_server.results.matches import SEAT_NAMES, Match, SeatLog


def read_match_and_logs(
    settings: SourceSettings,
    match_id: int,
    admin_token_file: Path | None = None,
    *,
    trust_rules: bool = False,
) -> tuple[Match, list[SeatLog]]:
    opening = open_source(settings, trust_rules=trust_rules)  # This checks the settings.
    if settings.server is None:
        with opening as source:
            return source.match(match_id), source.logs(match_id)
    address = settings.address_of(settings.server)
    if token := _usable_admin_token(address, admin_token_file):
        with open_referee(address, token) as as_admin:
            return as_admin.match(match_id), as_admin.logs(match_id)
    with opening as source:
        match = source.match(match_id)
    return match, _own_logs(address, match)


def _usable_admin_token(address: Address, file: Path | None) -> str:
    """Anyone may read a match, so a token's failure is an error only if its file was named."""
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
    logs: dict[str, SeatLog] = {}
    for token in _kept_tokens(address, match):
        with contextlib.suppress(RefereeError, SpecError), open_referee(address, token) as referee:
            logs |= {log.seat: log for log in referee.logs(match.id)}
    return [logs[seat] for seat in SEAT_NAMES.values() if seat in logs]


def _kept_tokens(address: Address, match: Match) -> set[str]:
    """A match may show a pseudonym, and release 0.1.0 saved tokens only under their names."""
    tokens: set[str] = set()
    with contextlib.suppress(RefereeError, SpecError):
        tokens.update(kept_personal_tokens(address))
    for name in {seat.agent for seat in match.seats}:
        with contextlib.suppress(RefereeError, SpecError):
            tokens.add(kept_token(address, name))
    return tokens - {""}
