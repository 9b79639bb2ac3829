"""Which files became which student's agent."""

from collections.abc import Sequence
from typing import Any

from plyground_app.submissions.intake import Student, remarks_on
from plyground_cli.output import show, show_table
from plyground_common.wording import brief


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
