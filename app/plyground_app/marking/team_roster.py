"""Reads the roster of a class whose submissions are known, and checks that the two fit."""

import contextlib
import re
from collections.abc import Collection, Iterable
from dataclasses import replace
from pathlib import Path

from plyground_app.marking import mismatches
from plyground_app.marking.roster import RosterTable, read_table
from plyground_app.submissions.ids import as_id, id_key, name_words
from plyground_common.errors import SpecError
from plyground_common.text_files import read_text
from plyground_server.records import Submission

# A row of Moodle's worksheet begins like "Participant 71", in the course's language.
_PARTICIPANT = re.compile(r'^"?[^\d,;|#"\t\n]{3,}(\d+)"?[,;|\t]', re.MULTILINE)


def read_class_roster(
    path: Path, ids: Collection[str], submissions: Iterable[Submission]
) -> dict[str, str]:
    """Return the names by id. The arguments are those of `read_class_table`."""
    return read_class_table(path, ids, submissions).names


def read_class_table(
    path: Path, ids: Collection[str], submissions: Iterable[Submission]
) -> RosterTable:
    """`ids` are those of the students who have a mark. The teams must have been made already."""
    submissions = list(submissions)
    table = find_table(path, ids, submissions)
    members = {id: name for each in submissions for id, name in each.members.items()}
    mismatches.check_same_ids(path, table.names, members)
    mismatches.check_moodle_names(table, submissions)
    unmatched = mismatches.without_submission(table, set(ids))
    names = {_letters(student.name) for student in unmatched} - {""}
    listed = table.names
    # A student may leave after the run. So an id is in doubt only if it was typed, or by its name.
    doubtful = {
        each.student: each.name
        for each in submissions
        if (each.entry or each.problem) and not each.members and each.student not in listed
        if not each.platform or _letters(each.name) in names
    }
    remedy = "If a student has left the course, run the class again with --roster and --dropped ID."
    mismatches.refuse_strays(table, doubtful, unmatched, remedy)
    return table


def find_table(path: Path, ids: Collection[str], submissions: Iterable[Submission]) -> RosterTable:
    """Like `read_table`, but some platforms' ids cannot be trusted to identify the column."""
    platforms = {each.platform for each in submissions}
    if "moodle" in platforms and (participants := _PARTICIPANT.findall(read_text(path))):
        with contextlib.suppress(SpecError):
            table = read_table(path, participants)
            if table.layout.id_column.has_prefix:
                return _spelled_as(table, ids)
    if platforms & {"ladder", "brightspace"}:  # A ladder took its ids from the column's heading.
        with contextlib.suppress(SpecError):
            table = _spelled_as(read_table(path, ()), ids)
            if "brightspace" in platforms or not table.names.keys().isdisjoint(ids):
                return table
    return read_table(path, ids)


def _spelled_as(table: RosterTable, ids: Collection[str]) -> RosterTable:
    known = {id_key(id): id for id in ids}
    listed = [
        each._replace(id=known.get(id_key(each.id), as_id(each.id))) for each in table.students
    ]
    return replace(table, students=listed)


def _letters(name: str) -> str:
    """Canvas joins the words of a name, and platforms differ in the order of its parts."""
    return "".join(sorted("".join(name_words(name))))
