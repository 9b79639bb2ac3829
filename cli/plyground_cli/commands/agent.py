import os
import signal
import subprocess
from typing import Annotated

import typer

from plyground_app.display import show_logs
from plyground_app.hosting.settings import SandboxSettings
from plyground_app.playing.join_settings import JoinSettings


def agent(
    *,
    spec: Annotated[
        str, typer.Argument(metavar="AGENT", help="Such as mine.py, a folder or stdio:./bot.")
    ],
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
    except RefereeError as error:  # The referee names its request's field, and not our option.
        error.args = (str(error).replace("as join_code", "with --join-code"),)
        raise
    if program:
        os.chdir(program.folder)
        if os.name == "posix":  # Replace this process, so that signals reach the program.
            os.execvpe(program.words[0], program.words, program.environment)
        if subprocess.call(program.words, env=program.environment):
            raise typer.Exit(1)
