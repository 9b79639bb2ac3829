from typing import Annotated

import typer

from plyground_app.inputs.game_files import open_game
from plyground_cli.options import GameArgument, Plain
from plyground_cli.output import PlainFormat, show, show_json
from plyground_games.perft import perft as count_sequences


def perft(
    game: GameArgument,
    depth: Annotated[int, typer.Argument(help="Moves in each sequence.", min=0, max=100)],
    format: Plain = PlainFormat.TABLE,
) -> None:
    """Count move sequences from the start, to check a game's rules."""
    rules = open_game(game)
    nodes = count_sequences(rules.start(), depth)
    if format is PlainFormat.JSON:
        show_json({"game": rules.spec, "depth": depth, "nodes": nodes})
    else:
        show(str(nodes))
