from typing import Annotated, Any

import typer

from plyground_app.hosting.settings import SandboxSettings
from plyground_app.reading.settings import DEFAULT_DB, AdminSettings, RefereeSettings
from plyground_app.tournaments.settings import PlanSettings
from plyground_cli.options import (
    LARGEST_ID,
    Plain,
    Rows,
    TournamentFile,
    option,
)
from plyground_cli.output import Format, PlainFormat, show_json
from plyground_cli.parsing import Command, Given, Options, with_options
from plyground_common.errors import HostError
from plyground_server.settings import Capacity

app = typer.Typer(help="Create, list and steer a server's tournaments.", no_args_is_help=True)

_FOR_A_REFEREE = {*Capacity.declarations(), *SandboxSettings.declarations()}
_ORDERS = {
    "pause": "Start no more matches. Those in play finish.",
    "resume": "Undo a pause.",
    "close": "Let nobody else into an open tournament, which ends once nothing is playable.",
    "cancel": "End a tournament now. Finished matches are kept.",
}


def _send(admin: AdminSettings, request: Any, format: PlainFormat) -> None:
    from plyground_app.reading.sources import ask_as_admin
    from plyground_cli.views.tournaments import show_tournaments
    from plyground_server.summaries.records import tournament_record

    tournament = ask_as_admin(admin, request).tournament
    if format is PlainFormat.JSON:
        show_json(tournament_record(tournament))
    else:
        show_tournaments([tournament], Format.TABLE)


@app.command(cls=Command)
@with_options
def create(
    *,
    file: TournamentFile = None,
    given: Annotated[Given, Options(PlanSettings, without=_FOR_A_REFEREE)],
    admin: AdminSettings,
    format: Plain = PlainFormat.TABLE,
) -> None:
    """Start a tournament. Here an agent is the name of one that the referee knows."""
    from plyground.v1.tournaments_pb2 import CreateTournamentRequest
    from plyground_app.tournaments.plan import tournament_settings
    from plyground_server.messages import settings_message

    asked = PlanSettings.from_file(file, **given).with_default_openness()
    settings = tournament_settings(asked, asked.game)
    request = CreateTournamentRequest(
        settings=settings_message(settings),
        agents=[name.removeprefix("remote:") for name in asked.agents],
        references=[name.removeprefix("remote:") for name in asked.references],
        seed=asked.seed,
    )
    request.settings.openings.extend(settings.openings)
    _send(admin, request, format)


@app.command("list")
@with_options
def list_all(
    referee: RefereeSettings,
    db: Annotated[str | None, option("FILE", "Read a database instead.")] = None,
    format: Rows = Format.TABLE,
) -> None:
    """List a referee's tournaments, or a database's, and their progress."""
    from plyground_agents import RefereeError
    from plyground_app.reading.sources import all_tournaments, open_database, open_referee
    from plyground_cli.views.tournaments import show_tournaments

    try:
        with open_database(db) if db else open_referee(referee.address) as source:
            show_tournaments(all_tournaments(source), format)
    except RefereeError as error:
        raise HostError(f"{error} For those that `run` played, add --db {DEFAULT_DB}.") from None


def _add_order(verb: str, help: str) -> None:
    @app.command(verb, help=help)
    @with_options
    def order(
        id: Annotated[int, typer.Argument(min=1, max=LARGEST_ID)],
        admin: AdminSettings,
        format: Plain = PlainFormat.TABLE,
    ) -> None:
        from plyground.v1 import tournaments_pb2

        _send(admin, getattr(tournaments_pb2, f"{verb.title()}TournamentRequest")(id=id), format)


for verb, help in _ORDERS.items():
    _add_order(verb, help)
