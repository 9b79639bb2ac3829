from typing import Annotated

import typer

from plyground_app.checking.settings import CheckSettings
from plyground_app.display import show_logs
from plyground_app.marking.settings import MarkSettings
from plyground_app.tournaments.settings import FieldSettings
from plyground_cli.options import Rows
from plyground_cli.output import Format, show_result
from plyground_cli.parsing import Given, Options

_NOT_OFFERED = {*FieldSettings.declarations(), *MarkSettings.declarations()} - {"game", "rounds"}
_NOT_OFFERED |= {"slots", "max_processes", "ray"}
_COLUMNS = ["agent", "game", "ok", "problem", "detail"]
_COLUMNS += ["slowest_move_seconds", "cpu_seconds", "peak_memory_bytes"]


def check(
    *,
    names: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="AGENT…", help="Agents, submissions, or a game's or tournament's file."
        ),
    ] = None,
    given: Annotated[Given, Options(CheckSettings, without=_NOT_OFFERED)],
    format: Rows = Format.TABLE,
) -> None:
    """Play agents briefly from both seats, and say what is wrong and where.

    A tournament's file gives the game and the limits.
    With a game and no agent, it checks the rules over random matches.
    Exits with 1 if any has a problem. No result is stored.
    """
    from plyground_app.checking.agents import check_agents
    from plyground_app.checking.findings import checks_document
    from plyground_app.checking.requests import read_request
    from plyground_app.checking.rules import check_rules
    from plyground_app.tournaments.plan import students_of
    from plyground_cli.signals import run_async

    settings = read_request(names or [], given)
    if not (settings.agents or settings.submissions):
        rules = check_rules(str(settings.game))
        show_result(format, rules.document(), rules, rules.problems, ["problem", "detail", "moves"])
        raise typer.Exit(not rules.ok)
    show_logs(everything=False)
    with students_of(settings) as students:
        checks = run_async(check_agents(settings, students))
    show_result(format, checks_document(checks), checks, columns=_COLUMNS)
    raise typer.Exit(not all(check.ok for check in checks))
