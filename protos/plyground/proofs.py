"""The proofs that `ProveToken` exchanges. Each shows that its sender knows a token's hash."""

import hashlib
import hmac
from typing import Literal

Sender = Literal["caller", "referee", "forwarded-referee"]
ANYONE = "@"  # The name that stands for any person, in a team or not. No agent may have it.


def hash_token(token: str) -> str:
    """A token is long and random, so unlike a password it needs no slow hash."""
    return hashlib.sha256(token.encode()).hexdigest()


def proof(token_hash: str, sender: Sender, port: int, challenge: str) -> bytes:
    return hmac.digest(token_hash.encode(), f"{sender} {port} {challenge}".encode(), "sha256")
