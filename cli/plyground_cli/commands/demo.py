from typing import Annotated

import typer

from plyground_app.display import say
from plyground_app.hosting.settings import HostSettings
from plyground_app.reading.settings import DatabaseSettings, db_option
from plyground_app.tournaments.settings import PlanSettings
from plyground_cli.options import Rows, option
from plyground_cli.output import Format

_AGENTS = ["random", "minimax", "alphabeta", "expectimax", "suboptimal-min"]


def demo(
    *,
    rounds: Annotated[int, option("N", PlanSettings.declarations()["rounds"].help)] = 8,
    seed: Annotated[str, option("TEXT", "Another seed gives other matches.")] = "demo",
    web: Annotated[bool, typer.Option("--web", help="Show it in a browser too.")] = False,
    database: DatabaseSettings,
    format: Rows = Format.TABLE,
) -> None:
    """Watch the five built-in agents play Connect Four."""
    from plyground_app.tournaments.plan import plan_of
    from plyground_app.tournaments.playing import play
    from plyground_cli.playing import play_and_show

    settings = PlanSettings.of(
        game="connect4", agents=_AGENTS, rounds=rounds, seed=seed, name="demo"
    )
    hosting = HostSettings.of(db=database.db, web=web)
    play_and_show(play(plan_of(settings), hosting), hosting, format)
    say(f"Next, try `plyground leaderboard --cross-table{db_option(database.db)}`.")
