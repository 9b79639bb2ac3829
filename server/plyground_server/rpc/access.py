"""Who may register, administer and see students' ids, and how a refusal reaches the caller."""

import contextlib
import hmac
import re
from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Any, TypeAlias

import grpc

from plyground_common.errors import Denied, HostError, OperatorRefusal, Refusal, Unauthenticated
from plyground_server.identity import Pseudonyms

Context: TypeAlias = "grpc.aio.ServicerContext[Any, Any]"


@dataclass(frozen=True)
class Access:
    takes_remote_agents: bool = False
    join_code: str = ""  # Empty if registering needs none.
    admin_token: str = ""  # Empty if the referee has no admin.
    pseudonyms: Pseudonyms = Pseudonyms.STUDENTS  # For every caller but the admin.
    published_port: int | None = None  # A loopback port that the operator forwards to ours.
    is_private: bool = False  # Whether only the bearer of a token may read results.
    pages_token: str = ""  # With it, the pages' process may read results and nothing else.

    def check_join_code(self, offered: str) -> None:
        if self.join_code and not _same(offered.strip(), self.join_code):
            problem = "That join code is wrong" if offered else "This referee needs a join code"
            raise Denied(f"{problem}. Ask its operator, and give it as join_code.")

    def check_remote_agents(self) -> None:
        if not self.takes_remote_agents:
            raise Denied("This referee plays only the agents that it starts itself.")

    def check_new_token(self, token: str) -> None:
        if not re.fullmatch(r"[!-~]{16,200}", token):
            raise Refusal("A token is 16 to 200 printable ASCII characters, without spaces.")
        if self.is_admin(token):
            raise Refusal("The admin's token cannot be a team's too.")

    def may_read(self, context: Context) -> bool:
        """False if only a person's token would let this caller read results."""
        token = _offered_token(context)
        is_pages = bool(self.pages_token) and _same(token, self.pages_token)
        return not self.is_private or is_pages or self.is_admin(token)

    def is_admin(self, token: str) -> bool:
        return bool(self.admin_token) and _same(token, self.admin_token)

    def check_admin(self, context: Context) -> None:
        if not self.admin_token:
            raise Denied("This referee runs one tournament, and cannot be steered.")
        if not self.is_admin(bearer_token(context, "the admin token")):
            raise Denied("That is not this referee's admin token.")

    def pseudonyms_for(self, context: Context) -> Pseudonyms:
        return Pseudonyms.NOBODY if self.is_admin(_offered_token(context)) else self.pseudonyms


def bearer_token(context: Context, what: str) -> str:
    if token := _offered_token(context):
        return token
    raise Unauthenticated(f"This call needs {what}, as the metadata 'authorization: Bearer TOKEN'.")


def _offered_token(context: Context) -> str:
    for key, value in context.invocation_metadata() or ():
        scheme, _, token = str(value).partition(" ")
        if key == "authorization" and scheme.lower() == "bearer":
            return token.strip()
    return ""


@contextlib.asynccontextmanager
async def refusals(context: Context) -> AsyncIterator[None]:
    """End the call with the status and message of an error that the block raises."""
    try:
        yield
    except Refusal as error:
        message = error.for_remote_callers if isinstance(error, OperatorRefusal) else str(error)
        # The message travels as metadata, of which a client takes only a few kilobytes.
        await context.abort(grpc.StatusCode[error.status], message[:600])
    except HostError:
        await context.abort(grpc.StatusCode.INTERNAL, "The referee cannot use its database.")


def _same(offered: str, secret: str) -> bool:
    return hmac.compare_digest(offered.encode(), secret.encode())
