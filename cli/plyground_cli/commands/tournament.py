from typing import Annotated, Any

import typer

from plyground_cli.options import (
    DEFAULT_DB,
    LARGEST_ID,
    AdminOptions,
    LimitOptions,
    Open,
    Plain,
    RefereeOptions,
    Rows,
    TournamentFile,
    TournamentOptions,
    option,
)
from plyground_cli.output import Format, PlainFormat, show_json
from plyground_cli.parsing import Command, spread_groups
from plyground_server.errors import HostError

app = typer.Typer(help="Create, list and steer a server's tournaments.", no_args_is_help=True)

_ORDERS = {
    "pause": "Start no more matches. Those in play finish.",
    "resume": "Undo a pause.",
    "close": "Let nobody else into an open tournament, which ends once nothing is playable.",
    "cancel": "End a tournament now. Finished matches are kept.",
}


def _send(admin: AdminOptions, request: Any, format: PlainFormat) -> None:
    from plyground_cli.sources import ask_as_admin
    from plyground_cli.views.tournaments import show_tournaments
    from plyground_server.summaries.records import tournament_record

    tournament = ask_as_admin(admin, request).tournament
    if format is PlainFormat.JSON:
        show_json(tournament_record(tournament))
    else:
        show_tournaments([tournament], Format.TABLE)


@app.command(cls=Command)
@spread_groups
def create(
    *,
    file: TournamentFile = None,
    tournament: TournamentOptions,
    open: Open = None,
    limits: LimitOptions,
    admin: AdminOptions,
    format: Plain = PlainFormat.TABLE,
) -> None:
    """Start a tournament. Here an agent is the name of one that the referee knows."""
    from plyground.v1.tournaments_pb2 import CreateTournamentRequest
    from plyground_cli.inputs.plan import gather, settings_of, with_openness
    from plyground_server.messages import settings_message

    values = with_openness(gather(file, tournament, limits), open)
    request = CreateTournamentRequest(
        settings=settings_message(settings := settings_of(values)),
        agents=[name.removeprefix("remote:") for name in values.get("agents", [])],
        references=[name.removeprefix("remote:") for name in values.get("references", [])],
        seed=values.get("seed"),
    )
    request.settings.openings.extend(settings.openings)
    _send(admin, request, format)


@app.command("list")
@spread_groups
def list_all(
    referee: RefereeOptions,
    db: Annotated[str | None, option(None, "FILE", "Read a database instead.")] = None,
    format: Rows = Format.TABLE,
) -> None:
    """List a referee's tournaments, or a database's, and their progress."""
    from plyground_agents import RefereeError
    from plyground_cli.sources import all_tournaments, open_database, open_referee
    from plyground_cli.views.tournaments import show_tournaments

    try:
        with open_database(db) if db else open_referee(referee.address) as source:
            show_tournaments(all_tournaments(source), format)
    except RefereeError as error:
        raise HostError(f"{error} For those that `run` played, add --db {DEFAULT_DB}.") from None


def _add_order(verb: str, help: str) -> None:
    @app.command(verb, help=help)
    @spread_groups
    def order(
        id: Annotated[int, typer.Argument(min=1, max=LARGEST_ID)],
        admin: AdminOptions,
        format: Plain = PlainFormat.TABLE,
    ) -> None:
        from plyground.v1 import tournaments_pb2

        _send(admin, getattr(tournaments_pb2, f"{verb.title()}TournamentRequest")(id=id), format)


for verb, help in _ORDERS.items():
    _add_order(verb, help)
