"""Finds out whether a referee knows a token, without giving the token away.

Any program can listen on a loopback port, so there an address does not say which referee answers.
"""

import hmac
import secrets
from collections.abc import Collection
from typing import NamedTuple

import grpc

from plyground.proofs import Sender, hash_token, proof
from plyground.v1.agents_pb2 import ProveTokenRequest
from plyground.v1.agents_pb2_grpc import AgentServiceStub
from plyground_agents.transport.wire import Address

ADMIN = ""  # The name that stands for the admin in a request for proof.
_CALL_SECONDS = 10


class KnownToken(NamedTuple):
    token: str
    # The port is not the referee's own. Whatever listens there could read the token in passing.
    is_forwarded: bool


def find_known_token(
    address: Address, channel: grpc.Channel, name: str, tokens: Collection[str]
) -> KnownToken | None:
    """Return the token that the referee proves it knows, if any. May raise `grpc.RpcError`."""
    if not tokens:
        return None
    port, challenge = address.host_and_port[1], secrets.token_hex(16)
    request = ProveTokenRequest(
        name=name,
        challenge=challenge,
        port=port,
        proofs=[proof(hash_token(token), "caller", port, challenge) for token in tokens],
    )
    answer = AgentServiceStub(channel).ProveToken(request, timeout=_CALL_SECONDS)
    sender: Sender = "forwarded-referee" if answer.forwarded else "referee"
    for token in tokens:
        if hmac.compare_digest(answer.proof, proof(hash_token(token), sender, port, challenge)):
            return KnownToken(token, answer.forwarded)
    return None


def ask_for_known_token(address: Address, name: str, tokens: Collection[str]) -> KnownToken | None:
    """Call `find_known_token` on a new channel. May raise `RefereeError`."""
    with address.calling() as channel:
        return find_known_token(address, channel, name, tokens)
