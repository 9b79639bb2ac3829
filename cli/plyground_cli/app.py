"""Puts the commands together, and turns their errors into messages and exit codes."""

import errno
import gc
import importlib
import io
import re
import sys
from itertools import pairwise
from typing import Annotated

import typer

from plyground_app.display import say, showing_events
from plyground_cli.parsing import Command, with_options
from plyground_common.errors import PlygroundError, SpecError

# The commands in each panel of the help, as MODULE.NAME in `commands`. A group is MODULE.app.
_PANELS = {
    "Play a tournament": "running.demo running.run running.compare running.resume",
    "Write an agent": (
        "authoring.init authoring.check running.tune authoring.train authoring.evolve"
    ),
    "Read results": (
        "results.leaderboard results.matches judging.replay judging.review judging.report "
        "appeals.appeal results.versions"
    ),
    "Share and check results": "sharing.export sharing.rate sharing.verify sharing.backup",
    "Study a game": "games.games games.play games.solve games.tree games.perft study.app",
    "Host or join a server": (
        "hosting.serve hosting.agent entering.submit my.app tournament.app admin.app"
    ),
}
# Imports make many objects and no garbage, and a match makes many objects and few cycles.
_OBJECTS_BETWEEN_COLLECTIONS = 200_000


def make_app(asked: str = "") -> typer.Typer:
    """If `asked` names a command, no other is loaded. Loading them all takes 0.2 s."""
    app = typer.Typer(
        help="A tournament server for game-playing programs. Start with: plyground demo",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_options)
    places = {}
    for panel, commands in _PANELS.items():
        for module, attribute in (command.split(".") for command in commands.split()):
            places[module if attribute == "app" else attribute] = (panel, module, attribute)
    for name in [asked] if asked in places else places:
        panel, module, attribute = places[name]
        command = getattr(importlib.import_module(f"plyground_cli.commands.{module}"), attribute)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name, rich_help_panel=panel)
        else:
            app.command(cls=Command, rich_help_panel=panel)(with_options(command))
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
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # A narrow encoding must not crash us.
    try:
        _refuse_stray_urls(sys.argv)
        with showing_events():
            make_app(*sys.argv[1:2])(prog_name="plyground")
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
    finally:
        gc.freeze()  # Otherwise Python would scan every object several times as it exits.


def _refuse_stray_urls(words: list[str]) -> None:
    """Typer's own error would repeat a misplaced URL, with its password."""
    for before, word in pairwise(words):
        if re.match(r"postgres\w*(\+\w+)?://", word) and before != "--db":
            raise SpecError("A database's URL goes after --db.")
