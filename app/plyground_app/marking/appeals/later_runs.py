"""Keeps a class's appeals in force when the class is run again."""

from collections.abc import Mapping, Sequence

from sqlalchemy.orm import Session

from plyground_app.events import Notice
from plyground_app.marking.appeals.drafting import new_appeal
from plyground_common.errors import Refusal
from plyground_server.identity import Version
from plyground_server.store import appeals, classes, sheets, tournaments
from plyground_server.store.appeal_models import Action, AppealRow
from plyground_server.store.models import VersionRow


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
    session: Session, tournament_id: int, agents: Sequence[Version], *, takes_new_code: bool
) -> tuple[list[Version], list[Notice]]:
    """Put corrected versions in place of those that they replaced, and say so.

    If a corrected student now has other code, `takes_new_code` withdraws the correction.
    """
    record = appeals.appeals_of(session, tournament_id)
    if not record:
        return list(agents), []
    field, notices = {version.agent: version for version in agents}, []
    for name, appeal in appeals.corrections(record).items():
        sent = field[name].id if name in field else None
        if sent in (appeal.submitted_version_id, appeal.version_id):
            field[name] = _version(session, appeal.version_id)
            notices.append(Notice(f"{name} keeps the corrected code of appeal {appeal.id}."))
        elif takes_new_code:
            _withdraw_corrections(session, record, appeal)
            lapsed = f"appeal {appeal.id} is withdrawn, so {name} is marked on what they sent."
            notices.append(Notice(lapsed, is_warning=True))
        else:
            raise Refusal(
                f"Appeal {appeal.id} gave {name} corrected code, and their submission, or the way "
                "it is run, has changed since. To mark what they have now, add --tournament "
                f"{tournament_id}. If that needs correcting too, appeal with --code again."
            )

    entered = {entry.version for entry in tournaments.entries(session, tournament_id)}
    with_new_code = {name for name, version in field.items() if version not in entered}
    notices += _notices_of_set_marks(session, tournament_id, record, with_new_code)
    return list(field.values()), notices


def appeals_left_behind(session: Session, name: str) -> list[Notice]:
    """Warn a run that starts a new tournament, if the last class of that name has appeals."""
    namesakes = (row for row in classes.class_tournaments(session) if row.settings["name"] == name)
    last = next(namesakes, None)
    if not last or not appeals.standing(appeals.appeals_of(session, last.id)):
        return []
    text = (
        f"the appeals of tournament {last.id} do not carry over to a new tournament. To list them: "
        f"plyground appeal --tournament {last.id}"
    )
    return [Notice(text, is_warning=True)]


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
    session: Session, tournament_id: int, record: Sequence[AppealRow], with_new_code: set[str]
) -> list[Notice]:
    submissions = classes.submissions_of(session, tournament_id)
    partners = {id for s in submissions if s.student in with_new_code for id in s.members}
    subjects = with_new_code | partners
    return [
        Notice(
            f"{appeal.subject} has new code, but keeps the mark that appeal {appeal.id} set. To "
            f"let the code count: plyground appeal --withdraw {appeal.id} --reason …",
            is_warning=True,
        )
        for appeal in appeals.standing(record)
        if appeal.action == Action.MARK and appeal.subject in subjects
    ]


def _version(session: Session, id: int | None) -> Version:
    return session.get_one(VersionRow, id).version()
