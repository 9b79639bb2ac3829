import enum
from pathlib import Path
from typing import Annotated

import typer

from plyground_app.analysis.settings import PositionSettings
from plyground_app.inputs.game_files import open_game
from plyground_app.saving import save
from plyground_cli.options import GameArgument, option
from plyground_cli.output import show
from plyground_games import SpecError


class TreeFormat(enum.StrEnum):
    TABLE = "table"  # Every command's name for what is meant for a terminal.
    SVG = "svg"
    DOT = "dot"
    JSON = "json"


_SUFFIXES = {".svg": "svg", ".dot": "dot", ".gv": "dot", ".json": "json", ".txt": "table"}


def tree(
    *,
    game: GameArgument,
    depth: Annotated[
        int | None, option("N", "Plies to search.", show_default="to the end", min=1, max=100)
    ] = None,
    where: PositionSettings,
    format: Annotated[
        TreeFormat | None,
        typer.Option(
            help="How to draw.", show_default="by the file, or table", case_sensitive=False
        ),
    ] = None,
    output: Annotated[Path | None, option("FILE", "Such as tree.svg.", "--output", "-o")] = None,
) -> None:
    """Draw a search: its values, α and β, and what it prunes.

    Example: plyground tree "tree:[[3,12,8],[2,4,6],[14,5,2]]" --output tree.svg
    """
    from plyground_app.analysis.questions import question_of
    from plyground_cli.views.tree import draw

    if output and not format and output.suffix.lower() not in _SUFFIXES:
        raise SpecError(
            f"End the file's name with one of {', '.join(_SUFFIXES)}, or give --format."
        )
    kind = format or _SUFFIXES[output.suffix.lower() if output else ".txt"]
    drawing = draw(question_of(open_game(game), where), depth, kind)
    if output:
        save(output, drawing)
    else:
        show(drawing)
