from typing import Annotated

import typer

from plyground_app.hosting.settings import SandboxSettings
from plyground_app.inputs.game_files import open_game
from plyground_cli.options import option


def play(
    *,
    agent: Annotated[
        str | None,
        typer.Argument(
            metavar="AGENT", help="Such as engine:time=1s, or mine.py.", show_default="by game"
        ),
    ] = None,
    game: Annotated[str, option("GAME", "See `plyground games`.", "--game", "-g")] = "connect4",
    second: Annotated[bool, typer.Option("--second", help="Let the agent move first.")] = False,
    sandbox: SandboxSettings,
) -> None:
    """Play an agent yourself, unrated and with no clock.

    Example: plyground play engine:time=1s --game othello
    """
    from plyground_agents.spec.parsing import parse_agent
    from plyground_app.starters.agent import rival_for
    from plyground_cli.views.human_match import play_in_terminal
    from plyground_games import SEATS

    rules = open_game(game)
    spec = parse_agent(agent or rival_for(rules) or "random")
    play_in_terminal(rules, SEATS[second], spec, sandbox)
