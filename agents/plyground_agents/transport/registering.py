"""Registers an agent's name, without ever sending a referee another referee's token."""

import secrets
from collections.abc import Iterator

from plyground.proofs import ANYONE
from plyground.v1.agents_pb2 import RegisterRequest
from plyground.v1.agents_pb2_grpc import AgentServiceStub
from plyground_agents.transport import tokens
from plyground_agents.transport.proving import KnownToken, ask_for_known_token
from plyground_agents.transport.wire import Address, RefereeError
from plyground_common import shell
from plyground_games import SpecError

_REGISTER_SECONDS = 10


def register(address: Address, name: str, join_code: str, new_token: str = "") -> str:
    """Register the name, and return the token that owns it."""
    address.check_private()
    if token := new_token.strip():
        _send(address, name, join_code, token)
        tokens.save_agent_token(address, name, token)
        tokens.save_personal_token(address, token)
        return token
    if address.is_local:
        token = kept_token(address, name) or _register_on_loopback(address, name, join_code)
    else:
        token = tokens.keep_secret(tokens.token_path(address, name))
    _send(address, name, join_code, token)
    if all(each.token != token for each in tokens.personal_tokens(address)):
        tokens.save_personal_token(address, token)
    return token


def kept_token(address: Address, name: str) -> str:
    """Return this user's saved token for the name at this referee, or "" if there is none."""
    if not address.is_local:
        path = tokens.token_path(address, name)
        return tokens.read_secret(path) if path.exists() else ""
    kept = tokens.loopback_tokens(address, name)
    known = ask_for_known_token(address, name, {each.token for each in kept})
    if not known:
        return ""
    if not _may_send(known, kept):
        path = next(each.path for each in kept if each.token == known.token)
        raise SpecError(
            f"{address.server} forwards to a referee that knows {name} from another port, and "
            "whatever forwards it could read the token. If you trust it, give the token once: "
            f'--token "$(cat {shell.quote(str(path))})"'
        )
    return known.token


def kept_personal_tokens(address: Address) -> list[str]:
    """List this user's saved tokens that may be sent to this referee, the latest first."""
    kept = tokens.personal_tokens(address)
    saved = list(dict.fromkeys(each.token for each in kept))
    if not address.is_local:
        return saved
    proved = {known.token for known in _known_tokens(address, saved) if _may_send(known, kept)}
    return [token for token in saved if token in proved]


def _known_tokens(address: Address, saved: list[str]) -> Iterator[KnownToken]:
    """A referee proves one token for each call."""
    unproved = set(saved)
    try:
        while unproved and (known := ask_for_known_token(address, ANYONE, unproved)):
            unproved.remove(known.token)
            yield known
    except RefereeError as error:
        if not error.refused:  # A referee that has no people refuses.
            raise


def _may_send(known: KnownToken, kept: list[tokens.KeptToken]) -> bool:
    """A forwarded port gets only a token that was saved for that port."""
    copies = [each for each in kept if each.token == known.token]
    return not known.is_forwarded or any(each.is_for_this_port for each in copies)


def _register_on_loopback(address: Address, name: str, join_code: str) -> str:
    """Register with a new token, which is saved first in case the answer is lost."""
    token = secrets.token_hex(16)
    path = tokens.save_agent_token(address, name, token)
    try:
        _send(address, name, join_code, token)
    except RefereeError as error:
        if not error.refused:
            raise
        path.unlink()
        # Another process of the same agent may have registered in the meantime.
        token = kept_token(address, name)
        if not token:
            raise
    return token


def _send(address: Address, name: str, join_code: str, token: str) -> None:
    request = RegisterRequest(name=name, token=token, join_code=join_code)
    with address.calling() as channel:
        AgentServiceStub(channel).Register(request, timeout=_REGISTER_SECONDS)
