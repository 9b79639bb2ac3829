from plyground_cli.options import (
    DEFAULT_DB,
    CapacityOptions,
    Db,
    LimitOptions,
    NetworkOptions,
    Rows,
    TournamentFile,
    TournamentOptions,
)
from plyground_cli.output import Format


def run(
    *,
    file: TournamentFile = None,
    tournament: TournamentOptions,
    limits: LimitOptions,
    capacity: CapacityOptions,
    network: NetworkOptions,
    db: Db = DEFAULT_DB,
    format: Rows = Format.TABLE,
) -> None:
    """Play a round robin, and print the standings.

    Example: plyground run --game connect4 --agent mine.py alphabeta random
    """
    from plyground_cli.plan import gather, plan_of
    from plyground_cli.playing import play_tournament

    play_tournament(plan_of(gather(file, tournament, limits, capacity)), db, network, format)
