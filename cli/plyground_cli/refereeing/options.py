"""The options for how agents' code is run."""

from dataclasses import dataclass
from typing import Annotated

import typer

from plyground_cli.options import option

_CODE = "Agents' code"


@dataclass
class SandboxOptions:
    sandbox: Annotated[
        bool | None,
        typer.Option(
            "--sandbox/--no-sandbox",
            help="Whether it is kept from your files, processes and network.",
            show_default="submissions, and what others stored",
            rich_help_panel=_CODE,
        ),
    ] = None
    env: Annotated[
        list[str] | None, option(_CODE, "NAME[=VALUE]…", "Give it an environment variable.")
    ] = None
