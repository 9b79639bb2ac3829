"""The commands that go through stored matches: replays, reviews and marks."""

from pathlib import Path
from typing import Annotated

from plyground_app.analysis.settings import ReviewSettings
from plyground_app.display import say
from plyground_app.hosting.settings import SandboxSettings
from plyground_app.marking.settings import ReportSettings
from plyground_app.reading.settings import (
    AdminSettings,
    DatabaseSettings,
    SourceSettings,
    db_option,
    usual_db,
)
from plyground_cli.options import Plain, Rows, TournamentId, TrustRules, flag, id_argument, option
from plyground_cli.output import Format, PlainFormat, show_result
from plyground_common.errors import Refusal


def replay(
    *,
    id: Annotated[int, id_argument("From `plyground matches`.")],
    boards: Annotated[bool, flag("--boards", "Show the board after each move.")] = False,
    step: Annotated[bool, flag("--step", "Show each board, and wait for Enter after it.")] = False,
    seat: Annotated[str, option("SEAT", "Whose view the boards show, such as second.")] = "first",
    rerun: Annotated[bool, flag("--rerun", "Play it again from the stored code, unrated.")] = False,
    agents: Annotated[
        list[str] | None,
        option("AGENT", "In a rerun, new code for the agent of that name.", "--agent", "-a"),
    ] = None,
    sandbox: SandboxSettings,
    source: SourceSettings,
    trust_rules: TrustRules = False,
    admin_token_file: Annotated[
        Path | None, option("FILE", AdminSettings.declarations()["admin_token_file"].help)
    ] = None,
    format: Plain = PlainFormat.TABLE,
) -> None:
    """Show one match move by move, with its logs and any traceback.

    A server shows every agent's log to its admin. An agent's owner sees only that agent's log.
    """
    from plyground_app.reading.match_logs import read_match_and_logs
    from plyground_cli.views.replay import seat_named, show_replay

    if agents and not rerun:
        raise Refusal("--agent gives new code for a rerun. Add --rerun.")
    if sandbox != SandboxSettings() and not rerun:
        raise Refusal("--sandbox, --no-sandbox and --env are for a rerun. Add --rerun.")
    if rerun and source.server:
        raise Refusal("A rerun needs the stored code, so it takes --db and not --server.")
    db = source.db or usual_db()
    stored, logs = read_match_and_logs(source, id, admin_token_file, trust_rules=trust_rules)
    viewer = seat_named(seat, stored)
    if not rerun:
        show_replay(stored, logs, format, viewer, with_boards=boards, waits=step)
        if stored.detail and not source.server:
            say(f"\nTo play it again: plyground replay {id} --rerun{db_option(db)}")
        return

    from plyground_app.playing import rerunning
    from plyground_cli.signals import run_async

    again, logs = run_async(rerunning.rerun(db, id, agents or [], sandbox))
    show_replay(again, logs, format, viewer, with_boards=boards, waits=step)
    say(f"\n{rerunning.describe_difference(stored, again)}")


def review(
    *,
    id: Annotated[int | None, id_argument("A match. With none, a whole tournament.")] = None,
    tournament: TournamentId = None,
    settings: ReviewSettings,
    trust_rules: TrustRules = False,
    format: Rows = Format.TABLE,
) -> None:
    """Grade each move of a match, and find the one that lost it.

    Example: plyground review 12
    """
    from plyground_app.analysis.reviews import matches_to_review, review_match, review_tournament
    from plyground_cli.views.reviews import show_accuracies, show_review

    matches = matches_to_review(settings, id, tournament, trust_rules=trust_rules)
    if id:
        show_review(matches[0], review_match(matches[0], settings), settings.solve_time, format)
    else:
        show_accuracies(matches[0].game, review_tournament(matches, settings.searcher), format)


def report(
    *,
    settings: ReportSettings,
    database: DatabaseSettings,
    trust_rules: TrustRules = False,
    format: Rows = Format.TABLE,
) -> None:
    """Give each student's mark or place, and write their feedback.

    Example: plyground report --for canvas --roster gradebook.csv
    """
    from plyground_app.marking.reporting import report_from_database

    sheet = report_from_database(database.db, settings, trust_rules=trust_rules)
    show_result(format, sheet.document(), sheet, sheet.rows())
