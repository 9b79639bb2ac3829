"""Makes appeals against a class's marks, and plays any matches that they call for."""

import contextlib
from collections.abc import Collection, Sequence

from sqlalchemy.orm import Session

from plyground_app.events import notify, warn
from plyground_app.hosting.settings import HostSettings
from plyground_app.marking.appeals.corrected_code import store_corrected_code
from plyground_app.marking.appeals.deciding import CorrectedCode, decide, needs_play
from plyground_app.marking.appeals.drafting import draft, tournament_for
from plyground_app.marking.appeals.record import RecordedAppeal, read_record, results_of
from plyground_app.marking.appeals.settings import AppealSettings
from plyground_app.marking.feedback_files import rewrite_feedback
from plyground_app.marking.grading import make_sheet
from plyground_app.marking.settings import MarkSettings
from plyground_app.reading.sources import open_database
from plyground_app.submissions.ids import id_key
from plyground_app.tournaments.playing import Played, resume
from plyground_app.tournaments.settings import ResumeSettings
from plyground_common.wording import count
from plyground_games import load_game
from plyground_server.host import Host
from plyground_server.queries.marks import MarkedTournament
from plyground_server.store import tournaments
from plyground_server.store.appeal_models import Action
from plyground_server.store.database import Database


def list_appeals(db: str, names: Sequence[str], settings: AppealSettings) -> list[RecordedAppeal]:
    """Read a class's record: all of it, or what concerns the students and teams in `names`."""
    with open_database(db) as source:
        record = read_record(source.session, tournament_for(source.session, settings).id)
    keys = set(map(id_key, names))
    return [row for row in record if not keys or keys & {id_key(row.student), id_key(row.subject)}]


async def make_appeals(
    names: Sequence[str],
    settings: AppealSettings,
    playing: ResumeSettings,
    hosting: HostSettings,
    *,
    trust_rules: bool = False,
) -> tuple[list[RecordedAppeal], Played | None]:
    """Return the new rows of the record, and how play went if there was any."""
    with open_database(hosting.db, trust_rules=trust_rules) as source:
        drafts = draft(source.session, names, settings)
        has_play = needs_play(source.session, drafts[0])
    id, made = drafts[0].tournament_id, list[int]()

    def store(session: Session, code: CorrectedCode | None) -> list[int]:
        # The class may have changed before the database was locked, so the drafts are made anew.
        return decide(session, draft(session, names, settings), code)

    async def store_before_play(host: Host) -> None:
        # Whatever would keep the matches from being played must show before any is made void.
        saved = await host.referee.store.read(tournaments.load, id)
        game = load_game(saved.settings.game)
        await host.referee.programs.admit(saved.progress.field)
        code = (
            await store_corrected_code(host, drafts[0], settings, game) if settings.code else None
        )
        made.extend(await host.referee.store.write(store, code))
        notify(f"Recorded {count(len(made), 'appeal')}. Now playing the matches again.")

    played = None
    if has_play:
        played = await resume(id, playing, hosting, change=store_before_play)
    else:
        database = Database(hosting.db, exclusive=True)
        with contextlib.closing(database), database.writing() as session:
            made.extend(store(session, None))
    with open_database(hosting.db) as source:
        record = read_record(source.session, id)
    new = [row for row in record if row.appeal in made]
    if has_play:
        _warn_of_set_marks(record, {row.student for row in new})
    return new, played


def update_feedback(db: str, made: Sequence[RecordedAppeal], *, trust_rules: bool = False) -> None:
    """Keep the old marks of these appeals' students from being handed out."""
    subjects = {row.subject for row in made}
    with open_database(db, trust_rules=trust_rules) as source:
        session = source.session
        marked = MarkedTournament(session, tournaments.find(session, made[0].tournament))
        if not marked.references:  # Anyone's place may have changed, which takes a whole report.
            return
        results = results_of(marked, subjects)
        sheet = make_sheet(marked, results, {}, MarkSettings())
        students = [mark.id for mark in sheet.marks if subjects & {mark.id, mark.team}]
        rewrite_feedback(session, sheet, results, marked, students)


def _warn_of_set_marks(record: Sequence[RecordedAppeal], students: Collection[str]) -> None:
    standing = [row for row in record if row.action == Action.MARK and not row.withdrawn_by]
    for student, appeal in {row.student: row.appeal for row in standing}.items():
        if student in students:
            warn(f"{student} keeps the mark that appeal {appeal} set, until you --withdraw it.")
