"""Lists which files became which student's agent, for a dry run."""

from collections.abc import Sequence
from dataclasses import dataclass

from plyground_app.submissions.intake import Student, remarks_on
from plyground_common.documents import Document, Table
from plyground_common.wording import brief


@dataclass(frozen=True)
class StudentListing:
    id: str
    name: str
    late: bool
    files: tuple[str, ...]
    entry: str | None
    refusal: str | None
    notes: tuple[str, ...]

    @classmethod
    def of(cls, student: Student) -> "StudentListing":
        sent = student.submission
        entry, refusal = sent.entry or None, sent.problem or None
        return cls(sent.student, sent.name, sent.is_late, student.files, entry, refusal, sent.notes)


def students_document(students: Sequence[Student]) -> Document:
    rows = []
    for student in map(StudentListing.of, students):
        name = f"{student.name} (late)" if student.late else student.name
        entry = "-" if student.refusal else student.entry
        rows.append([student.id, name, entry, brief(", ".join(student.files), 200)])
    return [Table(["Id", "Name", "Entry file", "Uploads"], rows), *remarks_on(students)]
