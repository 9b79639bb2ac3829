"""Makes the grade sheet and the feedback, for `report` and at the end of a class's run."""

from pathlib import Path

from sqlalchemy.orm import Session

from plyground_app.events import notify, warn
from plyground_app.marking.adjustments import warn_of_stray_appeals
from plyground_app.marking.feedback_files import write_feedback
from plyground_app.marking.grade_sheet import GradeSheet
from plyground_app.marking.grading import make_sheet
from plyground_app.marking.placing import placings
from plyground_app.marking.platforms.uploads import Uploads
from plyground_app.marking.same_code import with_same_code
from plyground_app.marking.search_points import warn_of_searches
from plyground_app.marking.settings import DEFAULT_FEEDBACK, MarkSettings, ReportSettings
from plyground_app.reading.sources import open_database
from plyground_app.saving import save_sheet
from plyground_common.wording import count
from plyground_server.queries.marks import MarkedTournament
from plyground_server.queries.standings import read_leaderboard
from plyground_server.records import RankBy
from plyground_server.results.standings import has_groups
from plyground_server.store import classes, tournaments


def report_from_database(db: str, settings: ReportSettings, *, trust_rules: bool) -> GradeSheet:
    """Report on the tournament that the settings name, or else on the class that was run last."""
    with open_database(db, trust_rules=trust_rules) as source:
        id = settings.tournament or classes.last_marked(source.session)
        return report(source.session, id, settings, settings.sheet or 0, settings.rank_by)


def report(
    session: Session,
    tournament_id: int,
    settings: MarkSettings,
    number: int = 0,
    rank_by: RankBy | None = None,
) -> GradeSheet:
    """Make the sheet with this number, or the latest for 0, and write its CSV and feedback."""
    settings.check_paths()
    marked = MarkedTournament(session, tournaments.find(session, tournament_id), number)
    results = {found.submission.student: found for found in marked.student_results()}
    places = {}
    if not marked.references:
        settings.check_without_references()
        board = read_leaderboard(session, marked.tournament.id, rank_by=rank_by)
        places = placings(board, set(marked.enrolment.agent_ids))
        if has_groups(board.standings) and not board.stages and board.rank_by is RankBy.ELO:
            warn("some agents never met, even through others, so each group has its own places.")
    sheet = make_sheet(marked, results, places, settings, rank_by)
    sheet = with_same_code(session, marked, sheet)
    uploads = None
    if isinstance(settings, ReportSettings) and settings.platform:
        uploads = Uploads(sheet, [found.submission for found in results.values()], settings)
    if output := settings.path("output"):
        save_sheet(output, sheet.rows())
    # An earlier sheet's feedback has its own folder, so that old marks cannot pass for current.
    is_latest = sheet.sheet == sheet.latest_sheet
    default = DEFAULT_FEEDBACK if is_latest else Path(f"{DEFAULT_FEEDBACK}-sheet-{sheet.sheet}")
    folder = settings.given_paths().get("feedback", default)
    feedback = write_feedback(session, sheet, results, marked, folder, settings.replay_minutes)
    unfinished = sum(mark.status == "unfinished" for mark in sheet.marks)
    if unfinished and sheet.is_by_place:
        warn(f"tournament {sheet.tournament} is not finished, so these places may change.")
    elif unfinished:
        left = "matches to play or a search to check" if sheet.search else "matches to play"
        warn(
            f"{count(unfinished, 'student has', 'students have')} {left}, and no "
            f"total yet. Finish them with `plyground resume {sheet.tournament}`."
        )
    has_teams = any(found.submission.members for found in results.values())
    if has_teams and not any(mark.team for mark in sheet.marks):
        notify("The sheet has a row for each team. For a row for each student, give --roster.")
    _warn_of_unreached_targets(sheet)
    warn_of_searches(sheet)
    warn_of_stray_appeals(sheet.marks, marked.appeals)
    if uploads:
        uploads.write(feedback)
    return sheet


def _warn_of_unreached_targets(sheet: GradeSheet) -> None:
    for name, target in sheet.targets.items():
        means = [mark.mean_utilities[name] for mark in sheet.marks]
        best = max((mean for mean in means if mean is not None), default=target)
        if best < target:
            warn(
                f"nobody reached the target of {target:g} against {name}: the best mean utility "
                f"was {best:g}. If that target is out of reach, give a lower --target."
            )
