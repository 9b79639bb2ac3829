import signal
from typing import Annotated

import typer

from plyground_app.hosting.settings import SandboxSettings
from plyground_cli.options import option


def play(
    *,
    agent: Annotated[
        str | None,
        typer.Argument(
            metavar="AGENT", help="Such as engine:time=1s, or mine.py.", show_default="by game"
        ),
    ] = None,
    game: Annotated[
        str | None,
        option(
            "GAME",
            "See `plyground games`.",
            "--game",
            "-g",
            show_default="the agent's, or connect4",
        ),
    ] = None,
    second: Annotated[bool, typer.Option("--second", help="Let the agent move first.")] = False,
    sandbox: SandboxSettings,
) -> None:
    """Play an agent yourself, unrated and with no clock.

    Example: plyground play engine:time=1s --game othello
    """
    from plyground_app.playing.agent_makers import starts_processes
    from plyground_app.playing.local_play import choose_game_and_opponent, local_match
    from plyground_cli.views.human_match import play_in_terminal
    from plyground_games import Mover

    rules, opponent = choose_game_and_opponent(game, agent)
    if starts_processes(opponent, sandbox):
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that they are stopped too.
    with local_match(rules, Mover.SECOND if second else Mover.FIRST, opponent, sandbox) as match:
        play_in_terminal(match)
