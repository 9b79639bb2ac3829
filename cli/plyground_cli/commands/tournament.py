import os
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

from plyground_cli.options import (
    DEFAULT_SERVER,
    LARGEST_ID,
    Plain,
    Rows,
    Server,
    SourceOptions,
    TournamentFile,
    TournamentOptions,
    option,
)
from plyground_cli.output import Format, PlainFormat, show_json
from plyground_cli.parsing import Command, spread_groups

app = typer.Typer(help="Create, list and steer a server's tournaments.", no_args_is_help=True)

_ORDERS = {
    "pause": "Start no more matches. Those in play finish.",
    "resume": "Undo a pause.",
    "close": "Let nobody else into an open tournament, which ends once nothing is playable.",
    "cancel": "End a tournament now. Finished matches are kept.",
}


@dataclass
class Admin:
    server: Server = DEFAULT_SERVER
    admin_token_file: Annotated[
        Path | None,
        option(None, "FILE", "Or set PLYGROUND_ADMIN_TOKEN. A local referee needs neither."),
    ] = None
    format: Plain = PlainFormat.TABLE

    def send(self, request: Any) -> None:
        from plyground_cli.sources import open_source
        from plyground_cli.views.tournaments import show_tournaments, tournament_record

        with open_source(SourceOptions(server=self.server), self._token()) as source:
            tournament = source.ask(request).tournament
        if self.format is PlainFormat.JSON:
            show_json(tournament_record(tournament))
        else:
            show_tournaments([tournament], Format.TABLE)

    def _token(self) -> str:
        from plyground_agents.tokens import admin_token_path, read_secret
        from plyground_agents.wire import is_local
        from plyground_games import SpecError

        if self.admin_token_file:
            return read_secret(self.admin_token_file)
        if token := os.environ.get("PLYGROUND_ADMIN_TOKEN", "").strip():
            return token
        # This user's own token is never sent to another machine.
        if is_local(self.server) and admin_token_path().exists():
            return read_secret(admin_token_path())
        raise SpecError("Give the admin token, with --admin-token-file or PLYGROUND_ADMIN_TOKEN.")


@app.command(cls=Command)
@spread_groups
def create(
    *,
    file: TournamentFile = None,
    tournament: TournamentOptions,
    open: Annotated[bool, typer.Option("--open", help="Enter every agent that connects.")] = False,
    admin: Admin,
) -> None:
    """Start a round robin. Here an agent is the name of one that the referee knows."""
    from plyground.v1.tournaments_pb2 import CreateTournamentRequest
    from plyground_cli.plan import gather, settings_of
    from plyground_server.messages import settings_message

    values = gather(file, tournament)
    if open:
        values["open"] = True
    request = CreateTournamentRequest(
        settings=settings_message(settings_of(values)),
        agents=[name.removeprefix("remote:") for name in values.get("agents", [])],
        seed=values.get("seed"),
    )
    admin.send(request)


@app.command("list")
def list_all(
    server: Server = DEFAULT_SERVER,
    db: Annotated[str | None, option(None, "FILE", "Read a database instead.")] = None,
    format: Rows = Format.TABLE,
) -> None:
    """List tournaments and their progress."""
    from plyground_cli.sources import all_tournaments, open_source
    from plyground_cli.views.tournaments import show_tournaments

    with open_source(SourceOptions(db=db) if db else SourceOptions(server=server)) as source:
        show_tournaments(all_tournaments(source), format)


def _add_order(verb: str, help: str) -> None:
    @app.command(verb, help=help)
    @spread_groups
    def order(id: Annotated[int, typer.Argument(min=1, max=LARGEST_ID)], admin: Admin) -> None:
        from plyground.v1 import tournaments_pb2

        admin.send(getattr(tournaments_pb2, f"{verb.title()}TournamentRequest")(id=id))


for verb, help in _ORDERS.items():
    _add_order(verb, help)
