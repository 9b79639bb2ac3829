"""Plays a tournament for a command, and shows how it went."""

import contextlib
import sys
from collections.abc import Coroutine
from dataclasses import replace
from typing import Any, TypeVar

import typer

from plyground_app.display import say, show_logs
from plyground_app.hosting.pages import serve_stored_results
from plyground_app.hosting.settings import HostSettings
from plyground_app.reading.settings import db_option
from plyground_app.remarking.remarks import remark_lines
from plyground_app.tournaments.playing import Played
from plyground_cli.output import Format, show_result
from plyground_cli.signals import INTERRUPTED, run_async
from plyground_cli.views.standings import show_standings
from plyground_common.errors import HostError, StoppedWaiting

T = TypeVar("T")


def play_and_show(
    playing: Coroutine[Any, Any, Played], hosting: HostSettings, format: Format
) -> None:
    played = run_to_end(playing)
    _show(played, format)
    database = db_option(hosting.db)
    for line in remark_lines(played.remarks, lambda id: f"See: plyground replay {id}{database}"):
        say(line)
    report_incidents(played, hosting)
    if played.web_port is None:
        return
    if sys.stdin is not None and sys.stdin.isatty():  # A script could not press Ctrl-C.
        with contextlib.suppress(KeyboardInterrupt):
            run_async(serve_stored_results(replace(hosting, web_port=played.web_port)))
    else:
        say(f"To see the pages again: plyground serve --read-only{database}")


def run_to_end(playing: Coroutine[Any, Any, T]) -> T:
    """Run a coroutine that plays matches. If it is interrupted, the command exits."""
    show_logs(everything=False)
    try:
        return run_async(playing)
    except (KeyboardInterrupt, StoppedWaiting):
        raise typer.Exit(INTERRUPTED) from None


def report_incidents(played: Played, hosting: HostSettings) -> None:
    """Warn of each incident, and raise an error if play failed."""
    for sentence, match in played.incidents:
        hint = f" See: plyground replay {match}{db_option(hosting.db)}" if match else ""
        say(f"Warning: {sentence}{hint}")
    if played.failure:
        raise HostError(played.failure)


def _show(played: Played, format: Format) -> None:
    if played.comparison:
        show_result(format, [played.comparison.sentence], played.comparison)
    elif played.leaderboard and played.sheet:
        data = vars(played.leaderboard) | vars(played.sheet) | {"remarks": played.remarks}
        show_result(format, played.sheet.document(), data, played.sheet.rows())
    elif played.leaderboard:
        show_standings(played.leaderboard, format, played.payoffs, played.remarks)
