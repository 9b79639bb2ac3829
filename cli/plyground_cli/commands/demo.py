from typing import Annotated

import typer

from plyground_cli.options import (
    DEFAULT_DB,
    Db,
    Rows,
    TournamentOptions,
    WebOptions,
    db_option,
    option,
)
from plyground_cli.output import Format, say

_AGENTS = ["random", "minimax", "alphabeta", "expectimax", "suboptimal-min"]


def demo(
    rounds: Annotated[int, option(None, "N", "Pairs of matches for every two agents.")] = 8,
    seed: Annotated[str, option(None, "TEXT", "Another seed gives other matches.")] = "demo",
    web: Annotated[bool, typer.Option("--web", help="Show it in a browser too.")] = False,
    db: Db = DEFAULT_DB,
    format: Rows = Format.TABLE,
) -> None:
    """Watch the five built-in agents play Connect Four."""
    from plyground_cli.inputs.plan import gather, plan_of
    from plyground_cli.refereeing.playing import Venue, play_tournament

    options = TournamentOptions("connect4", _AGENTS, rounds=rounds, seed=seed, name="demo")
    play_tournament(plan_of(gather(None, options)), Venue(db, web=WebOptions(web)), format)
    say(f"Next, try `plyground leaderboard --cross-table{db_option(db)}`.")
