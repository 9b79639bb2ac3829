from typing import Annotated

import typer

from plyground_cli.options import (
    DEFAULT_DB,
    CapacityOptions,
    Db,
    LimitOptions,
    NetworkOptions,
    Rows,
    TournamentFile,
    TournamentOptions,
    WebOptions,
)
from plyground_cli.output import Format


def run(
    *,
    file: TournamentFile = None,
    tournament: TournamentOptions,
    limits: LimitOptions,
    capacity: CapacityOptions,
    network: NetworkOptions,
    web: WebOptions,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only say how many matches, and how long at most.")
    ] = False,
    db: Db = DEFAULT_DB,
    format: Rows = Format.TABLE,
) -> None:
    """Play a round robin or a gauntlet, and print the standings.

    Example: plyground run --game connect4 --agent mine.py alphabeta random
    """
    from plyground_cli.plan import gather, plan_of

    plan = plan_of(gather(file, tournament, limits, capacity))
    if dry_run:
        from plyground_cli.views.forecast import show_forecast

        show_forecast(plan, format)
    else:
        from plyground_cli.playing import Venue, play_tournament

        play_tournament(plan, Venue(db, network, web), format)
