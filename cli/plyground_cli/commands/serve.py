import contextlib
from typing import Annotated

import typer

from plyground_app.display import Display, show_logs
from plyground_app.events import Event, listening
from plyground_app.hosting.settings import ServerSettings
from plyground_app.tournaments.settings import PlanSettings
from plyground_cli.options import TournamentFile, TrustRules
from plyground_cli.output import Format
from plyground_cli.parsing import Given, Options
from plyground_common.errors import Refusal


def serve(
    *,
    file: TournamentFile = None,
    given: Annotated[Given, Options(PlanSettings)],
    hosting: ServerSettings,
    read_only: Annotated[
        bool, typer.Option("--read-only", help="Start no referee: only show --db in a browser.")
    ] = False,
    trust_rules: TrustRules = False,
) -> None:
    """Keep a referee running for agents to join, with pages for a browser.

    It listens on ports 50051 and 8080, finishes interrupted tournaments, and starts any you give.

    Example: plyground serve --game connect4 --agent alphabeta --open
    """
    from plyground_app.hosting.pages import serve_stored_results
    from plyground_app.tournaments import serving
    from plyground_cli.signals import Terminated, run_async
    from plyground_cli.views.standings import show_leaderboard

    settings, display = PlanSettings.from_file(file, **given), Display()
    if read_only and (file or given or hosting.asks_for_referee):
        raise Refusal("--read-only only shows pages: leave out the options of a referee.")
    if read_only:
        work = serve_stored_results(hosting, trust_rules=trust_rules)
    else:
        work = serving.serve(settings, hosting, trust_rules=trust_rules)

    def show(event: Event) -> None:
        if isinstance(event, serving.TournamentIdle):
            show_leaderboard(event.leaderboard, Format.TABLE)
        display.show(event)

    show_logs(everything=not read_only)
    with contextlib.suppress(Terminated), listening(show):
        run_async(work)
