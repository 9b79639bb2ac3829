"""The configuration of the web server's process."""

from typing import NamedTuple

from plyground_server.identity import Pseudonyms

DEFAULT_PORT = 8080


class RefereeInfo(NamedTuple):
    """The referee whose live matches the pages show."""

    address: str  # On this machine, without TLS.
    port: int | None  # The port for remote agents, or None if the referee takes none.
    needs_join_code: bool = False
    token: str = ""  # With it, the pages may read a private referee's live matches.
    is_private: bool = False  # Whether results need a sign-in.
    takes_uploads: bool = False
    has_roster: bool = False
    upload_size: int = 0  # The largest upload, in bytes.
    session_key: str = ""  # It encrypts the sessions' cookies. Empty if nobody signs in.


class WebConfig(NamedTuple):
    db: str
    host: str = "127.0.0.1"
    port: int | None = None  # None for the default, or any other if that is taken.
    names: tuple[str, ...] = ()  # Host names that browsers may use, as well as the machine's own.
    advertised: str = ""  # The HOST:PORT that agents must use, if the referee's port is forwarded.
    tls_cert: str | None = None
    tls_key: str | None = None
    referee: RefereeInfo | None = None  # Without a referee, the pages only show stored results.
    pseudonyms: Pseudonyms = Pseudonyms.STUDENTS

    @property
    def has_sign_in(self) -> bool:
        return bool(self.referee and self.referee.session_key)
