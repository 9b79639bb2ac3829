"""Takes in the code that an instructor gives for a re-mark, as the class's own was taken in."""

import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

from sqlalchemy.orm import Session

from plyground_agents.bundles.adapter_files import stored_adapter
from plyground_agents.bundles.entry_rules import EntryRules
from plyground_app.events import notify
from plyground_app.hosting.confinement import Confinement
from plyground_app.hosting.entrants import install
from plyground_app.hosting.settings import EntrySettings
from plyground_app.marking.appeals.deciding import CorrectedCode
from plyground_app.marking.appeals.settings import AppealSettings
from plyground_app.submissions.finding import entry_rules
from plyground_app.submissions.intake import remarks_on, unpack_submissions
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
    path, trust = settings.path("code") or Path(), host.referee.programs.trust
    example, usual_entry = await host.referee.store.read(_read_class, appeal.tournament_id)
    confinement = Confinement.of_program(trust.applied(appeal.subject, example))
    rules = _rules_like(example, game, settings.entry, usual_entry)
    with unpack_submissions([path], rules, runs_here=not confinement.image) as intake:
        if len(intake.students) != 1:
            raise Refusal(f"--code takes one submission, and {path} holds {len(intake.students)}.")
        student = intake.students[0].renamed(appeal.subject)
        problem = student.agent.refusal(game) if student.agent else student.submission.problem
        if problem or not student.agent:
            raise Refusal(f"{path} cannot be entered. {problem}")
        for remark in remarks_on([student]):
            notify(remark)
        return CorrectedCode(await install(host, student.agent, confinement), student.submission)


def _read_class(session: Session, tournament_id: int) -> tuple[Program, str | None]:
    """Return one submission's program, and the name of the Python file that most of them run."""
    marked = MarkedTournament(session, tournaments.find(session, tournament_id))
    entered = [each for each in marked.enrolment.submissions if each.student in marked.agents]
    if not entered:
        raise Refusal(f"Tournament {tournament_id} has entered no submission. Run the class again.")
    ((name, times),) = Counter(Path(each.entry).name for each in entered).most_common(1)
    is_usual = 2 * times > len(entered) and name.endswith(".py") and name != "__init__.py"
    program = agents.load_program(session, marked.agents[entered[0].student])
    return program, name if is_usual else None


def _rules_like(
    example: Program, game: Game[Any], entry: str | None, usual_entry: str | None
) -> EntryRules:
    """A run does not store its --entry. With no adapter, the usual entry file stands for it."""
    adapter = stored_adapter(example.snapshot)
    with tempfile.TemporaryDirectory() as folder:
        settings = EntrySettings.of(entry=entry or usual_entry)
        if adapter is not None:
            file = Path(folder, "adapter.py")
            file.write_bytes(adapter)
            settings = EntrySettings.of(entry=entry, adapter=str(file))
        return replace(entry_rules(settings, game), is_single=True)
