"""Finds the student or the team that owns each submission, where its id alone does not tell."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence, Set

from plyground_app.marking.mismatches import check_moodle_names, describe, is_same_person, listing
from plyground_app.marking.roster import Listed, RosterTable
from plyground_app.submissions.ids import id_key, name_words, team_key
from plyground_app.submissions.intake import Student
from plyground_app.submissions.partners import Team, Teams
from plyground_common.errors import SpecError

_Owned = tuple[Student, Team | None]


def with_roster_ids(export: Sequence[Student], table: RosterTable) -> list[Student]:
    """Brightspace's grade book lacks the numbers that are in its export, so names join the two."""
    namesakes = defaultdict[tuple[str, ...], dict[str, Listed]](dict)
    for row in table.students:
        namesakes[_name_key(row.name)][row.id] = row
    exported = [s.submission for s in export if s.submission.platform == "brightspace"]
    times = Counter(_name_key(each.name) for each in exported)
    names, ids, doubtful = table.names, {}, []
    for each in exported:
        key = _name_key(each.name)
        rows = namesakes[key]
        if len(rows) == 1 and times[key] == 1:
            ids[each.student] = next(iter(rows))
        elif each.student not in rows and (rows or names.get(each.student)):
            others = [row for row in table.students if row.id in rows or row.id == each.student]
            doubtful += [each.platform_file, *map(describe, others)]
    if doubtful:
        raise SpecError(
            f"Names do not join these submissions to {table.path}:{listing(doubtful)}"
            "Unzip the export, and name each of these folders after the student's id in the roster."
        )
    return [s.renamed(ids.get(s.submission.student, s.submission.student)) for s in export]


def in_teams(
    by_export: Sequence[list[Student]],
    listed: Sequence[Team],
    table: RosterTable | None,
    left: Set[str],
) -> Iterator[list[Student]]:
    """Yield each export with one submission for each team. `left` has the keys of dropped ids."""
    students = set(table.names if table else [])
    numbered = (s.submission for export in by_export for s in export)
    students |= {each.student for each in numbered if each.platform in ("canvas", "gradescope")}
    teams, submitters = Teams(listed, students), Teams([])
    student_keys = set(map(id_key, students))
    for export in by_export:
        if any(student.submission.platform == "gradescope" for student in export):
            submitters = Teams([_submitters_of(s) for s in export if s.submission.members])
        moodle = [student for student in export if student.submission.platform == "moodle"]
        owned: list[_Owned] = []
        if _is_by_group(moodle, teams, table):
            owned = _moodle_groups(moodle, teams, left)
            export = [student for student in export if student.submission.platform != "moodle"]
        elif table:
            check_moodle_names(table, [student.submission for student in moodle])
        owned += [(s, _team_of(s, teams, submitters, student_keys)) for s in export]
        yield teams.share(owned)


def _name_key(name: str) -> tuple[str, ...]:
    return tuple(sorted(name_words(name)))


def _submitters_of(student: Student) -> Team:
    return Team("", student.submission.members, student.submission.platform_file)


def _team_of(student: Student, teams: Teams, submitters: Teams, students: Set[str]) -> Team | None:
    """A file or a folder may be named after one of a team's students, or else after the team."""
    submission = student.submission
    id = submission.student_ids[0]
    own = submitters.of_student(id)
    team = teams.holding(own) if own else teams.of_student(id)
    if team or own or id_key(id) in students:
        return team or own
    return teams.named(submission.name if submission.platform == "brightspace" else id)


def _is_by_group(moodle: Sequence[Student], teams: Teams, table: RosterTable | None) -> bool:
    """True if more of Moodle's names are groups' than those of the students with their numbers."""
    rows = {row.id: row for row in table.students if row.name} if table else {}
    submissions = [student.submission for student in moodle]
    groups = sum(bool(teams.named(each.name)) for each in submissions)
    people = sum(is_same_person(s.name, rows[s.student]) for s in submissions if s.student in rows)
    return groups > people


def _moodle_groups(moodle: Sequence[Student], teams: Teams, left: Set[str]) -> list[_Owned]:
    """A group's number is never compared with a student's: only its name tells whose it is."""
    kept = [student for student in moodle if id_key(student.submission.name) not in left]
    times = Counter(team_key(student.submission.name) for student in kept)
    unknown = [s.submission.platform_file for s in kept if not teams.named(s.submission.name)]
    if unknown:
        raise SpecError(
            f"No student is listed in these groups of Moodle's export:{listing(unknown)}"
            "Download the worksheet and the submissions again, with all participants shown. If a "
            "group has left the course, give its name to --dropped."
        )
    if same := [s.submission.platform_file for s in kept if times[team_key(s.submission.name)] > 1]:
        raise SpecError(f"These groups have the same name:{listing(same)}Rename one in Moodle.")
    return [(student, teams.named(student.submission.name)) for student in kept]
