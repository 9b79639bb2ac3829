from typing import Annotated, Any

import typer

from plyground_app.administration.access import open_as_admin, open_for_results
from plyground_app.administration.settings import FinalSettings
from plyground_app.hosting.settings import SandboxSettings
from plyground_app.reading.settings import DEFAULT_DB, AdminSettings
from plyground_app.tournaments.settings import PlanSettings
from plyground_cli.options import Plain, Rows, TournamentFile, flag, id_argument, option
from plyground_cli.output import Format, PlainFormat, show_result
from plyground_cli.parsing import Command, Given, Options, with_options
from plyground_common.errors import HostError, Refusal
from plyground_server.settings import Capacity

app = typer.Typer(help="Create, list and steer a server's tournaments.", no_args_is_help=True)

_SET_BY_THE_REFEREE = {*Capacity.declarations(), *SandboxSettings.declarations()}
_SET_BY_THE_LADDER = {*_SET_BY_THE_REFEREE, "game", "open", "references", "seeding"}
_COLUMNS = ["id", "name", "game", "state", "open", "rounds"]
_COLUMNS += ["matches_played", "matches_scheduled", "void_attempts", "schedule"]
_ACTIONS = {
    "pause": "Start no more matches. Those in play finish.",
    "resume": "Undo a pause.",
    "close": "Let nobody else into an open tournament, which ends once nothing is playable.",
    "cancel": "End a tournament now. Finished matches are kept.",
}


@app.command(cls=Command)
@with_options
def create(
    *,
    file: TournamentFile = None,
    given: Annotated[Given, Options(PlanSettings, without=_SET_BY_THE_REFEREE)],
    admin: AdminSettings,
    format: Plain = PlainFormat.TABLE,
) -> None:
    """Start a tournament. Each --agent must be the name of an agent that the referee knows."""
    from plyground_app.administration.tournaments import create_tournament

    settings = PlanSettings.from_file(file, **given)
    if settings.part(SandboxSettings).given:
        raise Refusal(f"{file} cannot set sandbox or env here. Give them to `plyground serve`.")
    created = create_tournament(admin, settings)
    _show(format, [created], created)


@app.command(cls=Command)
@with_options
def freeze(
    *,
    id: Annotated[int | None, id_argument("The ladder.", show_default="the uploads' own")] = None,
    given: Annotated[Given, Options(FinalSettings, without=_SET_BY_THE_LADDER)],
    early: Annotated[bool, flag("--early", "Even if a team's deadline is still to come.")] = False,
    admin: AdminSettings,
    format: Plain = PlainFormat.TABLE,
) -> None:
    """Close a ladder, let it finish, and start its teams' final, with its game and limits."""
    from plyground_app.administration import finals

    settings = FinalSettings.of(**given)
    with open_as_admin(admin) as referee:
        final = finals.freeze(referee, id, settings, is_early=early)
    _show(format, [final], final)


@app.command("list")
@with_options
def list_all(
    admin: AdminSettings,
    db: Annotated[str | None, option("FILE", "Read a database instead.")] = None,
    format: Rows = Format.TABLE,
) -> None:
    """List a referee's tournaments, or a database's, and their progress."""
    from plyground_agents import RefereeError
    from plyground_app.reading.sources import open_database

    try:
        with open_database(db) if db else open_for_results(admin) as source:
            found = source.tournaments()
    except RefereeError as error:
        if error.refused:
            raise
        raise HostError(f"{error} For those that `run` played, add --db {DEFAULT_DB}.") from None
    _show(format, found, found)


def _show(format: Format | PlainFormat, tournaments: list[Any], data: object) -> None:
    from plyground_server.results.tournaments import tournaments_document

    show_result(format, tournaments_document(tournaments), data, columns=_COLUMNS)


def _add_steering_command(action: str, help: str) -> None:
    @app.command(action, help=help)
    @with_options
    def steer(
        id: Annotated[int, id_argument()], admin: AdminSettings, format: Plain = PlainFormat.TABLE
    ) -> None:
        from plyground_app.administration import tournaments

        with open_as_admin(admin) as referee:
            steered = tournaments.steer(referee, action, id)
        _show(format, [steered], steered)


for action, help in _ACTIONS.items():
    _add_steering_command(action, help)
