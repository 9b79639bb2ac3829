from typing import Annotated

import typer

from plyground_app.hosting.settings import HostSettings
from plyground_app.tournaments.settings import ResumeSettings
from plyground_cli.options import LARGEST_ID, Rows, TrustRules
from plyground_cli.output import Format


def resume(
    *,
    id: Annotated[
        int | None,
        typer.Argument(help="Which tournament.", show_default="the latest", min=1, max=LARGEST_ID),
    ] = None,
    settings: ResumeSettings,
    hosting: HostSettings,
    trust_rules: TrustRules = False,
    format: Rows = Format.TABLE,
) -> None:
    """Finish a tournament that was interrupted, from its stored code and seed."""
    from plyground_app.tournaments import playing
    from plyground_cli.playing import play_and_show

    play_and_show(playing.resume(id, settings, hosting, trust_rules=trust_rules), hosting, format)
