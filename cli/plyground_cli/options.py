"""Options that several commands share, so that each means the same in all."""

import os
import re
import shlex
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from plyground_cli.output import Format, PlainFormat, without_passwords
from plyground_games import SpecError

if TYPE_CHECKING:
    from plyground_agents.wire import Address

DEFAULT_DB = "plyground.db"
DEFAULT_SERVER = "localhost:50051"
LARGEST_ID = 2**32 - 1


def option(panel: str | None, metavar: str, help: str, *flags: str, **more: Any) -> Any:
    return typer.Option(*flags, rich_help_panel=panel, metavar=metavar, help=help, **more)


def usual_db() -> str:
    return os.environ.get("PLYGROUND_DB") or DEFAULT_DB


def db_option(db: str) -> str:
    """What to add to a suggested command, so that it reads this database."""
    return "" if db == usual_db() else f" --db {shlex.quote(without_passwords(db))}"


_DB_HELP = "The database: a path, or a URL like postgresql://user@host/name."
ON_RAY = "on a Ray cluster: its head's HOST:PORT, or auto."
GAME_HELP = "Such as connect4, coins:n=9 or rules.py. See `plyground games`."

Db = Annotated[str, option(None, "FILE", _DB_HELP, envvar="PLYGROUND_DB")]
AdminTokenFile = Annotated[
    Path | None,
    option(None, "FILE", "Or set PLYGROUND_ADMIN_TOKEN. A local referee needs neither."),
]
Rows = Annotated[Format, typer.Option(help="How to print.", case_sensitive=False)]
Plain = Annotated[PlainFormat, typer.Option(help="How to print.", case_sensitive=False)]
GameArgument = Annotated[str, typer.Argument(metavar="GAME", help=GAME_HELP)]
TournamentId = Annotated[
    int | None, option(None, "ID", "Which one.", show_default="the latest", min=1, max=LARGEST_ID)
]
TournamentFile = Annotated[
    Path | None, typer.Argument(metavar="FILE.toml", help="Settings, which options override.")
]


@dataclass
class RatingOptions:
    anchor: Annotated[str | None, option(None, "NAME=ELO", "Fix one rating, like random=0.")] = None
    prior: Annotated[
        float | None,
        option(
            None, "N", "Draws with an average player added to each; 0 for none.", show_default="1"
        ),
    ] = None

    def anchor_and_elo(self) -> tuple[str, float]:
        name, _, elo = (self.anchor or "").rpartition("=")
        if self.anchor is None:
            return "", 0
        if not name.strip() or not re.fullmatch(r"\s*[-+]?\d+(\.\d*)?\s*", elo):
            raise SpecError(f"Write the anchor as NAME=ELO, like random=0, not {self.anchor!r}.")
        return name.strip(), float(elo)


_SECURE = "TLS, which secrets need beyond loopback"
_PLAINTEXT_HELP = "Let secrets cross the network without TLS: a private one, or to a proxy."


def _plaintext_option(panel: str) -> Any:
    return typer.Option(
        "--plaintext", help=_PLAINTEXT_HELP, envvar="PLYGROUND_PLAINTEXT", rich_help_panel=panel
    )


@dataclass
class TlsOptions:
    tls: Annotated[
        bool,
        typer.Option(
            "--tls",
            help="Trust public authorities.",
            envvar="PLYGROUND_TLS",
            rich_help_panel=_SECURE,
        ),
    ] = False
    tls_ca: Annotated[
        Path | None, option(_SECURE, "FILE", "Trust this certificate.", envvar="PLYGROUND_TLS_CA")
    ] = None
    plaintext: Annotated[bool, _plaintext_option(_SECURE)] = False

    def address_of(self, server: str) -> "Address":
        from plyground_agents.wire import Address

        return Address(server, self.tls, self.tls_ca, self.plaintext)


@dataclass
class SourceOptions(TlsOptions):
    """Where results are read from."""

    db: Annotated[str | None, option(None, "FILE", _DB_HELP, show_default=DEFAULT_DB)] = None
    server: Annotated[str | None, option(None, "HOST:PORT", "Ask a referee instead.")] = None


@dataclass
class RefereeOptions(TlsOptions):
    server: Annotated[str, option(None, "HOST:PORT", "The referee.", envvar="PLYGROUND_SERVER")] = (
        DEFAULT_SERVER
    )

    @property
    def address(self) -> "Address":
        return self.address_of(self.server)


@dataclass
class AdminOptions(RefereeOptions):
    admin_token_file: AdminTokenFile = None


_WHAT = "Tournament"
_LIMITS = "Limits, written like 100ms, 2.5s, 3m or 512MB"
_LOAD = "Load"
_NETWORK = "Remote agents"

GameOption = Annotated[str | None, option(_WHAT, "GAME", GAME_HELP, "--game", "-g")]
SeedOption = Annotated[
    str | None, option(_WHAT, "TEXT", "Makes it repeatable.", show_default="a random secret")
]
OpeningPlies = Annotated[
    int | None, option(_WHAT, "N", "Random moves to begin with.", show_default="by game")
]
Open = Annotated[
    bool | None,
    typer.Option(
        "--open/--fixed",
        help="Whether every agent that connects is entered.",
        show_default="open, if under two agents are named",
        rich_help_panel=_WHAT,
    ),
]
Openings = Annotated[
    str | None, option(_WHAT, "FILE", "A list of moves on each line; for chess, also EPD or PGN.")
]


@dataclass
class TournamentOptions:
    """What is played. None leaves a value to the file, or to its default."""

    game: GameOption = None
    agents: Annotated[
        list[str] | None,
        option(
            _WHAT,
            "AGENT…",
            "Such as random, deep=alphabeta:depth=6, mine.py, a folder, stdio:./bot, "
            "cmd:COMMAND, uci:stockfish, docker:IMAGE, remote:NAME or NAME@VERSION.",
            *("--agent", "-a"),
        ),
    ] = None
    references: Annotated[
        list[str] | None,
        option(_WHAT, "AGENT…", "Makes it a gauntlet: agents play only these.", "--reference"),
    ] = None
    rounds: Annotated[
        int | None,
        option(
            _WHAT, "N", "Pairs of matches for every two agents.", show_default="5; more for marks"
        ),
    ] = None
    seed: SeedOption = None
    opening_plies: OpeningPlies = None
    openings: Openings = None
    name: Annotated[str | None, option(_WHAT, "TEXT", "A title for it.")] = None


@dataclass
class LimitOptions:
    move_time: Annotated[
        str | None,
        option(_LIMITS, "TIME", "For each move.", show_default="10s, if no match time"),
    ] = None
    match_time: Annotated[str | None, option(_LIMITS, "TIME", "For all a seat's moves.")] = None
    increment: Annotated[
        str | None, option(_LIMITS, "TIME", "Added to the match time after each move.")
    ] = None
    startup_time: Annotated[
        str | None, option(_LIMITS, "TIME", "To start and say ready.", show_default="30s")
    ] = None
    cpu_time: Annotated[
        str | None, option(_LIMITS, "TIME", "For one match, over all an agent's processes.")
    ] = None
    memory: Annotated[
        str | None, option(_LIMITS, "SIZE", "For all an agent's processes.", show_default="2GB")
    ] = None


@dataclass
class CapacityOptions:
    concurrency: Annotated[
        int | None, option(_LOAD, "N", "Matches at once.", show_default="one for each core")
    ] = None
    slots: Annotated[
        int | None, option(_LOAD, "N", "Matches at once in one process.", show_default="1")
    ] = None
    max_processes: Annotated[
        int | None,
        option(_LOAD, "N", "Agent processes alive at once.", show_default="12, or 4 a match"),
    ] = None
    ray: Annotated[str | None, option(_LOAD, "ADDRESS", f"Start the agents {ON_RAY}")] = None


@dataclass
class NetworkOptions:
    port: Annotated[
        int | None, option(_NETWORK, "N", "Where they connect; 0 for any.", min=0, max=65535)
    ] = None
    host: Annotated[
        str, option(_NETWORK, "ADDRESS", "Beyond loopback, they need TLS and the join code.")
    ] = "127.0.0.1"
    join_code_file: Annotated[
        Path | None, option(_NETWORK, "FILE", "Holds the join code. Made if missing.")
    ] = None
    tls_cert: Annotated[
        Path | None, option(_NETWORK, "FILE", "Serve TLS with this PEM certificate chain.")
    ] = None
    tls_key: Annotated[Path | None, option(_NETWORK, "FILE", "Its private key.")] = None
    # Its variable may be set for other commands, so by itself it does not ask for remote agents.
    plaintext: Annotated[bool, _plaintext_option(_NETWORK)] = field(default=False, compare=False)


_PAGES = "Pages for a browser, on --host"

PseudonymsOption = Annotated[
    bool | None,
    typer.Option(
        "--pseudonyms/--no-pseudonyms",
        help="Name only the references in public, or everyone. `report` has the key.",
        show_default="students have pseudonyms",
    ),
]


@dataclass
class WebOptions:
    web: Annotated[
        bool | None,
        typer.Option(
            "--web/--no-web",
            help="Whether to serve them.",
            show_default="only in `serve`",
            rich_help_panel=_PAGES,
        ),
    ] = None
    web_port: Annotated[
        int | None,
        option(_PAGES, "N", "0 for any.", show_default="8080, if free", min=0, max=65535),
    ] = None
    web_names: Annotated[
        list[str] | None,
        option(_PAGES, "NAME…", "Other host names that browsers may use.", "--web-name"),
    ] = None
    advertise: Annotated[
        str | None,
        option(_PAGES, "HOST:PORT", "Where they tell agents to connect, if a port is forwarded."),
    ] = None
    # It applies to the referee's gRPC queries too, so by itself it does not ask for pages.
    pseudonyms: PseudonymsOption = field(default=None, compare=False)

    @property
    def is_asked_for(self) -> bool:
        return self != WebOptions() if self.web is None else self.web
