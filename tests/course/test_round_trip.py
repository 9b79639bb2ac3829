"""The example course, from each platform's export to the files that go back to it."""

import shutil

import pytest

from support import importers
from support.classes import zipped
from support.outside import ROOT

COURSE = ROOT / "examples/course"
STUDENTS = (1001, 1002, 1003)
WORKSHEET = "ID,Name,Status,Bewertung,Bestwertung,Änderbar,Zuletzt geändert (Bewertung)\n"
WORKSHEET += "".join(f'Teilnehmer/in{id},S {id},Offen,,"50,00",Ja,-\n' for id in (*STUDENTS, 1004))
GERMAN = ("ID", "Bewertung", "Zuletzt geändert (Bewertung)", "Teilnehmer/in", ",")


def files_of(id, folder=""):
    """The code of 1003 is broken here, so that it gets 0 with any seed."""
    if id == 1003:
        return {f"{folder}agent/__init__.py": "raise RuntimeError"}
    root = COURSE / f"students/{id}"
    return {folder + p.relative_to(root).as_posix(): p.read_bytes() for p in root.rglob("*.py")}


@pytest.mark.slow
def test_the_example_course_goes_from_a_zip_to_each_platform_with_the_same_marks(terminal):
    folder = terminal.folder
    shutil.copytree(COURSE, folder, dirs_exist_ok=True)
    terminal.write("worksheet.csv", WORKSHEET)

    def mark(platform, export, roster, *appeal):
        """The code is the same each time, so only the first run plays."""
        (folder / "export.zip").write_bytes(zipped(export))
        terminal.run("run", "course.toml", "--submissions", "export.zip", "--roster", roster)
        if appeal:
            terminal.run("appeal", *appeal, "--reason", "A test")
        sheet = terminal.json("report", "--for", platform, "--roster", roster)
        played = [mark for mark in sheet["marks"] if mark["code_hash"]]
        assert [any(mark["forfeits"].values()) for mark in played] == [False, False, True]
        return {int(mark["id"]): mark["total"] for mark in played}

    export = {f"student_{id}_{id + 6000}_project.zip": zipped(files_of(id)) for id in STUDENTS}
    totals = mark("canvas", export, "gradebook.csv", 1001, "--mark", 77)
    assert (totals[1001], totals[1003]) == (77, 0)
    (grades,) = importers.canvas_grades(folder / "for-canvas/grades.csv").values()
    assert grades == totals | {1004: ""}
    attachments = {str(id): str(id + 6000) for id in STUDENTS}
    comments = importers.canvas_comments(folder / "for-canvas/feedback.zip", attachments)
    assert comments.keys() == attachments.keys()
    assert (folder / "gradebook.csv").read_bytes() == (COURSE / "gradebook.csv").read_bytes()

    export = {
        f"S {id}_{id}_assignsubmission_file/project.zip": zipped(files_of(id)) for id in STUDENTS
    }
    assert mark("moodle", export, "worksheet.csv") == totals
    grades = importers.moodle_grades(folder / "for-moodle/grades.csv", 50, GERMAN)
    assert grades == {id: round(total / 2, 2) for id, total in totals.items()}
    feedback = importers.moodle_feedback(folder / "for-moodle/feedback.zip")
    assert feedback.keys() == totals.keys()
    assert all(f"({id})" in text for id, files in feedback.items() for text in files.values())

    export = {"submission_metadata.yml": ""}
    for id in STUDENTS:
        export |= files_of(id, f"submission_9{id}/")
        export["submission_metadata.yml"] += (
            f"submission_9{id}:\n  :submitters:\n  - :name: S {id}\n    :sid: '{id}'\n"
        )
    assert mark("gradescope", export, "gradebook.csv") == totals
    for id in STUDENTS:
        results = folder / f"for-gradescope/submission_9{id}/results.json"
        assert importers.gradescope_score(results) == totals[id]
    autograder = folder / "for-gradescope/autograder.zip"
    assert importers.gradescope_regrade(autograder, 91001, folder / "container") == totals[1001]


def test_the_guide_shows_the_examples_own_files_and_their_glue_is_under_25_lines():
    guide = (ROOT / "docs/marking.md").read_text() + (ROOT / "docs/course.md").read_text()
    names = ("course.toml", "rules/game.py", "adapter.py")
    settings, *glue = ((ROOT / "examples/course" / name).read_text() for name in names)
    assert all(text in guide for text in (settings, *glue))
    assert sum(bool(line) for text in glue for line in text.splitlines()) < 25
