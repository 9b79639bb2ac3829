"""Each platform's export gives the right students their own files."""

import pytest

from plyground_agents.bundles.entry_rules import EntryRules
from plyground_app.submissions.intake import unpack_submissions
from plyground_games import SpecError
from support.classes import AGENT, zipped

UUID = "3f2a9c1e-77b0-4d52-9e18-6a4c0d5b8e21"
METADATA = """\
submission_900:
  :submitters:
  - :name: Student A
    :sid: 0123
    :email: a@example.org
  :created_at: 2026-03-01 23:59:00.000000000 Z
  :results: !ruby/hash:ActiveSupport::HashWithIndifferentAccess
    score: 1.0
submission_901:
  :submitters:
  - {':name': Student C, ':sid': '33', ':email': c@example.org}
  - {':name': Student B, ':sid': '22', ':email': b@example.org}
submission_902:
  :submitters:
  - :name: Student D
    :sid:
    :email: d@example.org
"""


@pytest.fixture
def take(tmp_path):
    """Each student's submission, and the hash and the files of their agent, by id."""

    def taken(files):
        (export := tmp_path / "export.zip").write_bytes(zipped(files))
        with unpack_submissions([export], EntryRules(), runs_here=True) as intake:
            return {
                s.submission.student: (
                    s.submission,
                    s.agent and s.agent.snapshot().label,
                    s.agent and sorted(s.agent.files),
                )
                for s in intake.students
            }

    return taken


def test_canvas_quiz_uploads_and_ninth_uploads_are_the_same_code_as_any_other(take):
    starts = {
        "onea_1001_7001_{}-7.py": "1001",
        f"twob_1002_7002_{{}}-{UUID}.py": "1002",
        "three_c1003_question_501_7003_{}.py": "1003",
        "_1004_7004_{}.py": "1004",
        "late_1005_7005_{}.py": "1005",
        "team_2_1006_7006_{}.py": "1006",
        "team_3_LATE_1007_7007_{}.py": "1007",
        "old_late_1008_7008_{}.py": "1008",
    }
    code = {"agent": f"import tactics\n{AGENT}", "tactics": ""}
    students = take({start.format(name): code[name] for start in starts for name in code})
    assert list(students) == list(starts.values())
    assert len({hash for _, hash, _ in students.values()}) == 1
    assert students["1002"][2] == ["agent.py", "tactics.py"]
    assert [id for id, (s, _, _) in students.items() if s.is_late] == ["1007", "1008"]


def test_gradescope_names_its_submitters_in_a_file(take):
    files = {"submission_metadata.yml": METADATA}
    files |= {f"submission_{number}/agent.py": AGENT for number in (900, 901)}
    students = take({f"assignment_5_export/{name}": text for name, text in files.items()})
    assert {id: (s.platform_id, s.members, s.entry) for id, (s, _, _) in students.items()} == {
        "0123": ("900", {}, "agent.py"),
        "22+33": ("901", {"33": "Student C", "22": "Student B"}, "agent.py"),
        "d_example.org": ("902", {}, ""),
    }
    with pytest.raises(SpecError, match="submission_900 and submission_902 have the same id"):
        take(files | {"submission_metadata.yml": METADATA.replace(":sid:\n", ":sid: 0123\n")})
    with pytest.raises(SpecError, match="is damaged"):
        take(files | {"submission_metadata.yml": "submission_900: [unclosed"})


@pytest.mark.parametrize("word", ["attempt", "poging"])
def test_blackboards_last_attempt_counts(take, word):
    first, last, report = (f"Part_B_s_one_{word}_2026-03-{n:02}-09-00-00" for n in (9, 10, 11))
    other = f"Part_B_s_two_{word}_2026-03-01-09-00-00"
    students = take(
        {
            f"{last}.txt": "Name: Student A (s_one)\r\nAssignment: Part_B\r\n",
            f"{last}_agent.py": AGENT,
            f"{last}_book.txt": "",
            f"{first}.txt": "Name: Student A (s_one)\r\n",
            f"{first}_old.py": "",
            f"{report}.txt": "Name: Student A (s_one)\r\n",
            f"{report}_report.pdf": "",
            f"{other}.txt": "Name: Student B (s_two)\n",
            f"{other}_code.zip": zipped({"agent.py": AGENT}),
        }
    )
    assert {id: (s.name, files) for id, (s, _, files) in students.items()} == {
        "s_one": ("Student A", ["agent.py", "book.txt"]),
        "s_two": ("Student B", ["agent.py"]),
    }
    assert "2026-03-10-09-00-00 counts" in students["s_one"][0].notes[0]


@pytest.mark.parametrize("separator", ["/", " - "])
def test_brightspaces_last_attempt_counts(take, separator):
    files = {
        ("41-77 - Student A - Sep 24, 2026 1259 PM", "first.py"): "",
        ("41-77 - Student A - Sep 24, 2026 126 PM", "agent.py"): AGENT,
        ("41-77 - Student A - Sep 24, 2026 130 PM", "report.pdf"): "",
        ("42-77 - Student B - 30 September 2026 2359", "first.py"): "",
        ("42-77 - Student B - 1 October 2026 0005", "my - agent.py"): AGENT,
        ("43-77 - Student C - 2 août 2026 9 h 05", "agent.py"): AGENT,
    }

    def taken(more):
        named = {separator.join(parts): text for parts, text in (files | more).items()}
        return take(named | {"index.html": ""})

    assert {id: (s.name, files) for id, (s, _, files) in taken({}).items()} == {
        "41": ("Student A", ["agent.py"]),
        "42": ("Student B", ["my - agent.py"]),
        "43": ("Student C", ["agent.py"]),
    }
    with pytest.raises(SpecError, match="which of these attempts is the last"):
        taken({("43-77 - Student C - 3 août 2026 9 h 05", "agent.py"): ""})
    with pytest.raises(SpecError, match="two students share one"):
        taken({("41-78 - Student D - Sep 24, 2026 126 PM", "agent.py"): ""})
