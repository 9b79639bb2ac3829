"""Joins a class's submissions to its roster and its teams, before anything is played."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence, Set
from pathlib import Path

from plyground_app.events import warn
from plyground_app.inputs.table_files import plain_heading
from plyground_app.marking.mismatches import listing, refuse_strays, without_submission
from plyground_app.marking.owners import in_teams, with_roster_ids
from plyground_app.marking.roster import RosterTable
from plyground_app.marking.roster_groups import roster_teams
from plyground_app.marking.roster_layout import ID_HEADINGS, is_address
from plyground_app.marking.team_roster import find_table
from plyground_app.marking.teams_file import Directory, read_teams
from plyground_app.submissions.ids import id_key
from plyground_app.submissions.intake import Student, merged
from plyground_app.submissions.partners import Team
from plyground_common.errors import SpecError
from plyground_server.records import Submission


def joined(
    by_export: Sequence[list[Student]],
    roster: Path | None,
    teams_file: Path | None,
    dropped: Collection[str],
) -> list[Student]:
    """Return the class, with one submission for each team and none for the `dropped` students."""
    submissions = [student.submission for export in by_export for student in export]
    platforms = {each.platform for each in submissions}
    if teams_file and (not submissions or "ladder" in platforms):
        raise SpecError("--teams is for a class's --submissions, unless they are a ladder's zip.")
    left = set(map(id_key, dropped))
    if not submissions or "ladder" in platforms:
        return _without(merged(by_export), left)

    table = _read_roster(roster, submissions, has_teams=bool(teams_file)) if roster else None
    if table:
        by_export = [with_roster_ids(export, table) for export in by_export]
        left |= set(map(id_key, table.test_students))
    listed = _listed_teams(by_export, table, teams_file)
    students = _without(merged(in_teams(by_export, listed, table, left)), left)
    if table:
        _check_roster(table, students, listed, left)
    else:
        _check_teams_alone(students, listed)
    return students


def _read_roster(path: Path, submissions: Sequence[Submission], *, has_teams: bool) -> RosterTable:
    ids = {id for each in submissions for id in each.student_ids}
    try:
        return find_table(path, ids, submissions)
    except SpecError:
        if not has_teams:
            raise
    return find_table(path, (), submissions)  # The submissions may be named after their teams.


def _listed_teams(
    by_export: Sequence[list[Student]], table: RosterTable | None, teams_file: Path | None
) -> list[Team]:
    submissions = [student.submission for export in by_export for student in export]
    if not teams_file:
        exported = {each.name for each in submissions if each.platform == "moodle"}
        return roster_teams(table, exported) if table else []
    names = {id: each.name for each in submissions for id in each.student_ids}
    names |= {id: name for each in submissions for id, name in each.members.items()}
    if table:
        names |= table.names
    directories = [{id_key(id): id for id in names}, *(_other_ids(table) if table else [])]
    teams = read_teams(teams_file, directories)
    if table:
        for team in teams:
            team.members.update({id: names[id] for id in team.members if id in names})
    return teams


def _other_ids(table: RosterTable) -> Iterator[Directory]:
    """People list teams by address or username, and seldom by a platform's own number."""
    header = table.layout.header
    for column, heading in enumerate(map(plain_heading, header.cells if header else [])):
        cells = [(student.row.cell(column), student.id) for student in table.students]
        if heading in ID_HEADINGS or any(is_address(cell) for cell, _ in cells):
            owners = Counter(id_key(cell) for cell, _ in set(cells))
            yield {id_key(cell): id for cell, id in cells if cell and owners[id_key(cell)] == 1}


def _without(students: Iterable[Student], left: Set[str]) -> list[Student]:
    """A team's submission stays for as long as one of its students does."""
    kept = []
    for student in students:
        submission = student.submission
        members = {id: name for id, name in submission.members.items() if id_key(id) not in left}
        if id_key(submission.student) not in left and (members or not submission.members):
            kept.append(student.shared_by(members))
    return kept


def _check_roster(
    table: RosterTable, students: Sequence[Student], teams: Sequence[Team], left: Set[str]
) -> None:
    sources = {id: ", ".join(s.files) for s in students for id in s.submission.student_ids}
    unmatched = without_submission(table, sources)
    sources |= {id: team.source for team in teams for id in team.members}
    listed = table.names.keys()
    strays = {id: sources[id] for id in sources if id not in listed and id_key(id) not in left}
    remedy = "If the student has left the course, give the id to --dropped."
    refuse_strays(table, strays, unmatched, remedy)
    if len(unmatched) > 1 and 3 * len(unmatched) >= len(table.students):
        has_teams = any(student.submission.members for student in students)
        hint = "" if has_teams else " If they worked in teams, give --teams FILE, or they get 0."
        warn(
            f"{len(unmatched):,} of the roster's {len(table.students):,} students have no "
            f"submission.{hint}"
        )


def _check_teams_alone(students: Sequence[Student], teams: Sequence[Team]) -> None:
    """Refuse a student in no team beside a team with nothing: with no roster, a sign of a typo."""
    marked = {id for student in students for id in student.submission.members}
    empty = [team.description for team in teams if marked.isdisjoint(team.members)]
    alone = [", ".join(student.files) for student in students if not student.submission.members]
    if empty and alone:
        raise SpecError(
            f"These submissions belong to no team:{listing(alone)}"
            f"And these teams have no submission:{listing(empty)}"
            "If an id is wrong, correct it. Otherwise give a --roster, which confirms the ids."
        )
