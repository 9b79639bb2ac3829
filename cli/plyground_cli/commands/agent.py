from pathlib import Path
from typing import Annotated

import typer

from plyground_cli.options import DEFAULT_SERVER, Server, option


def agent(
    spec: Annotated[
        str, typer.Argument(metavar="AGENT", help="Such as mine.py or deep=alphabeta:depth=6.")
    ],
    server: Server = DEFAULT_SERVER,
    join_code: Annotated[
        str, option(None, "CODE", "From the referee's operator.", envvar="PLYGROUND_JOIN_CODE")
    ] = "",
    join_code_file: Annotated[Path | None, option(None, "FILE", "Holds the join code.")] = None,
    games: Annotated[
        list[str] | None, option(None, "GAME…", "Play only these.", "--game", "-g")
    ] = None,
    slots: Annotated[int, option(None, "N", "Matches at once.", min=1, max=1024)] = 1,
) -> None:
    """Register an agent with a referee, and play until interrupted.

    Example: plyground agent mine.py --server localhost:50051
    """
    from plyground_agents import connect
    from plyground_agents.spec import RemoteSpec, parse_agent
    from plyground_agents.tokens import read_secret
    from plyground_cli.logs import show_logs
    from plyground_games import SpecError, load_game

    parsed = parse_agent(spec)
    if isinstance(parsed, RemoteSpec):
        raise SpecError("remote:NAME is for `run` and `serve`. Here, name a file or a built-in.")
    show_logs(everything=True)
    connect(
        parsed.load(),
        name=parsed.name,
        server=server,
        version=parsed.version,
        join_code=read_secret(join_code_file) if join_code_file else join_code,
        games=[load_game(game).name for game in games or ()],
        slots=slots,
    )
