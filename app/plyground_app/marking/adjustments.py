"""Applies a class's appeals to the marks that its matches gave."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from operator import attrgetter

from plyground_app.events import warn
from plyground_app.marking.grade_sheet import Mark
from plyground_app.submissions.ids import id_key
from plyground_common.wording import number, tidy
from plyground_server.store.appeal_models import Action, AppealRow
from plyground_server.store.appeals import standing

# An appeal of each kind takes the place of a student's earlier appeals of these kinds.
_SUPERSEDES: dict[str, set[str]] = {
    Action.MARK: {Action.MARK, Action.LATE_PENALTY},
    Action.LATE_PENALTY: {Action.LATE_PENALTY},
    Action.CORRECTION: {Action.CORRECTION},
}


class Subjects:
    """The students and the teams of a sheet. Its files may respell them, such as 7 for 007."""

    def __init__(self, marks: Sequence[Mark]) -> None:
        self.marks = {m.team: m for m in marks if m.team} | {m.id: m for m in marks}  # One of each.
        times = Counter(map(id_key, self.marks))
        self._spellings = {id_key(name): name for name in self.marks if times[id_key(name)] == 1}

    def find(self, name: str) -> str | None:
        """Return an id or a team's name as the sheet spells it."""
        return name if name in self.marks else self._spellings.get(id_key(name))


def with_appeals(marks: list[Mark], appeals: Sequence[AppealRow], full_marks: float) -> list[Mark]:
    """An appeal applies to the student that it names, or to each student of the team."""
    subjects, by_subject = Subjects(marks), defaultdict(list)
    for appeal in standing(appeals):
        by_subject[subjects.find(appeal.subject)].append(appeal)
    return [
        _adjusted(mark, _in_force(by_subject[mark.id] + by_subject[mark.team]), full_marks)
        for mark in marks
    ]


def warn_of_stray_appeals(marks: list[Mark], appeals: Sequence[AppealRow]) -> None:
    subjects = Subjects(marks)
    for appeal in standing(appeals):
        if subjects.find(appeal.subject) is None:
            warn(f"appeal {appeal.id} has no effect, since {appeal.subject} is not in this sheet.")


def describe(appeal: AppealRow, full_marks: float) -> str:
    """Say what an appeal decided, in words that its student may read."""
    points = f"{number(_points_of(appeal, full_marks))} of {number(full_marks)}"
    penalty = f"{points} points" if appeal.percent is None else f"{number(appeal.percent)}%"
    wordings: dict[str, str] = {
        Action.RE_MARK: "all matches played again",
        Action.CORRECTION: "marked from corrected code",
        Action.VOID: f"match {appeal.match_id} made void, and played again",
        Action.MARK: f"mark set to {points}",
        Action.LATE_PENALTY: f"late penalty of {penalty}",
        Action.WITHDRAWAL: f"appeal {appeal.withdrawn_id} withdrawn",
    }
    return wordings[appeal.action]


def _in_force(appeals: list[AppealRow]) -> list[AppealRow]:
    kept: list[AppealRow] = []
    for appeal in sorted(appeals, key=attrgetter("id")):
        superseded = _SUPERSEDES.get(appeal.action, set())
        kept = [earlier for earlier in kept if earlier.action not in superseded]
        kept.append(appeal)
    return kept


def _adjusted(mark: Mark, appeals: list[AppealRow], full_marks: float) -> Mark:
    if mark.status == "no submission" and all(each.action != Action.MARK for each in appeals):
        return mark  # A late penalty waits for a submission, so that no 0 is uploaded meanwhile.
    total = mark.earned
    for appeal in appeals:
        if appeal.action == Action.MARK:
            total = _points_of(appeal, full_marks)
        elif appeal.action == Action.LATE_PENALTY and total is not None:
            total -= _points_of(appeal, full_marks) + total * (appeal.percent or 0) / 100
    if total is not None:
        total = tidy(round(max(total, 0), 2))
    adjustment = None
    if total is not None and mark.earned is not None and total != mark.earned:
        adjustment = tidy(total - mark.earned)
    sentences = [_sentence(appeal, full_marks) for appeal in appeals]
    return replace(mark, total=total, adjustment=adjustment, appeals=sentences)


def _points_of(appeal: AppealRow, full_marks: float) -> float:
    """An appeal's points keep their share of full marks, if the weights are changed later."""
    return (appeal.points or 0) * full_marks / (appeal.out_of or 1)


def _sentence(appeal: AppealRow, full_marks: float) -> str:
    stop = "" if appeal.reason.endswith((".", "!", "?")) else "."
    return f"Appeal {appeal.id}: {describe(appeal, full_marks)}. Reason: {appeal.reason}{stop}"
