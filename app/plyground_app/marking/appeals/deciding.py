"""Stores appeals, and changes the tournament as they say. A batch starts a new sheet of marks."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy.orm import Session

from plyground_app.marking.appeals.record import note_totals
from plyground_server.identity import Version
from plyground_server.queries.marks import MarkedTournament
from plyground_server.records import State, Submission
from plyground_server.store import appeals, sheets, tournaments, voided
from plyground_server.store.appeal_models import Action, AppealRow
from plyground_server.store.models import MatchRow, VersionRow


class CorrectedCode(NamedTuple):
    version: Version
    submission: Submission  # What intake noted of the files.


def needs_play(session: Session, appeal: AppealRow) -> bool:
    """Withdrawing a correction brings back code that may have matches to play."""
    if appeal.withdrawn_id:
        return appeals.find(session, appeal.withdrawn_id).action == Action.CORRECTION
    return appeal.action not in (Action.MARK, Action.LATE_PENALTY)


def decide(session: Session, drafts: Sequence[AppealRow], code: CorrectedCode | None) -> list[int]:
    """Return the appeals' ids. A referee must then play any matches that they leave missing."""
    tournament = tournaments.find(session, drafts[0].tournament_id)
    marked = MarkedTournament(session, tournament)
    if marked.references:  # Earlier places cannot be worked out again.
        sheets.keep_earlier(session, tournament.id, marked.enrolment)
    for appeal in drafts:
        if code:
            _add_code(appeal, marked, code)
        appeals.add(session, appeal)
        if needs_play(session, appeal):
            _prepare_play(session, appeal, marked)
            tournaments.set_state(session, tournament.id, State.RUNNING, tournament.closed)
    note_totals(session, tournament.id)
    return [appeal.id for appeal in drafts]


def _add_code(appeal: AppealRow, marked: MarkedTournament, code: CorrectedCode) -> None:
    appeal.version_id = code.version.id
    appeal.entry, appeal.notes = code.submission.entry, list(code.submission.notes)
    if earlier := appeals.corrections(marked.appeals).get(appeal.subject):
        appeal.submitted_version_id = earlier.submitted_version_id
    elif submitted := marked.agents.get(appeal.subject):
        appeal.submitted_version_id = submitted.id


def _prepare_play(session: Session, appeal: AppealRow, marked: MarkedTournament) -> None:
    if appeal.action == Action.VOID:
        voided.void_matches(session, appeal, MatchRow.id == appeal.match_id)
        return
    version = marked.agents.get(appeal.subject)
    if appeal.action != Action.RE_MARK:
        if version:
            tournaments.retire(session, appeal.tournament_id, version)
        version = _version_after(session, appeal)
        if version:
            tournaments.enter(session, appeal.tournament_id, version)
    if version and appeal.action != Action.WITHDRAWAL:
        voided.void_matches(session, appeal, MatchRow.members.in_(marked.groups_of([version])))


def _version_after(session: Session, appeal: AppealRow) -> Version | None:
    """The version that counts after a correction, or after the withdrawal of one."""
    corrections = appeals.corrections(appeals.appeals_of(session, appeal.tournament_id))
    if correction := corrections.get(appeal.subject):
        id = correction.version_id
    else:
        id = appeals.find(session, appeal.withdrawn_id or 0).submitted_version_id
    return session.get_one(VersionRow, id).version() if id else None
