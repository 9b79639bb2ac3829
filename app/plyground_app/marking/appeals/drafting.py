"""Turns what an instructor asked for into appeals, or refuses it. Nothing is stored here."""

import getpass
from collections.abc import Sequence
from typing import Any

from sqlalchemy.orm import Session

from plyground_app.marking.adjustments import Subjects
from plyground_app.marking.appeals.record import sheet_of
from plyground_app.marking.appeals.settings import AppealSettings, read_amount
from plyground_app.marking.grade_sheet import Mark
from plyground_common.errors import NotFound, Refusal
from plyground_common.wording import brief, printable
from plyground_server.queries.marks import MarkedTournament
from plyground_server.queries.matches import find_match
from plyground_server.records import ScheduleKind, State
from plyground_server.store import appeals, classes, tournaments
from plyground_server.store.appeal_models import Action, AppealRow
from plyground_server.store.models import MatchRow, TournamentRow


def tournament_for(session: Session, settings: AppealSettings) -> TournamentRow:
    """The tournament that the settings name, directly or by a match or an appeal."""
    ids = {find_match(session, int(id)).tournament_id for id in settings.void}
    if settings.withdraw:
        ids.add(appeals.find(session, settings.withdraw).tournament_id)
    if settings.tournament:
        ids.add(settings.tournament)
    if len(ids) > 1:
        raise Refusal(f"An appeal is for one tournament, and this names {min(ids)} and {max(ids)}.")
    return tournaments.find(session, ids.pop() if ids else classes.last_marked(session))


def draft(session: Session, names: Sequence[str], settings: AppealSettings) -> list[AppealRow]:
    """Make an appeal for each student or team in `names`, or for each match, or a withdrawal."""
    marked = MarkedTournament(session, tournament_for(session, settings))
    _check_tournament(marked, settings)
    (option,) = settings.actions
    if settings.withdraw and names:
        raise Refusal(f"--withdraw takes a number, and no student. Leave out {brief(names[0])}.")
    if settings.void and len(names) > 1:
        raise Refusal("With --void, name no more than one student or team.")
    if settings.void and not names and not marked.references:
        raise Refusal(
            "Several students play in each match, so name the one who is to see the reason, as "
            f"in: plyground appeal 1001 --void {settings.void[0]} …"
        )
    if option not in ("--void", "--withdraw") and not names:
        raise Refusal(f"Name a student or a team, as in: plyground appeal 1001 {option} …")

    drafter = _Drafter(session, marked, settings.reason)
    if settings.void:
        return [drafter.void(id, *names) for id in dict.fromkeys(map(int, settings.void))]
    if settings.withdraw:
        return [drafter.withdrawal(settings.withdraw)]
    if settings.mark is not None:
        drafts = [drafter.mark(name, settings.mark) for name in names]
    elif settings.late_penalty is not None:
        drafts = [drafter.late_penalty(name, settings.late_penalty) for name in names]
    else:
        drafts = [drafter.re_mark(name, has_code=bool(settings.code)) for name in names]
    by_subject = {appeal.subject: appeal for appeal in drafts}
    if settings.code and len(by_subject) > 1:
        raise Refusal("Corrected code is for one student or team. Name only one.")
    return list(by_subject.values())


def new_appeal(tournament_id: int, sheet: int, reason: str, **decision: Any) -> AppealRow:
    reason = printable(" ".join(reason.split()))
    return AppealRow(
        tournament_id=tournament_id, sheet=sheet, made_by=_user(), reason=reason, **decision
    )


def _user() -> str:
    try:
        return printable(getpass.getuser())
    except (KeyError, OSError):  # A container's user may have a number, and no name.
        return ""


def _check_tournament(marked: MarkedTournament, settings: AppealSettings) -> None:
    id = marked.tournament.id
    if marked.tournament.state == State.CANCELLED:
        raise Refusal(f"Tournament {id} was cancelled.")
    if not marked.enrolment.submissions:
        raise Refusal(
            f"Tournament {id} is not a class: it was run without --submissions. If the marks are "
            "in another database, name it with --db."
        )
    if marked.references:
        return
    if marked.tournament.settings["schedule"] != ScheduleKind.ROUND_ROBIN:
        limit = "Its results decided who met whom, so it takes no appeal."
    elif settings.code or not (settings.void or settings.re_mark):
        limit = "It has no marks to change, so it takes only --void and --re-mark."
    else:
        return
    raise Refusal(
        f"Tournament {id} ranks its students by place. {limit} To enter corrected code, repeat "
        "the run with it at the end of --submissions."
    )


class _Drafter:
    def __init__(self, session: Session, marked: MarkedTournament, reason: str) -> None:
        self._session, self._marked, self._reason = session, marked, reason
        self._sheet = sheet_of(marked, [])
        self._subjects = Subjects(self._sheet.marks)

    def mark(self, name: str, text: str) -> AppealRow:
        out_of = self._sheet.full_marks
        amount, is_percent = read_amount(text, "--mark", out_of)
        points = amount * out_of / 100 if is_percent else amount
        return self._new(Action.MARK, self._find(name)[0], points=points, out_of=out_of)

    def late_penalty(self, name: str, text: str) -> AppealRow:
        subject, out_of = self._find(name)[0], self._sheet.full_marks
        amount, is_percent = read_amount(text, "--late-penalty", out_of)
        if is_percent:
            return self._new(Action.LATE_PENALTY, subject, percent=amount)
        return self._new(Action.LATE_PENALTY, subject, points=amount, out_of=out_of)

    def re_mark(self, name: str, *, has_code: bool) -> AppealRow:
        """Partners share their code and matches, so naming one of them re-marks the team."""
        subject = self._find(name)[1].submission_id
        if subject in self._marked.references:
            raise Refusal(f"{subject} is also the name of a reference, so it cannot be re-marked.")
        if not has_code and subject not in self._marked.agents:
            raise Refusal(f"No code was entered for {subject}. Give some with --code PATH.")
        return self._new(Action.CORRECTION if has_code else Action.RE_MARK, subject)

    def void(self, match_id: int, name: str | None = None) -> AppealRow:
        """A void cannot be undone, so a `name` guards against a slip in the match's number."""
        match = self._session.get(MatchRow, match_id)
        if match is None:
            raise Refusal(f"Match {match_id} is void already.")
        players = {id: v for id, v in self._marked.agents.items() if v.id in match.members}
        if match.members not in self._marked.groups_of(players.values()):
            raise Refusal(f"Match {match_id} cannot be played again: its code was replaced.")
        subject = self._find(name)[1].submission_id if name else next(iter(players))
        if subject not in players:
            raise Refusal(f"{subject} did not play in match {match_id}.")
        return self._new(Action.VOID, subject, match_id=match_id)

    def withdrawal(self, appeal_id: int) -> AppealRow:
        appeal = appeals.find(self._session, appeal_id)
        if appeal.action == Action.WITHDRAWAL:
            raise Refusal(f"Appeal {appeal_id} is a withdrawal. Make the first appeal again.")
        if appeal not in appeals.standing(self._marked.appeals):
            raise Refusal(f"Appeal {appeal_id} has been withdrawn already.")
        if appeal.action in (Action.VOID, Action.RE_MARK):
            raise Refusal(
                f"Appeal {appeal_id} had matches played again, which cannot be undone. To give "
                "the earlier total back, set it with --mark."
            )
        subject = self._subjects.find(appeal.subject) or appeal.subject
        return self._new(Action.WITHDRAWAL, subject, withdrawn_id=appeal_id)

    def _find(self, name: str) -> tuple[str, Mark]:
        """Return the id or the team's name as the sheet spells it, and one of its marks."""
        if subject := self._subjects.find(name):
            return subject, self._subjects.marks[subject]
        raise NotFound(
            f"Tournament {self._sheet.tournament} has no student or team {brief(name)!r}. Give an "
            "id or a team as `plyground report` shows it. If a student has no row, first repeat "
            "the run with --roster."
        )

    def _new(self, action: Action, subject: str, **details: Any) -> AppealRow:
        id = self._sheet.tournament
        sheet = self._sheet.sheet if self._sheet.is_by_place else self._sheet.sheet + 1
        return new_appeal(id, sheet, self._reason, action=action, subject=subject, **details)
