from typing import Annotated

import typer

from plyground_app.analysis.perft import count_sequences
from plyground_app.inputs.game_files import open_game
from plyground_cli.options import GameArgument, Plain
from plyground_cli.output import PlainFormat, show_result


def perft(
    game: GameArgument,
    depth: Annotated[int, typer.Argument(help="Moves in each sequence.", min=0, max=100)],
    format: Plain = PlainFormat.TABLE,
) -> None:
    """Count move sequences from the start, to check a game's rules."""
    counted = count_sequences(open_game(game), depth)
    show_result(format, [str(counted.nodes)], counted)
