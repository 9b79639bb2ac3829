import sys
from typing import Annotated

import typer

from plyground_cli.options import LARGEST_ID, Plain, SourceOptions
from plyground_cli.output import PlainFormat, say, show, show_json


def replay(
    *,
    id: Annotated[int, typer.Argument(help="From `plyground matches`.", min=1, max=LARGEST_ID)],
    step: Annotated[bool, typer.Option("--step", help="Wait for Enter after each move.")] = False,
    source: SourceOptions,
    format: Plain = PlainFormat.TABLE,
) -> None:
    """Show one match, move by move."""
    from plyground.v1.results_pb2 import GetMatchRequest
    from plyground_cli.sources import open_source
    from plyground_cli.views.matches import match_record, replay_steps

    with open_source(source) as results:
        match = results.ask(GetMatchRequest(id=id)).match
    if format is PlainFormat.JSON:
        show_json([match_record(match)])
        return
    if step:
        say("Press Enter for each move.")
    *steps, result = replay_steps(match)
    for text in steps:
        show(text)
        if not (step and sys.stdin.readline()):
            show()
    show(result)
