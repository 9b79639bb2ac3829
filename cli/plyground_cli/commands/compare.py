from typing import Annotated

import typer

from plyground_app.hosting.settings import HostSettings, PageSettings
from plyground_app.tournaments.settings import ComparisonSettings
from plyground_cli.options import Plain
from plyground_cli.output import Format, PlainFormat
from plyground_cli.parsing import Given, Options

_NOT_OFFERED = {"agents", "references", "name", "open"}


def compare(
    *,
    agent: Annotated[str, typer.Argument(metavar="A", help="Such as mine.py.")],
    reference: Annotated[str, typer.Argument(metavar="B", help="Such as mine@VERSION or greedy.")],
    given: Annotated[Given, Options(ComparisonSettings, without=_NOT_OFFERED)],
    network: Annotated[Given, Options(HostSettings, without=PageSettings.declarations())],
    format: Plain = PlainFormat.TABLE,
) -> None:
    """Is A stronger than B? Play until the answer is clear.

    Example: plyground compare mine.py greedy --game connect4
    """
    from plyground_app.tournaments.plan import plan_of
    from plyground_app.tournaments.playing import play
    from plyground_cli.playing import play_and_show

    settings = ComparisonSettings.of(agents=[agent], references=[reference], **given)
    hosting = HostSettings.of(**network)
    play_and_show(play(plan_of(settings), hosting), hosting, Format(format))
