from typing import Annotated

import typer

from plyground_app.hosting.settings import HostSettings
from plyground_app.tournaments.settings import ClassSettings, RunSettings
from plyground_cli.options import LARGEST_ID, Rows, TournamentFile, option
from plyground_cli.output import Format, show_result
from plyground_cli.parsing import Given, Options
from plyground_games import SpecError


def run(
    *,
    file: TournamentFile = None,
    given: Annotated[Given, Options(RunSettings, without={"open"})],
    continues: Annotated[
        int | None,
        option(
            "ID",
            "Go on with this tournament, whatever code has changed.",
            "--tournament",
            rich_help_panel=ClassSettings.title,
            min=1,
            max=LARGEST_ID,
        ),
    ] = None,
    hosting: HostSettings,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only say who would play, and how long at most.")
    ] = False,
    format: Rows = Format.TABLE,
) -> None:
    """Play a round robin or a gauntlet, and print the standings or a class's marks.

    Example: plyground run --game connect4 --agent mine.py alphabeta random
    """
    from plyground_app.tournaments.enrolling import describe_continuation
    from plyground_app.tournaments.forecast import forecast, forecast_document
    from plyground_app.tournaments.plan import planned
    from plyground_app.tournaments.playing import play
    from plyground_cli.playing import play_and_show

    settings = RunSettings.from_file(file, **given)
    if continues and not settings.submissions:
        raise SpecError(f"--tournament is for a class. To finish one: plyground resume {continues}")
    with planned(settings) as plan:
        if dry_run:
            expected = forecast(plan)
            totals = {key: value for key, value in vars(expected).items() if key != "students"}
            show_result(format, forecast_document(plan), expected, expected.students or [totals])
            describe_continuation(plan, hosting.db, continues)
        else:
            play_and_show(play(plan, hosting, continues), hosting, format)
