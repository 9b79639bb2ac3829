"""Keeps a class's appeals in force when the class is run again."""

from collections.abc import Mapping, Sequence

from sqlalchemy.orm import Session

from plyground_agents.bundles.adapter_files import adapter_in
from plyground_app.events import Notice
from plyground_app.marking.appeals.drafting import new_appeal
from plyground_app.submissions.ids import id_key
from plyground_common.errors import Refusal
from plyground_common.wording import brief, listed
from plyground_server.identity import Version
from plyground_server.records import Submission
from plyground_server.store import appeals, classes, sheets, tournaments
from plyground_server.store.appeal_models import Action, AppealRow
from plyground_server.store.models import TournamentRow, VersionRow

_ADJUSTMENTS = (Action.MARK, Action.LATE_PENALTY)


def corrected_hashes(
    session: Session, tournament_id: int, hashes: Mapping[str, str]
) -> dict[str, str]:
    """Put the hash of each agent's corrected code in place of that of the code it replaced."""
    corrected = dict(hashes)
    for name, appeal in appeals.corrections(appeals.appeals_of(session, tournament_id)).items():
        submitted = appeal.submitted_version_id
        if submitted and hashes.get(name) == _version(session, submitted).code_hash:
            corrected[name] = _version(session, appeal.version_id).code_hash
    return corrected


def corrected_field(
    session: Session,
    tournament: TournamentRow,
    agents: Sequence[Version],
    submissions: Sequence[Submission],
    *,
    takes_new_code: bool,
) -> tuple[list[Version], list[Notice]]:
    """Put corrected versions in place of those that they replaced, and say so.

    If a corrected student now has other code, another team or another adapter, or has left,
    `takes_new_code` withdraws the correction.
    """
    record = appeals.appeals_of(session, tournament.id)
    if not record:
        return list(agents), []
    field, notices = {version.agent: version for version in agents}, []
    submitters = {*field, *(submission.student for submission in submissions)}
    without_submission = set(map(id_key, tournament.roster))
    without_submission -= {id_key(id) for each in submissions for id in each.student_ids}
    adapters = {"", *(adapter_in(version.label) for version in agents)}
    for name, appeal in appeals.corrections(record).items():
        corrected = _version(session, appeal.version_id)
        sent = field[name].id if name in field else None
        has_own_row = name in submitters or id_key(name) in without_submission
        is_same_code = sent in (appeal.submitted_version_id, appeal.version_id)
        if has_own_row and is_same_code and adapter_in(corrected.label) in adapters:
            field[name] = corrected
            notices.append(Notice(f"{name} keeps the corrected code of appeal {appeal.id}."))
        elif takes_new_code:
            _withdraw_corrections(session, record, appeal)
            lapsed = f"appeal {appeal.id} is withdrawn, so its corrected code no longer counts."
            notices.append(Notice(lapsed, is_warning=True))
        else:
            raise Refusal(
                f"Appeal {appeal.id} gave {name} corrected code. Since then their submission, "
                "their team or the way it is run has changed, or they have left the class. To "
                f"withdraw that appeal, add --tournament {tournament.id}. If what they have now "
                "needs correcting too, appeal with --code again."
            )

    entered = {entry.version for entry in tournaments.entries(session, tournament.id)}
    with_new_code = {name for name, version in field.items() if version not in entered}
    notices += _notices_of_set_marks(submissions, record, with_new_code)
    return list(field.values()), notices


def has_lasting_appeals(session: Session, tournament_id: int) -> bool:
    """Whether the class has an appeal that playing afresh would not make up for."""
    standing = appeals.standing(appeals.appeals_of(session, tournament_id))
    return any(appeal.action in (*_ADJUSTMENTS, Action.CORRECTION) for appeal in standing)


def check_teams_appeals(
    session: Session,
    tournament_id: int,
    submissions: Sequence[Submission],
    roster: Mapping[str, str],
    *,
    is_confirmed: bool,
) -> list[Notice]:
    """Refuse or warn if a team's mark or penalty would no longer reach one of its students."""
    roster = roster or tournaments.find(session, tournament_id).roster
    teams = dict.fromkeys(map(id_key, roster), "")  # Those who have left the class are not in it.
    teams |= {id_key(id): id_key(each.student) for each in submissions for id in each.student_ids}
    earlier = {s.student: s.members for s in classes.submissions_of(session, tournament_id)}
    notices = []
    for appeal in appeals.standing(appeals.appeals_of(session, tournament_id)):
        team = id_key(appeal.subject)
        moved = [
            id for id in earlier.get(appeal.subject, ()) if teams.get(id_key(id), team) != team
        ]
        if not moved or appeal.action not in _ADJUSTMENTS:
            continue
        loss = (
            f"appeal {appeal.id} is for {appeal.subject}, whose submission this run does not give "
            f"to {brief(listed(moved), 100)}"
        )
        if not is_confirmed:
            raise Refusal(
                f"A mark would change: {loss}. Restore the team. Or add --tournament "
                f"{tournament_id}, and then make the appeal again for them."
            )
        notices.append(Notice(f"{loss}. To keep it for them, make it again.", is_warning=True))
    return notices


def _withdraw_corrections(session: Session, record: Sequence[AppealRow], last: AppealRow) -> None:
    sheet = sheets.count_sheets(session, last.tournament_id) + 1
    for appeal in appeals.standing(record):
        if (appeal.action, appeal.subject) == (Action.CORRECTION, last.subject):
            withdrawal = new_appeal(
                appeal.tournament_id,
                sheet,
                "A later run brought another submission, or ran it in another way.",
                action=Action.WITHDRAWAL,
                subject=appeal.subject,
                withdrawn_id=appeal.id,
            )
            appeals.add(session, withdrawal)


def _notices_of_set_marks(
    submissions: Sequence[Submission], record: Sequence[AppealRow], with_new_code: set[str]
) -> list[Notice]:
    partners = {id for s in submissions if s.student in with_new_code for id in s.members}
    subjects = set(map(id_key, with_new_code | partners))
    return [
        Notice(
            f"{appeal.subject} has new code, but keeps the mark that appeal {appeal.id} set. To "
            f"let the code count: plyground appeal --withdraw {appeal.id} --reason …",
            is_warning=True,
        )
        for appeal in appeals.standing(record)
        if appeal.action == Action.MARK and id_key(appeal.subject) in subjects
    ]


def _version(session: Session, id: int | None) -> Version:
    return session.get_one(VersionRow, id).version()
