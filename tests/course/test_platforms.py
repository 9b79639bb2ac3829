"""The files of `report --for`, held to each platform's importer."""

import csv
import io
import re
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest

from plyground_app.events import listening
from plyground_app.marking.feedback_files import FeedbackFiles
from plyground_app.marking.grade_sheet import GradeSheet, Mark, ReferenceResult
from plyground_app.marking.platforms.uploads import Uploads
from plyground_app.marking.settings import ReportSettings
from plyground_common.errors import SpecError
from plyground_server.records import RankBy, ScheduleKind, Submission
from support import importers

GRADE_BOOK = """\
Student,ID,SIS User ID,SIS Login ID,Section,Notes,Essay (54),Agent (55),Final Score (2031)
,,,,,,Manual Posting,,
    Points Possible,,,,,,10.00,20.00,(read only)
"Élève, A",101,s1,a,T1,Fine,9.00,,90.00
"=""=B""\",102,s2,b,T1,,,EX,
"Student, C",103,s3,c,T1,,7.00,,70.00
"Student, D",104,s4,d,T1,,,,
"Student, E",105,s5,e,T1,,,N/A,
"Student, F",106,s6,f,T1,,,,
"""
WORKSHEET = """\
Identifier,Full name,Status,Grade,Maximum grade,Grade can be changed,Last modified (grade),Comments
Participant 101,../A_7_B,Submitted,,20.00,Yes,-,"- Good,\nand ""quick""\"
Participant 102,Student B,Submitted,,20.00,No,-,
Participant 103,,Submitted,,20.00,Yes,-,
Participant 104,Student D,No submission,,20.00,Yes,-,
Participant 105,Student E,Submitted,,20.00,Yes,-,
Participant 106,Student F,Submitted,,20.00,Yes,-,
"""
TOTALS = {"101": 77.5, "102": 50, "103": 33.33, "105": 10, "106": None}
CANVAS_FILES = {
    "101": "eleve_2_a_LATE_101_701_link_9.py",
    "102": "b_102_702_agent.py",
    "103": "c_103_703_project.ZIP",
    "105": "e_105_705_agent.py",
    "106": "f_106_706_agent.py",
}


def mark(id, total, **fields):
    status = "unfinished" if total is None else "marked"
    against = {"random": ReferenceResult(1, 0, 1, total)}
    unused = (None, None, None, None, False, "", "", [], None, {}, None)
    return replace(Mark(id, "", status, total, against, {}, *unused), **fields)


MARKS = [
    *(mark(id, total, name="../A_7_B" * (id == "101")) for id, total in TOTALS.items()),
    mark("104", 0, status="no submission"),
]
FROM_CANVAS = [
    Submission(id, platform="canvas", platform_id=id, platform_file=name)
    for id, name in CANVAS_FILES.items()
]
FROM_MOODLE = [Submission("Blue", members={"101": ""}, platform="moodle", platform_id="1")]


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def upload(platform, roster=None, marks=MARKS, submissions=FROM_CANVAS, weight=100, **options):
    """Write the files, and return what was said."""
    if roster is not None:
        Path("roster.csv").write_bytes(roster.encode() if isinstance(roster, str) else roster)
        options["roster"] = "roster.csv"
    weights = {"random": weight} if weight else {}
    sheet = GradeSheet(1, "coins", "", 1, 1, weights, marks, 2, RankBy.ELO, {}, ScheduleKind.SWISS)
    feedback = {m.id: FeedbackFiles(Path(f"{m.id}.txt"), Path(f"{m.id}.html")) for m in marks}
    for path in (path for files in feedback.values() for path in files):
        path.write_text(path.name)
    said = []
    with listening(said.append):
        Uploads(sheet, submissions, ReportSettings.of(platform=platform, **options)).write(feedback)
    return "\n".join(notice.text for notice in said)


def rewritten(text, separator, change=lambda cell: cell):
    rows = ([change(cell) for cell in row] for row in csv.reader(io.StringIO(text)))
    csv.writer(file := io.StringIO(), delimiter=separator).writerows(rows)
    return file.getvalue()


@pytest.mark.parametrize(
    ("book", "line"),
    [
        (GRADE_BOOK, '\n"Élève, A",101,s1,a,T1,15.50\n"=""=B""",102,'),
        (
            "\ufeff" + rewritten(GRADE_BOOK, ";", lambda cell: cell.replace(".00", ",00")),
            "\r\nÉlève, A;101;s1;a;T1;15,50\r\n",
        ),
        (rewritten(GRADE_BOOK, "\t").encode("utf-16"), '"Élève, A",101,s1,a,T1,15.50'),
    ],
    ids=["download", "semicolons", "Excel's Unicode text"],
)
def test_canvas_gets_one_assignments_grades_and_each_submitters_feedback(book, line):
    said = upload("canvas", book, column="agent")
    grades = Path("for-canvas/grades.csv")
    assert importers.canvas_grades(grades) == {
        55: {101: 15.5, 102: "EX", 103: 6.67, 104: "", 105: "N/A", 106: ""}
    }
    assert line in grades.read_bytes().decode()
    assert grades.read_bytes().startswith("\ufeff".encode()) == (book[0] == "\ufeff")
    assert "scaled from 100 to its 20 points" in said
    assert "no submission was found for 104," in said
    assert "other columns of roster.csv are left out" in said

    attachments = {"101": "701", "103": "703"}
    comments = importers.canvas_comments("for-canvas/feedback.zip", attachments)
    assert comments["101"] == [b"101.txt", b"101.html"]
    (inner,) = comments["103"]
    assert zipfile.ZipFile(io.BytesIO(inner)).read("feedback.html") == b"103.html"
    if sys.platform != "win32":
        assert not any(p.stat().st_mode & 0o077 for p in [grades.parent, *grades.parent.iterdir()])


@pytest.mark.parametrize(
    ("platform", "roster", "options", "message"),
    [
        ("canvas", GRADE_BOOK, {}, r"several assignments.*\n  Essay \(54\)\n  Agent \(55\)$"),
        ("canvas", GRADE_BOOK.replace("Essay", "Agent"), {"column": "Agent"}, "several"),
        ("canvas", GRADE_BOOK, {"column": "Final Score"}, "no assignment called"),
        ("canvas", GRADE_BOOK, {"column": "54"}, "line 4: Élève, A has 9.00, and would get 7.75"),
        ("canvas", WORKSHEET, {}, "not a Canvas grade book"),
        ("moodle", GRADE_BOOK, {}, "not a Moodle grading worksheet"),
        ("canvas", None, {}, "Give --roster a new download of Canvas's grade book"),
        ("moodle", None, {"submissions": FROM_MOODLE, "weight": 0}, "Give --roster"),
        ("moodle", WORKSHEET.replace("t 10", "t 20"), {"submissions": FROM_MOODLE}, "no row for"),
        ("moodle", WORKSHEET, {"weight": 70}, "ignore the grades of 101,"),
        ("moodle", WORKSHEET, {"column": "Mark"}, "no single column called 'Mark'"),
        ("moodle", WORKSHEET, {"output": "for-moodle/grades.csv"}, "about to be replaced"),
        ("gradescope", None, {"weight": 0}, "only places"),
        ("gradescope", None, {"column": "55"}, "need --for canvas"),
    ],
    ids=lambda value: "" if isinstance(value, dict) else str(value)[:16],
)
def test_what_is_unclear_or_would_not_import_is_refused(platform, roster, options, message):
    with pytest.raises(SpecError, match=message):
        upload(platform, roster, **options)
    assert not list(Path().glob("for-*"))


def test_a_grade_that_is_there_already_is_kept_or_replaced_as_asked():
    book = GRADE_BOOK.replace("9.00,,", "9.00,15.5,").replace("7.00,,", "7.00,12,")
    for choice, grade, readers in [("replace", 6.67, {"101", "103"}), ("keep", 12, {"101"})]:
        upload("canvas", book, column="55", existing_grades=choice)
        assert importers.canvas_grades(Path("for-canvas/grades.csv"))[55][103] == grade
        with zipfile.ZipFile("for-canvas/feedback.zip") as archive:
            assert {name[:3] for name in archive.namelist()} == readers


def test_a_student_who_sent_nothing_gets_a_grade_only_from_an_appeal():
    marks = [mark(id, 0, status="no submission") for id in ("104", "106")]
    marks[0] = replace(marks[0], appeals=["Set to 0: no submission."])
    marks += [mark("101", 50), mark("103", 0, status="not entered")]
    said = upload("canvas", GRADE_BOOK, marks, FROM_CANVAS[:3], column="55")
    grades = importers.canvas_grades(Path("for-canvas/grades.csv"))[55]
    assert [grades[id] for id in (101, 103, 104, 106)] == [10, 0, 0, ""]
    assert "found for 106, so they get no grade" in said
    assert "the grade of 103 is 0" in said


def test_without_grades_feedback_goes_back_alone_and_no_earlier_file_remains():
    upload("canvas", GRADE_BOOK, column="55")
    files = {"anon_aB3": "LATE_anon_aB3_701_a.py", "102": "b102_question_5_702_agent.py"}
    submissions = [
        Submission(id, platform="canvas", platform_id=id, platform_file=name)
        for id, name in files.items()
    ]
    marks = [mark(id, 5) for id in (*files, "103")]
    said = upload("canvas", None, marks, [*submissions, Submission("103")])
    assert list(importers.canvas_comments("for-canvas/feedback.zip", {"aB3": "701"})) == ["aB3"]
    assert re.search("give 103 .* its own export.*\ngive 102 .* a quiz", said)
    assert not Path("for-canvas/grades.csv").exists()

    by_place = [replace(m, total=None, status="marked") for m in MARKS]
    assert "no totals" in upload("moodle", WORKSHEET, by_place, weight=0)
    assert [path.name for path in Path("for-moodle").iterdir()] == ["feedback.zip"]
    assert "uses a scale" in upload("moodle", WORKSHEET.replace("20.00", '"Fail\nPass"'))
    assert [path.name for path in Path("for-moodle").iterdir()] == ["feedback.zip"]


def test_moodle_gets_its_own_worksheet_back_and_a_folder_for_each_participant():
    assert "Left out 102" in upload("moodle", WORKSHEET)
    grades = Path("for-moodle/grades.csv")
    assert importers.moodle_grades(grades, 20) == {101: 15.5, 103: 6.67, 105: 2}
    emptied = rewritten(grades.read_text("utf-8"), ",", lambda c: "" if c[-3:-2] == "." else c)
    assert emptied == rewritten(WORKSHEET.replace("20.00", ""), ",")
    assert importers.moodle_feedback("for-moodle/feedback.zip") == {
        id: {"feedback.txt": f"{id}.txt", "feedback.html": f"{id}.html"} for id in (101, 103, 105)
    }


def test_moodles_grade_is_found_in_any_language_among_columns_like_it():
    lines = ["Tunniste;Nimi;Numero;Tila;Arvioija;Arvosana;Enintään;Muutettavissa;Muokattu"]
    lines += [f"Osallistuja {id};N;;Palautettu;;20,00;20,00;Kyllä;-" for id in range(101, 107)]
    said = upload("moodle", "\n".join(lines), existing_grades="replace")
    finnish = ("Tunniste", "Arvosana", "Muokattu", "Osallistuja ", ",")
    grades = Path("for-moodle/grades.csv")
    assert importers.moodle_grades(grades, 20, finnish, ";")[101] == 15.5
    assert ";;15,50;20,00;" in grades.read_text("utf-8")
    assert "separator ';'" in said
    # Nothing shows whether Moodle would read a folder's number as a group's or a participant's.
    assert not Path("for-moodle/feedback.zip").exists()


MEMBERS = {"Blue": {"101": "", "102": ""}, "Red_1": {"103": "", "104": ""}}
TEAM_MARKS = [mark(id, 60, team=team) for team, ids in MEMBERS.items() for id in ids]
TEAM_WORKSHEET = (
    "Identifier,Full name,Status,Group,Grade,Maximum grade,Open,Last modified (grade)\n"
    + "".join(f"Participant {m.id},S {m.id},Sent,{m.team},,100.00,Yes,-\n" for m in TEAM_MARKS)
)


def teams(platform, *folders):
    """Each team's folder in the export begins like `Blue_7`."""
    return [
        Submission(
            team,
            members=members,
            platform=platform,
            platform_id=folder.rpartition("_")[2],
            platform_file=f"{folder}_assignsubmission_file",
        )
        for (team, members), folder in zip(MEMBERS.items(), folders, strict=True)
    ]


def moodle_texts():
    feedback = importers.moodle_feedback("for-moodle/feedback.zip")
    return {id: files["feedback.txt"] for id, files in feedback.items()}


def test_a_team_gets_one_result_under_its_own_number_with_nobodys_own_appeal(tmp_path):
    marks = [replace(TEAM_MARKS[0], total=90, appeals=["Set to 90: illness."]), *TEAM_MARKS[1:]]
    groups = teams("moodle", "Blue_7", "Red 1_8")
    assert "omits the appeals of 101." in upload("moodle", TEAM_WORKSHEET, marks, groups)
    grades = importers.moodle_grades(Path("for-moodle/grades.csv"), 100)
    assert grades == {101: 90, 102: 60, 103: 60, 104: 60}
    assert moodle_texts() == {7: "102.txt", 8: "103.txt"}

    # A partner whose grade is locked still reads the group's feedback.
    locked = TEAM_WORKSHEET.replace("102,Sent,Blue,,100.00,Yes", "102,Sent,Blue,,100.00,No")
    assert "nothing goes back to Blue" in upload("moodle", locked, marks, groups)
    assert moodle_texts() == {8: "103.txt"}

    upload("gradescope", None, marks, teams("gradescope", "7", "8"))
    autograder = Path("for-gradescope/autograder.zip")
    assert importers.gradescope_regrade(autograder, 7, tmp_path / "marked") == 60
    assert importers.gradescope_regrade(autograder, 999, tmp_path / "newer") is None


def test_no_version_of_moodle_gives_a_groups_feedback_to_another_student():
    groups = teams("moodle", "Blue_102", "Red 1_101")
    assert "give Red_1 their feedback" in upload("moodle", TEAM_WORKSHEET, TEAM_MARKS, groups)
    assert moodle_texts() == {102: "102.txt"}

    before_4_1 = teams("moodle", "Blue-S 102_102", "Red 1-S 103_103")
    upload("moodle", TEAM_WORKSHEET, TEAM_MARKS, before_4_1)
    assert moodle_texts() == {id: f"{id}.txt" for id in range(101, 105)}


def test_gradescope_has_results_for_each_finished_submission_and_no_earlier_ones():
    upload("gradescope", None, [mark("106", 1)])
    set_by_appeal = replace(mark("105", None), total=40)
    assert "not from its own export" in upload(
        "gradescope", None, [*(m for m in MARKS if m.id != "105"), set_by_appeal]
    )
    scores = {
        folder.name: importers.gradescope_score(folder / "results.json")
        for folder in Path("for-gradescope").iterdir()
    }
    assert scores == {"101": 77.5, "102": 50, "103": 33.33, "105": 40}
