"""Puts the commands together, and turns their errors into messages and exit codes."""

import atexit
import errno
import gc
import importlib
import io
import os
import re
import sys
from itertools import pairwise
from typing import Annotated

import typer

from plyground_app.display import say, showing_events
from plyground_cli.parsing import Command, Root, with_options
from plyground_common.errors import PlygroundError, SpecError

# For each panel of the help, its commands and their modules in `commands`.
_PANELS = {
    "Play a tournament": {
        "demo": "running",
        "run": "running",
        "compare": "running",
        "resume": "running",
    },
    "Write an agent": {
        "init": "authoring",
        "check": "authoring",
        "tune": "running",
        "train": "authoring",
        "evolve": "authoring",
    },
    "Read results": {
        "leaderboard": "results",
        "matches": "results",
        "replay": "judging",
        "review": "judging",
        "report": "judging",
        "appeal": "appeals",
        "versions": "results",
    },
    "Share and check results": {
        "export": "sharing",
        "rate": "sharing",
        "verify": "sharing",
        "backup": "sharing",
    },
    "Study a game": {
        "games": "games",
        "play": "games",
        "solve": "games",
        "tree": "games",
        "perft": "games",
        "study": "study",
    },
    "Host or join a server": {
        "serve": "hosting",
        "agent": "hosting",
        "submit": "entering",
        "my": "my",
        "tournament": "tournament",
        "admin": "admin",
    },
}
_MODULES = {name: module for panel in _PANELS.values() for name, module in panel.items()}
_GROUPS = {"study", "my", "tournament", "admin"}  # Each module's `app` holds the subcommands.
# These run no agent's code in this process. An agent may rely on the collector to close its files.
_MODULES_WITHOUT_AGENTS = {"running", "results"}


def make_app(asked: str = "") -> typer.Typer:
    """If `asked` names a command, no other is loaded. Loading them all takes 0.2 s."""
    app = typer.Typer(
        cls=Root,
        help="A tournament server for game-playing programs. Start with: plyground demo",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_options)
    for panel, modules in _PANELS.items():
        for name in modules:
            if asked in _MODULES and name != asked:
                continue
            module = importlib.import_module(f"plyground_cli.commands.{modules[name]}")
            if name in _GROUPS:
                app.add_typer(module.app, name=name, rich_help_panel=panel)
            else:
                app.command(cls=Command, rich_help_panel=panel)(with_options(getattr(module, name)))
    return app


def _show_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print(f"plyground {version('plyground')}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    pass


def main() -> None:
    asked = "".join(sys.argv[1:2])
    if _MODULES.get(asked) in _MODULES_WITHOUT_AGENTS:
        gc.set_threshold(200_000)  # Imports make many objects, and no garbage.
        atexit.register(gc.freeze)  # Otherwise Python would scan every object as it exits.
    _set_output_encoding()
    try:
        _refuse_stray_urls(sys.argv)
        with showing_events():
            make_app(asked)(prog_name="plyground")
    except UnicodeEncodeError as error:
        say(f"Error: {error.object!r} is not valid Unicode text.")
        sys.exit(2)
    except PlygroundError as error:
        # The referee names its request's field, and not our option.
        say(f"Error: {error}".replace("give it as join_code", "give it with --join-code"))
        sys.exit(2 if error.refused else 1)
    except OSError as error:
        say(f"Error: {error}")
        sys.exit(2 if error.errno == errno.ENAMETOOLONG else 1)


def _set_output_encoding() -> None:
    """Write UTF-8 to a pipe or a file, where Python on Windows would use the ANSI code page."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            is_chosen = stream.isatty() or os.environ.get("PYTHONIOENCODING")
            encoding = stream.encoding if is_chosen else "utf-8"
            # A narrow encoding must not crash us.
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


def _refuse_stray_urls(words: list[str]) -> None:
    """Typer's own error would repeat a misplaced URL, with its password."""
    for before, word in pairwise(words):
        if re.match(r"postgres\w*(\+\w+)?://", word) and before != "--db":
            raise SpecError("A database's URL goes after --db.")
