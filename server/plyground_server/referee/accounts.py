"""The admin's remedies for a lost token or an unwanted agent."""

import secrets

from plyground.proofs import hash_token
from plyground_common.errors import Denied, Unauthenticated
from plyground_server.identity import normalized_name
from plyground_server.referee.referee import Referee
from plyground_server.store import agents


async def rotate_token(referee: Referee, name: str) -> str:
    token = secrets.token_hex(16)
    name = normalized_name(name)
    await referee.store.write(agents.set_token, name, hash_token(token))
    referee.sessions.expel(name, Unauthenticated("The admin has replaced this agent's token."))
    return token


async def withdraw(referee: Referee, name: str) -> list[int]:
    """Withdraw an agent, and return the ids of the tournaments that it was removed from."""
    name = normalized_name(name)
    await referee.store.write(agents.withdraw, name)
    left = await referee.retire_agent(name)
    referee.sessions.expel(name, Denied(agents.WITHDRAWN))
    return left
