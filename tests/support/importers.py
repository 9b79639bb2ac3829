"""What Canvas, Moodle and Gradescope do with an upload, by the rules of their source or docs.

Each function asserts what the importer demands, and returns what the importer would store.
"""

import csv
import io
import json
import re
import subprocess
import sys
import zipfile
from collections import defaultdict


def _rows(path, separator):
    text = path.read_bytes().decode("utf-8-sig")
    rows = list(csv.reader(io.StringIO(text, newline=""), delimiter=separator, strict=True))
    assert len({len(row) for row in rows}) == 1, "Every row must be as wide as the header."
    return rows


def canvas_grades(path):
    """The cells by assignment id and user id, as in canvas-lms's lib/gradebook_importer.rb."""
    first_line = path.read_bytes().splitlines()[0]
    header, *rows = _rows(path, ";" if first_line.count(b";") > first_line.count(b",") else ",")
    id_column = 2 if header[:2] == ["LastName", "FirstName"] else 1
    assert "ID" in header[id_column]
    assert id_column == 2 or "Student" in header[0]
    section = header.index("Section")
    between = "".join(f"{heading}," for heading in header[id_column + 1 : section])
    sis = r"(SIS Login ID,|SIS User ID,SIS Login ID,(Integration ID,)?(Root Account,)?)?"
    assert re.fullmatch(sis, between)
    grades = defaultdict(dict)
    for row in rows:
        if "Points Possible" in row[0] or set(row) <= {"", "Manual Posting", "Muted"}:
            continue
        for heading, cell in list(zip(header, row, strict=True))[section + 1 :]:
            assignment = re.fullmatch(r".* \((\d+)\)", heading)
            assert assignment, "Any other heading would make a new assignment."
            if re.fullmatch(r"[\d.,]+", cell):
                *whole, fraction = re.split(r"[.,]", cell)
                cell = float(f"{''.join(whole)}.{fraction}" if whole else fraction)
            grades[int(assignment[1])][int(row[id_column])] = cell
    return grades


def canvas_comments(path, attachments):
    """The files by user. `attachments` has the id of the file that each user submitted."""
    comments = defaultdict(list)
    with zipfile.ZipFile(path) as archive:
        for name in archive.namelist():
            parts = [part for part in name.rpartition("/")[2].split("_") if part != "LATE"]
            user, attachment = (
                parts[1:3] if parts[0] == "anon" else [*filter(str.isdigit, parts)][:2]
            )
            assert attachments[user] == attachment
            assert not parts[-1].startswith("link")
            comments[user].append(archive.read(name))
    return comments


ENGLISH = ("Identifier", "Grade", "Last modified (grade)", "Participant ", ".")


def moodle_grades(path, maximum, language=ENGLISH, separator=","):
    """The grades by participant, as in Moodle's mod/assign/feedback/offline."""
    id_heading, grade_heading, modified_heading, prefix, decimal_mark = language
    header, *rows = _rows(path, separator)
    assert modified_heading in header
    grades = {}
    for row in rows:
        if cell := row[header.index(grade_heading)]:
            grade = float(cell.replace(decimal_mark, "."))
            assert 0 <= grade <= maximum
            grades[int(row[header.index(id_heading)][len(prefix) :])] = grade
    return grades


def moodle_feedback(path):
    """The files by name, for each participant's or group's id, as in mod/assign/feedback/file."""
    feedback = defaultdict(dict)
    with zipfile.ZipFile(path) as archive:
        for name in archive.namelist():
            folder, file = name.split("/")
            _, id, *plugin, rest = folder.split("_", 4)  # Before 4.1, the fifth part is required.
            assert (plugin, rest) == (["assignsubmission", "file"], "")
            assert not file.startswith((".", "~"))
            feedback[int(id)][file] = archive.read(name).decode()
    return feedback


def gradescope_score(path):
    """The score in a results.json that keeps to Gradescope's autograder specification."""
    results = json.loads(path.read_bytes(), parse_constant=sys.exit)
    formats = {"output_format", "test_output_format", "test_name_format"}
    assert set(results) <= {"score", "output", "tests", *formats}
    assert {results[key] for key in formats} == {"text"}
    assert isinstance(results["output"], str)
    for test in results["tests"]:
        assert set(test) <= {"name", "score", "max_score", "output"}
        assert 0 <= test["score"] <= test["max_score"]
    assert isinstance(results["score"], int | float)
    return results["score"]


def gradescope_regrade(path, submission_id, folder):
    """Run an autograder's zip in Gradescope's layout. Return its score, or None if it fails."""
    with zipfile.ZipFile(path) as archive:
        assert "setup.sh" in archive.namelist()
        assert archive.getinfo("run_autograder").external_attr >> 16 & 0o100
        archive.extractall(folder / "source")
    (folder / "results").mkdir()
    (folder / "submission_metadata.json").write_text(json.dumps({"id": submission_id}))
    command = [sys.executable, "source/run_autograder"]
    done = subprocess.run(command, cwd=folder, capture_output=True, check=False)
    return None if done.returncode else gradescope_score(folder / "results/results.json")
