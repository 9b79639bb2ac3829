import enum
from pathlib import Path
from typing import Annotated

import typer

from plyground_app.analysis.settings import TreeSettings
from plyground_app.inputs.game_files import open_game
from plyground_app.saving import save
from plyground_cli.options import GameArgument, option
from plyground_cli.output import show


class TreeFormat(enum.StrEnum):
    TABLE = "table"  # Text, under the name that every command uses for it.
    SVG = "svg"
    DOT = "dot"
    JSON = "json"


def tree(
    *,
    game: GameArgument,
    settings: TreeSettings,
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
    from plyground_app.analysis.trees import draw_tree, format_of

    chosen = format or (format_of(output) if output else TreeFormat.TABLE)
    drawing = draw_tree(open_game(game), settings, chosen)
    if output:
        save(output, drawing)
    else:
        show(drawing)
