"""What the process that serves the pages is told."""

from typing import NamedTuple

from plyground_server.identity import Pseudonyms

DEFAULT_PORT = 8080


class Referee(NamedTuple):
    """The one that the pages stand beside."""

    address: str  # On this machine, without TLS.
    port: int | None  # For remote agents. None if it takes none.
    needs_join_code: bool = False


class Config(NamedTuple):
    db: str
    host: str = "127.0.0.1"
    port: int | None = None  # None for the default, or any other if that is taken.
    names: tuple[str, ...] = ()  # Host names that browsers may use, beside the machine's own.
    advertised: str = ""  # HOST:PORT, if agents do not reach the referee where they would guess.
    tls_cert: str | None = None
    tls_key: str | None = None
    referee: Referee | None = None  # With none, the pages only show results.
    pseudonyms: Pseudonyms = Pseudonyms.STUDENTS
