"""Turns the submissions of a team's students into one submission, which they share."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

from plyground_app.events import warn
from plyground_app.submissions.ids import as_id, id_key, team_key, unnamed_team_id
from plyground_app.submissions.intake import Student
from plyground_common.errors import SpecError
from plyground_common.wording import brief


@dataclass(frozen=True, eq=False)
class Team:
    name: str  # Empty if only its students are listed.
    members: dict[str, str]  # Names by id.
    source: str  # Where it is listed, such as "teams.csv, line 3".
    has_one_upload: bool = False  # True for a platform's group, whose students share an upload.

    @property
    def description(self) -> str:
        name = f"{brief(self.name)} " if self.name else ""
        return f"{self.source}: {name}({brief(', '.join(self.members), 100)})"


class Teams:
    """Teams that have no student in common."""

    def __init__(self, teams: Sequence[Team], students: Collection[str] = ()) -> None:
        """A team's id names its agent. It is the id of no member, and of none of the `students`."""
        self._by_member: dict[str, Team] = {}
        for team in teams:
            for id in team.members:
                other = self._by_member.setdefault(id_key(id), team)
                if other is not team:
                    raise _in_two_teams(id, other, team)
        taken = {*self._by_member, *map(id_key, students)}
        self._ids: dict[Team, str] = {}
        self._by_name: dict[str, Team] = {}
        for team in (team for team in teams if team.name):
            other = self._by_name.setdefault(team_key(team.name), team)
            if other is not team:
                rows = f"\n  {other.description}\n  {team.description}"
                raise SpecError(f"Files' names cannot tell these teams apart. Rename one:{rows}")
            id = as_id(team.name)
            while id_key(id) in taken:
                id = as_id(f"team {id}")
            taken.add(id_key(id))
            self._ids[team] = id

    def named(self, name: str) -> Team | None:
        return self._by_name.get(team_key(name))

    def of_student(self, id: str) -> Team | None:
        return self._by_member.get(id_key(id))

    def holding(self, submitters: Team) -> Team | None:
        """Return the team of these submitters, or None if none of them is in a team."""
        found = [(id, team) for id in submitters.members if (team := self.of_student(id))]
        if not found:
            return None
        id, team = found[0]
        if any(self.of_student(each) is not team for each in submitters.members):
            raise _in_two_teams(id, team, submitters)
        return team

    def share(self, submissions: Iterable[tuple[Student, Team | None]]) -> list[Student]:
        """Return one submission for each team, and those that belong to no team as they are."""
        by_team = defaultdict(list)
        for student, team in submissions:
            by_team[team].append(student)
        alone = by_team.pop(None, [])
        return alone + [self._as_team(team, own) for team, own in by_team.items() if team]

    def _as_team(self, team: Team, students: list[Student]) -> Student:
        id = self._ids.get(team) or unnamed_team_id(team.members)
        student = _counting(team, students).renamed(id).shared_by(team.members)
        names = "; ".join(f"{id} {name}".strip() for id, name in team.members.items())
        return replace(student, submission=replace(student.submission, name=names))


def _in_two_teams(id: str, first: Team, second: Team) -> SpecError:
    return SpecError(f"{id} is in two teams:\n  {first.description}\n  {second.description}")


def _counting(team: Team, students: Sequence[Student]) -> Student:
    """Of several partners' submissions, the last that holds an agent counts."""
    candidates = [student for student in students if student.agent] or students
    candidates = sorted(candidates, key=lambda student: student.upload_number)
    chosen = candidates[-1]
    others = [student for student in students if student is not chosen]
    if not others or len({_code_of(student) for student in students}) == 1:
        return chosen
    rivals = [student for student in candidates if _code_of(student) != _code_of(chosen)]
    if rivals and team.has_one_upload:
        raise _both_submitted(
            team,
            candidates,
            "A platform's group has one submission, so these groups may not be this assignment's. "
            "Delete the roster's column of groups, or give the teams with --teams.",
        )
    if rivals and rivals[-1].upload_number == chosen.upload_number:
        remedy = "It is not known which is the later. Keep only the one that is to count."
        raise _both_submitted(team, candidates, remedy)
    partners = ", ".join(student.submission.student for student in others)
    note = f"The upload of {chosen.submission.student} counts, and not that of {partners}."
    if rivals:
        warn(f"several students of one team submitted code ({team.description}). {note}")
    notes = (*chosen.submission.notes, note)
    return replace(chosen, submission=replace(chosen.submission, notes=notes))


def _code_of(student: Student) -> str:
    return student.agent.snapshot().label if student.agent else ""


def _both_submitted(team: Team, students: Sequence[Student], remedy: str) -> SpecError:
    files = "".join(f"\n  {brief(', '.join(student.files), 200)}" for student in students)
    return SpecError(f"Partners submitted different code ({team.description}):{files}\n{remedy}")
