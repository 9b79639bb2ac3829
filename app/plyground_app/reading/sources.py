"""Opens a database or a referee, either of which is a `Source` of results.

A database needs SQLAlchemy and a referee needs gRPC, so each function imports only what it uses.
"""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from plyground_agents.transport.wire import Address, RefereeError, bearer
from plyground_app.reading.settings import SourceSettings, server_options, usual_db
from plyground_common.errors import Refusal, SpecError, Unauthenticated
from plyground_server.identity import Pseudonyms

if TYPE_CHECKING:
    from plyground_app.reading.database_source import DatabaseSource
    from plyground_server.results.teams import Person
    from plyground_server.rpc.client import RefereeClient
    from plyground_server.rpc.team_client import TeamClient

# The two have the same methods for reading. A tournament id of 0 means the latest.
Source: TypeAlias = "DatabaseSource | RefereeClient"


class SignIn(NamedTuple):
    """A person at a referee, whose token this user holds."""

    address: Address
    token: str
    person: "Person"

    def open(self) -> contextlib.AbstractContextManager["TeamClient"]:
        return open_teams(self.address, self.token)


def open_source(
    settings: SourceSettings,
    *,
    trust_rules: bool = False,
    pseudonyms: Pseudonyms = Pseudonyms.NOBODY,
) -> contextlib.AbstractContextManager[Source]:
    """Open a database or a referee. A referee chooses its own pseudonyms."""
    if settings.server is None:
        db = usual_db() if settings.db is None else settings.db
        return open_database(db, trust_rules=trust_rules, pseudonyms=pseudonyms)
    if trust_rules:
        raise SpecError("--trust-rules reads a database: give it no --server.")
    if settings.db is not None:
        raise Refusal("Give --db or --server, not both.")
    return open_as_reader(settings.address_of(settings.server))


@contextlib.contextmanager
def open_database(
    location: str, *, trust_rules: bool = False, pseudonyms: Pseudonyms = Pseudonyms.NOBODY
) -> Iterator["DatabaseSource"]:
    """Open a database for reading. With `trust_rules`, the rules that it holds may be run."""
    from plyground_app.reading.database_source import DatabaseSource
    from plyground_server.store.database import Database
    from plyground_server.store.pseudonyms import use_pseudonyms

    with (
        contextlib.closing(Database(location)) as database,
        database.reading_at_length() as session,
    ):
        use_pseudonyms(session, pseudonyms)
        source = DatabaseSource(database, session)
        if trust_rules:
            source.trust_rules()
        yield source


@contextlib.contextmanager
def open_referee(address: Address, token: str = "") -> Iterator["RefereeClient"]:
    """Connect to a referee. A call that fails ends the block with a `RefereeError`."""
    from plyground_server.rpc.client import RefereeClient

    if token:
        address.check_private()
    with address.calling() as channel:
        yield RefereeClient(channel, bearer(token) if token else None)


@contextlib.contextmanager
def open_as_reader(address: Address) -> Iterator["RefereeClient"]:
    """Connect to read results. A private referee is sent a person's token, or else the admin's."""
    token = _token_for_reading(address) if _is_private(address) else ""
    with open_referee(address, token) as referee:
        yield referee


def _is_private(address: Address) -> bool:
    try:
        with open_referee(address) as referee:
            referee.live_matches()  # Any results would do, and these are few.
    except RefereeError as error:
        if not error.refused:
            raise
        return error.status == "UNAUTHENTICATED"
    return False


def _token_for_reading(address: Address) -> str:
    address.check_private()
    if sign_ins := kept_sign_ins(address):
        return sign_ins[0].token
    token = admin_token(address, None)
    if not token:
        raise Unauthenticated(
            f"The results at {address.server} are private. Sign in once with your personal link "
            f"or code: plyground my agent --token LINK {server_options(address)}\n"
            "Its admin sets PLYGROUND_ADMIN_TOKEN instead."
        )
    return token


def kept_sign_ins(address: Address) -> list[SignIn]:
    """Find the people at this referee whose tokens this user keeps, the latest saved first."""
    from plyground_agents.transport.registering import kept_personal_tokens

    found = (find_sign_in(address, token) for token in kept_personal_tokens(address))
    return [sign_in for sign_in in found if sign_in]


def find_sign_in(address: Address, token: str) -> SignIn | None:
    """Send a token to ask whose it is. None if it is no person's, as once it has been replaced."""
    try:
        with open_teams(address, token) as referee:
            person = referee.caller()
    except RefereeError as error:
        if error.status not in ("UNAUTHENTICATED", "UNIMPLEMENTED"):  # 0.1.0 had no people.
            raise
        return None
    return SignIn(address, token, person) if person else None


@contextlib.contextmanager
def open_teams(address: Address, token: str) -> Iterator["TeamClient"]:
    """Like `open_referee`, with the calls that a person or the admin makes about teams."""
    from plyground_server.rpc.team_client import TeamClient

    address.check_private()
    with address.calling() as channel:
        yield TeamClient(channel, bearer(token))


def admin_token(address: Address, file: Path | None) -> str:
    """The admin token that may be sent to this referee, or else an empty one.

    A token in a named file is always sent. Any other is sent only if the referee proves that it
    already knows the token.
    """
    from plyground_agents.transport.proving import ADMIN, ask_for_known_token
    from plyground_agents.transport.tokens import admin_token_path, read_secret

    if file:
        return read_secret(file)
    if token := os.environ.get("PLYGROUND_ADMIN_TOKEN", "").strip():
        address.check_private()
        return token if ask_for_known_token(address, ADMIN, [token]) else ""
    # This user's own token never leaves the machine, not even through a tunnel.
    if address.is_local and admin_token_path().exists():
        known = ask_for_known_token(address, ADMIN, [read_secret(admin_token_path())])
        return known.token if known and not known.is_forwarded else ""
    return ""
