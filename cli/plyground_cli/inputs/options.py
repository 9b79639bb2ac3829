"""The options that `solve` and `tree` share."""

from dataclasses import dataclass
from typing import Annotated

import typer

from plyground_cli.options import option


@dataclass
class PositionOptions:
    """Where in a game to start, and how to search from there."""

    moves: Annotated[str | None, option(None, "TEXT", 'Start after these, like "4 4 3".')] = None
    position: Annotated[str | None, option(None, "TEXT", "Start from this state.")] = None
    searcher: Annotated[
        str | None,
        option(
            None,
            "SEARCH",
            "A built-in agent, with any limit, like minimax:depth=4.",
            "--with",
            show_default="alphabeta, or maxn",
        ),
    ] = None
    order: Annotated[
        str, option(None, "ORDER", "Of moves: given, evaluation, best, worst or shuffled.")
    ] = "given"
    symmetry: Annotated[
        bool, typer.Option("--symmetry", help="Merge moves that lead to symmetric positions.")
    ] = False
    seed: Annotated[str, option(None, "TEXT", "For the shuffled order.")] = "0"
