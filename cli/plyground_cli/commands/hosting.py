"""The commands that host or join a server."""

import contextlib
import os
import signal
import subprocess
from functools import partial
from typing import Annotated

import typer

from plyground_app.display import show_logs
from plyground_app.hosting.settings import SandboxSettings, ServerSettings
from plyground_app.playing.join_settings import JoinSettings
from plyground_app.serving.settings import ServeSettings
from plyground_cli.options import TournamentFile, TrustRules, argument, flag
from plyground_cli.output import Format
from plyground_cli.parsing import Given, Options
from plyground_common.errors import Refusal


def serve(
    *,
    file: TournamentFile = None,
    given: Annotated[Given, Options(ServeSettings)],
    hosting: ServerSettings,
    read_only: Annotated[
        bool, flag("--read-only", "Start no referee: only show --db in a browser.")
    ] = False,
    trust_rules: TrustRules = False,
) -> None:
    """Keep a referee running for agents to join, with pages for a browser.

    It listens on ports 50051 and 8080, finishes interrupted tournaments, and starts any you give.

    Example: plyground serve --game connect4 --agent alphabeta --open
    """
    from plyground_app.hosting.pages import serve_stored_results
    from plyground_app.serving import server
    from plyground_cli.signals import Terminated, run_async
    from plyground_cli.views.standings import show_leaderboard

    settings = ServeSettings.from_file(file, **given)
    if read_only and (file or given or hosting.asks_for_referee):
        raise Refusal("--read-only only shows pages: leave out the options of a referee.")
    if read_only:
        work = serve_stored_results(hosting, trust_rules=trust_rules)
    else:
        show_standings = partial(show_leaderboard, format=Format.TABLE)
        work = server.serve(settings, hosting, show_standings, trust_rules=trust_rules)
    show_logs(everything=not read_only)
    with contextlib.suppress(Terminated):
        run_async(work)


def agent(
    *,
    spec: Annotated[str, argument("AGENT", "Such as mine.py, a folder or stdio:./bot.")],
    settings: JoinSettings,
    sandbox: SandboxSettings,
) -> None:
    """Register an agent with a referee, and play until interrupted.

    Example: plyground agent mine.py --server localhost:50051
    """
    from plyground_agents import RefereeError
    from plyground_app.playing.agent_makers import starts_processes
    from plyground_app.playing.joining import join, local_agent

    parsed = local_agent(spec)
    show_logs(everything=True)
    if starts_processes(parsed, sandbox):
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that they are ended too.
    try:
        program = join(parsed, settings, sandbox)
    except RefereeError as error:  # The referee does not know how its caller gives a name.
        error.args = (str(error).replace("another name.", "another: plyground agent NAME=mine.py"),)
        raise
    if program:
        os.chdir(program.folder)
        if os.name == "posix":  # Replace this process, so that signals reach the program.
            os.execvpe(program.words[0], program.words, program.environment)
        if subprocess.call(program.words, env=program.environment):
            raise typer.Exit(1)
