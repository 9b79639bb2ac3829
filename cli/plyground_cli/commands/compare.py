from dataclasses import asdict, dataclass
from typing import Annotated

import typer

from plyground_cli.options import (
    DEFAULT_DB,
    CapacityOptions,
    Db,
    GameOption,
    LimitOptions,
    NetworkOptions,
    OpeningPlies,
    Openings,
    Plain,
    SeedOption,
    TournamentOptions,
    option,
)
from plyground_cli.output import Format, PlainFormat
from plyground_cli.refereeing.options import SandboxOptions

_TEST = "The test"


@dataclass
class TestOptions:
    elo0: Annotated[float, option(_TEST, "ELO", "A difference that is not stronger.")] = 0
    elo1: Annotated[float, option(_TEST, "ELO", "A difference that must not be missed.")] = 50
    alpha: Annotated[float, option(_TEST, "P", "How often elo0 may be called stronger.")] = 0.05
    beta: Annotated[float, option(_TEST, "P", "How often elo1 may be missed.")] = 0.05
    normalized: Annotated[
        bool, typer.Option("--normalized", help="Both are normalized Elo.", rich_help_panel=_TEST)
    ] = False


def compare(
    *,
    agent: Annotated[str, typer.Argument(metavar="A", help="Such as mine.py.")],
    reference: Annotated[str, typer.Argument(metavar="B", help="Such as mine@VERSION or greedy.")],
    game: GameOption = None,
    rounds: Annotated[int, option(_TEST, "N", "The most pairs of matches to play.")] = 1000,
    test: TestOptions,
    seed: SeedOption = None,
    opening_plies: OpeningPlies = None,
    openings: Openings = None,
    limits: LimitOptions,
    sandbox: SandboxOptions,
    capacity: CapacityOptions,
    network: NetworkOptions,
    db: Db = DEFAULT_DB,
    format: Plain = PlainFormat.TABLE,
) -> None:
    """Is A stronger than B? Play until the answer is clear.

    Example: plyground compare mine.py greedy --game connect4
    """
    from plyground_cli.inputs.plan import gather, plan_of
    from plyground_cli.refereeing.playing import Venue, play_tournament
    from plyground_server.settings import Hypotheses

    duel = TournamentOptions(game, [agent], [reference], rounds, seed, opening_plies, openings)
    values = gather(None, duel, limits, sandbox, capacity)
    values["test"] = Hypotheses.of(**asdict(test))
    play_tournament(plan_of(values), Venue(db, network), Format(format))
