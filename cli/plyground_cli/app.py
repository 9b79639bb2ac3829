"""Puts the commands together, and turns their errors into messages and exit codes."""

import errno
import io
import re
import sys
from collections.abc import Callable
from itertools import pairwise
from typing import Annotated

import typer

from plyground_app.display import say, showing_events
from plyground_cli.commands import (
    admin,
    appeals,
    authoring,
    entering,
    games,
    hosting,
    my,
    results,
    running,
    sharing,
    study,
    tournament,
)
from plyground_cli.parsing import Command, with_options
from plyground_common.errors import PlygroundError, SpecError

_PANELS: dict[str, list[Callable[..., None]]] = {
    "Play a tournament": [running.demo, running.run, running.compare, running.resume],
    "Write an agent": [
        *(authoring.init, authoring.check, running.tune),
        *(authoring.train, authoring.evolve),
    ],
    "Read results": [
        *(results.leaderboard, results.matches, results.replay),
        *(results.review, results.report, appeals.appeal, results.versions),
    ],
    "Share and check results": [sharing.export, sharing.rate, sharing.verify, sharing.backup],
    "Study a game": [games.games, games.play, games.solve, games.tree, games.perft],
    "Host or join a server": [hosting.serve, hosting.agent, entering.submit],
}

app = typer.Typer(
    help="A tournament server for game-playing programs. Start with: plyground demo",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for panel, commands in _PANELS.items():
    for command in commands:
        app.command(cls=Command, rich_help_panel=panel)(with_options(command))
app.add_typer(study.app, name="study", rich_help_panel="Study a game")
for name, group in {"my": my.app, "tournament": tournament.app, "admin": admin.app}.items():
    app.add_typer(group, name=name, rich_help_panel="Host or join a server")


def _show_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print(f"plyground {version('plyground')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    pass


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # A narrow encoding must not crash us.
    try:
        _refuse_stray_urls(sys.argv)
        with showing_events():
            app(prog_name="plyground")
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


def _refuse_stray_urls(words: list[str]) -> None:
    """Typer's own error would repeat a misplaced URL, with its password."""
    for before, word in pairwise(words):
        if re.match(r"postgres\w*(\+\w+)?://", word) and before != "--db":
            raise SpecError("A database's URL goes after --db.")
