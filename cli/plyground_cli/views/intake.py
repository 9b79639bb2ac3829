"""Which files became which student's agent."""

from collections.abc import Iterator, Sequence
from typing import Any

from plyground_cli.marking.intake import Student
from plyground_cli.output import show, show_table
from plyground_games.wording import brief


def student_record(student: Student) -> dict[str, Any]:
    submission = student.submission
    return {
        "id": submission.student,
        "name": submission.name,
        "late": submission.is_late,
        "files": list(student.files),
        "entry": submission.entry or None,
        "refusal": submission.problem or None,
        "notes": list(submission.notes),
    }


def show_students(students: Sequence[Student]) -> None:
    rows = [
        [
            student.submission.student,
            student.submission.name + " (late)" * student.submission.is_late,
            student.submission.entry if student.agent else "-",
            brief(", ".join(student.files), 200),
        ]
        for student in students
    ]
    show_table(["Id", "Name", "Runs", "From"], rows)
    for remark in remarks_on(students):
        show(remark)


def remarks_on(students: Sequence[Student]) -> Iterator[str]:
    for submission in (student.submission for student in students):
        who = f"{submission.student} ({submission.name})" if submission.name else submission.student
        yield from (f"{who}: {note}" for note in submission.notes)
        if submission.problem:
            yield f"{who} cannot be entered. {submission.problem}"
