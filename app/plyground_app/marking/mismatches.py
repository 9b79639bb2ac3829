"""Refuses a roster that does not fit the submissions, and shows the rows that do not."""

import string
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path

from plyground_app.marking.roster import Listed, RosterTable
from plyground_app.submissions.ids import name_words
from plyground_common.errors import SpecError
from plyground_common.wording import brief
from plyground_server.records import Submission

_MOST_ROWS = 20
_MOODLE_REMEDY = (
    "Use this assignment's own grading worksheet. If the assignment is for groups, keep the "
    "worksheet's column of groups, and give it to `run` as the --roster."
)


def listing(lines: Sequence[str]) -> str:
    """Indent each of the first lines on a line of its own, and count the rest."""
    shown = [brief(line, 200) for line in lines[:_MOST_ROWS]]
    if len(lines) > len(shown):
        shown.append(f"and {len(lines) - len(shown):,} more")
    return "".join(f"\n  {line}" for line in shown) + "\n"


def describe(student: Listed) -> str:
    return f"line {student.row.line}: {student.id} {student.name}".strip()


def without_submission(table: RosterTable, ids: Collection[str]) -> list[Listed]:
    return [student for student in table.students if student.id not in ids]


def refuse_strays(
    table: RosterTable, strays: Mapping[str, str], unmatched: Sequence[Listed], remedy: str
) -> None:
    """`strays` says where each id that the roster lacks is from. It may be an unmatched row's."""
    if strays and unmatched:
        lines = [f"{id} ({source})" if source else id for id, source in strays.items()]
        raise SpecError(
            f"These ids are not in {table.path}:{listing(lines)}"
            f"And these of its rows have no submission:{listing(list(map(describe, unmatched)))}"
            f"If an id is wrong, correct it. {remedy}"
        )


def is_same_person(exported: str, student: Listed) -> bool:
    """Moodle may add a group to a name. For anonymous marking, it writes "Participant" instead."""
    words, listed = set(name_words(exported)), set(name_words(student.name))
    label = name_words(student.row.cell(0).rstrip(string.digits))
    is_anonymous = bool(label) and words.issuperset(label)
    return words <= listed or listed <= words or is_anonymous


def check_moodle_names(table: RosterTable, submissions: Iterable[Submission]) -> None:
    """A number in Moodle's export may be a group's, or a participant's in another assignment."""
    rows = {student.id: student for student in table.students}
    exported = [s for s in submissions if s.platform == "moodle" and not s.members]
    joined = [(each, rows[each.student]) for each in exported if each.student in rows]
    differing = [(each, row) for each, row in joined if not is_same_person(each.name, row)]
    # A roster that was typed may spell some names differently, or name anonymous students.
    is_anonymous = len(exported) > 1 and len({each.name for each in exported}) == 1
    is_all = len(differing) == len(joined) and not is_anonymous
    if differing and (table.layout.id_column.has_prefix or is_all):
        lines = [f"{each.platform_file} and {describe(row)}" for each, row in differing]
        raise SpecError(
            f"Moodle's export and {table.path} give one number to different names:{listing(lines)}"
            f"{_MOODLE_REMEDY}"
        )
    if exported and not joined:
        lines = [each.platform_file for each in exported]
        raise SpecError(f"These are in no row of {table.path}:{listing(lines)}{_MOODLE_REMEDY}")


def check_same_ids(path: Path, roster: Mapping[str, str], known: Mapping[str, str]) -> None:
    """Refuse a roster in which a `known` student has another id. Both give names by id."""
    new_ids = defaultdict(list)
    for id, name in roster.items():
        if _name_key(name) != _name_key(known.get(id, "")):
            new_ids[_name_key(name)].append(id)
    for id, name in known.items():
        key = _name_key(name)
        if name and id in roster and _name_key(roster[id]) != key and new_ids[key]:
            raise SpecError(
                f"In {path}, {name} has the id {new_ids[key][0]}, and {id} is {roster[id]}. In "
                f"the teams, {id} is {name}. Use the roster that the teams were made from: Moodle "
                "numbers its participants anew in each assignment."
            )


def _name_key(name: str) -> str:
    """Return the same key for "Li, Bo" and "Bo Li", since platforms differ in the order."""
    return " ".join(sorted(name_words(name))) or name
