"""The commands that play a tournament in this process."""

from typing import Annotated

from plyground_app.display import say
from plyground_app.hosting.settings import HostSettings, PageSettings
from plyground_app.reading.settings import DatabaseSettings, db_option
from plyground_app.tournaments.settings import (
    SCHEDULE_SETTINGS,
    ClassSettings,
    ComparisonSettings,
    PlanSettings,
    ResumeSettings,
    RunSettings,
)
from plyground_app.tuning.settings import MatchSettings, TuningSettings
from plyground_cli.options import (
    Plain,
    Rows,
    TournamentFile,
    TrustRules,
    argument,
    flag,
    id_argument,
    id_option,
    option,
)
from plyground_cli.output import Format, PlainFormat, show_result
from plyground_cli.parsing import Given, Options
from plyground_games import SpecError

_DEMO_AGENTS = ["random", "minimax", "alphabeta", "expectimax", "suboptimal-min"]
_NOT_FOR_COMPARE = {"agents", "references", "name", "open", *SCHEDULE_SETTINGS}
_NOT_FOR_TUNE = {*_NOT_FOR_COMPARE, "seed", "elo0", "normalized"}


def demo(
    *,
    rounds: Annotated[int, option("N", "How often each pair plays from both seats.")] = 8,
    seed: Annotated[str, option("TEXT", "Another seed gives other matches.")] = "demo",
    web: Annotated[bool, flag("--web", "Show it in a browser too.")] = False,
    database: DatabaseSettings,
    format: Rows = Format.TABLE,
) -> None:
    """Watch the five built-in agents play Connect Four."""
    from plyground_app.tournaments.plan import plan_of
    from plyground_app.tournaments.playing import play
    from plyground_cli.playing import play_and_show

    settings = PlanSettings.of(
        game="connect4", agents=_DEMO_AGENTS, rounds=rounds, seed=seed, name="demo"
    )
    hosting = HostSettings.of(db=database.db, web=web)
    play_and_show(play(plan_of(settings), hosting), hosting, format)
    say(f"Next, try `plyground leaderboard --cross-table{db_option(database.db)}`.")


def run(
    *,
    file: TournamentFile = None,
    given: Annotated[Given, Options(RunSettings, without={"open"})],
    continues: Annotated[
        int | None,
        id_option(
            "Go on with this tournament, whatever code has changed.",
            "--tournament",
            rich_help_panel=ClassSettings.title,
        ),
    ] = None,
    hosting: HostSettings,
    dry_run: Annotated[
        bool, flag("--dry-run", "Only say who would play, and how long at most.")
    ] = False,
    format: Rows = Format.TABLE,
) -> None:
    """Play a tournament, and print the standings or a class's marks.

    Example: plyground run --game connect4 --agent mine.py alphabeta random
    """
    from plyground_app.tournaments.forecast import forecast, forecast_document
    from plyground_app.tournaments.plan import planned
    from plyground_app.tournaments.playing import play
    from plyground_cli.playing import play_and_show

    settings = RunSettings.from_file(file, **given)
    if continues and not settings.submissions:
        raise SpecError(f"--tournament is for a class. To finish one: plyground resume {continues}")
    with planned(settings, hosting.db) as plan:
        if dry_run:
            from plyground_app.tournaments.enrolling import describe_continuation

            expected = forecast(plan)
            totals = {key: value for key, value in vars(expected).items() if key != "students"}
            document = forecast_document(plan, expected)
            show_result(format, document, expected, expected.students or [totals])
            describe_continuation(plan, hosting.db, continues)
        else:
            play_and_show(play(plan, hosting, continues), hosting, format)


def compare(
    *,
    agent: Annotated[str, argument("A", "Such as mine.py.")],
    reference: Annotated[str, argument("B", "Such as mine@VERSION or greedy.")],
    given: Annotated[Given, Options(ComparisonSettings, without=_NOT_FOR_COMPARE)],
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


def tune(
    *,
    agent: Annotated[str, argument("AGENT", "Such as mine.py, mcts or uci:stockfish,nodes=1000.")],
    settings: TuningSettings,
    given: Annotated[Given, Options(MatchSettings, without=_NOT_FOR_TUNE)],
    format: Plain = PlainFormat.TABLE,
) -> None:
    """Find better options for an agent by playing matches, and test the gain.

    Example: plyground tune mine.py --game connect4 --vary centre=0..3 depth=2..6
    """
    from plyground_app.tuning import runs
    from plyground_cli.playing import run_to_end
    from plyground_cli.views.tuning import show_tuning

    show_tuning(run_to_end(runs.tune(agent, settings, given)), format)


def resume(
    *,
    id: Annotated[int | None, id_argument("Which tournament.", show_default="the latest")] = None,
    settings: ResumeSettings,
    hosting: HostSettings,
    trust_rules: TrustRules = False,
    format: Rows = Format.TABLE,
) -> None:
    """Finish a tournament that was interrupted, from its stored code and seed."""
    from plyground_app.tournaments import playing
    from plyground_cli.playing import play_and_show

    play_and_show(playing.resume(id, settings, hosting, trust_rules=trust_rules), hosting, format)
