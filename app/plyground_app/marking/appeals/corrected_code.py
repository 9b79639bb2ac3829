"""Takes in the code that an instructor gives for a re-mark, as the class's own was taken in."""

from pathlib import Path
from typing import Any

from sqlalchemy.orm import Session

from plyground_app.events import notify
from plyground_app.hosting.confinement import Confinement
from plyground_app.hosting.entrants import install
from plyground_app.hosting.settings import EntrySettings
from plyground_app.marking.appeals.deciding import CorrectedCode
from plyground_app.marking.appeals.settings import AppealSettings
from plyground_app.submissions.finding import entry_rules
from plyground_app.submissions.intake import Student, remarks_on, unpack_submissions
from plyground_common.errors import Refusal
from plyground_games import Game
from plyground_server.host import Host
from plyground_server.identity import Program
from plyground_server.queries.marks import MarkedTournament
from plyground_server.store import agents, tournaments
from plyground_server.store.appeal_models import AppealRow


async def store_corrected_code(
    host: Host, appeal: AppealRow, settings: AppealSettings, game: Game[Any]
) -> CorrectedCode:
    """The code gets the adapter, the sandbox and the variables that the class's code has."""
    path = settings.path("code") or Path()
    example, entry = await host.referee.store.read(_example_for, appeal)
    confinement = Confinement.of_program(
        host.referee.programs.trust.applied(appeal.subject, example)
    )
    rules = entry_rules(EntrySettings.of(entry=settings.entry or entry), game)
    with unpack_submissions([path], rules, runs_here=not confinement.image) as intake:
        student = _only_one(intake.students, path).renamed(appeal.subject)
        problem = student.agent.refusal(game) if student.agent else student.submission.problem
        if problem or not student.agent:
            raise Refusal(f"{path} cannot be entered. {problem}")
        for remark in remarks_on([student]):
            notify(remark)
        return CorrectedCode(await install(host, student.agent, confinement), student.submission)


def _example_for(session: Session, appeal: AppealRow) -> tuple[Program, str]:
    """A stored program of the class and its entry file: the student's own, if they have one."""
    marked = MarkedTournament(session, tournaments.find(session, appeal.tournament_id))
    entered = [s for s in marked.enrolment.submissions if s.student in marked.agents]
    example = next((s for s in entered if s.student == appeal.subject), entered[0])
    return agents.load_program(session, marked.agents[example.student]), Path(example.entry).name


def _only_one(students: list[Student], path: Path) -> Student:
    if len(students) != 1:
        raise Refusal(f"--code takes one agent, and {path} holds {len(students)} submissions.")
    return students[0]
