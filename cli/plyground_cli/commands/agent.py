from pathlib import Path
from typing import Annotated

import typer

from plyground_app.hosting.settings import SandboxSettings
from plyground_app.inputs.game_files import open_game
from plyground_app.reading.settings import RefereeSettings
from plyground_cli.options import option
from plyground_server.limits import SLOTS


def agent(
    *,
    spec: Annotated[
        str, typer.Argument(metavar="AGENT", help="Such as mine.py, a folder or stdio:./bot.")
    ],
    referee: RefereeSettings,
    join_code: Annotated[
        str, option("CODE", "From the referee's operator.", envvar="PLYGROUND_JOIN_CODE")
    ] = "",
    join_code_file: Annotated[Path | None, option("FILE", "Holds the join code.")] = None,
    token: Annotated[
        str, option("TEXT", "A new one from the admin. It is kept for next time.")
    ] = "",
    games: Annotated[
        list[str] | None,
        option("GAME", "Play only this. It may be repeated.", "--game", "-g"),
    ] = None,
    slots: Annotated[int, option("N", "Matches at once.", min=1, max=SLOTS)] = 1,
    sandbox: SandboxSettings,
) -> None:
    """Register an agent with a referee, and play until interrupted.

    Example: plyground agent mine.py --server localhost:50051
    """
    from plyground_agents.spec.kinds import LocalSpec
    from plyground_agents.spec.parsing import parse_agent
    from plyground_agents.transport.tokens import read_secret
    from plyground_app.playing.joining import Ticket, join
    from plyground_games import SpecError

    parsed = parse_agent(spec)
    if not isinstance(parsed, LocalSpec):
        raise SpecError(f"{spec} is for `run` and `serve`. Here, name code or a built-in agent.")
    code = read_secret(join_code_file) if join_code_file else join_code
    names = [open_game(game).name for game in games or ()]
    join(parsed, Ticket(referee.address, code, token), names, slots, sandbox)
