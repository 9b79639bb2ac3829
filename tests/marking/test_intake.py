"""From an export to students and their agents."""

import io
import random
import stat
import tarfile
import zipfile

import pytest

from plyground_agents.bundles.entry_rules import EntryRules
from plyground_app.events import listening
from plyground_app.marking.roster import read_roster
from plyground_app.submissions.intake import unpack_submissions
from plyground_games import SpecError
from support.classes import AGENT, agent_that, zipped


@pytest.fixture(params=["zip", "folder"])
def take(request, tmp_path):
    """Each student by id, with their agent's files and those files' contents."""

    def taken(files):
        (export := tmp_path / "export.zip").write_bytes(zipped(files))
        if request.param == "folder":
            zipfile.ZipFile(export).extractall(export := tmp_path / "export")
        with unpack_submissions([export], EntryRules(), runs_here=True) as intake:
            return {
                student.submission.student: (
                    student.submission,
                    {
                        n: p.read_bytes()
                        for n, p in ((student.agent and student.agent.files) or {}).items()
                    },
                )
                for student in intake.students
            }

    return taken


def summary(students):
    return {id: (s.name, s.is_late, s.entry, sorted(files)) for id, (s, files) in students.items()}


def test_canvas(take):
    students = take(
        {
            "onea_11_901_agent-2.py": agent_that("open('book.json'), open('net-1.txt')"),
            "onea_11_902_book-1.json": "{}",
            "onea_11_903_net-1.txt": "",
            "onea_11_904_report.pdf": "",
            "two_b_LATE_22_905_2026_hw (1).py": AGENT,
            "three_33_906_hw-1.zip": zipped({"hw/src/agent.py": AGENT, "__MACOSX/hw/._a.py": ""}),
            "four_44_text.html": "",
            "LATE_anon_aB3xZ_907_agent.py": AGENT,
            "five_55_909_agent-1.py": AGENT,
            "five_55_908_agent.py": "the older one",
            "__MACOSX/._onea_11_901_agent-2.py": "",
            "rubric.pdf": "",
        }
    )
    assert summary(students) == {
        "11": ("onea", False, "agent.py", ["agent.py", "book.json", "net-1.txt"]),
        "22": ("two_b", True, "2026_hw.py", ["2026_hw.py"]),
        "33": ("three", False, "hw/src/agent.py", ["agent.py"]),
        "44": ("four", False, "", []),
        "55": ("five", False, "agent.py", ["agent.py"]),
        "anon_aB3xZ": ("", True, "agent.py", ["agent.py"]),
    }
    assert students["55"][1]["agent.py"] == AGENT.encode()
    assert "submitted twice" in students["55"][0].notes[0]


def test_moodle(take):
    students = take(
        {
            "Student Ä_71_assignsubmission_file/agent.py": AGENT,
            "Student Ä_71_assignsubmission_file/lib/a.py": "",
            "Student Ä_71_assignsubmission_onlinetext/onlinetext.html": "",
            "Student Ä_72_assignsubmission_file_/bot.py": AGENT,
            "Participant_73_assignsubmission_file_agent (2).py": AGENT,
            "Participant_73_assignsubmission_file_my_helper.py": "",
        }
    )
    assert summary(students) == {
        "71": ("Student Ä", False, "agent.py", ["agent.py", "lib/a.py"]),
        "72": ("Student Ä", False, "bot.py", ["bot.py"]),
        "73": ("Participant", False, "agent.py", ["agent.py", "my_helper.py"]),
    }


def test_a_students_own_names_are_not_taken_for_a_platforms(take):
    files = ["dan_2024_11_03.py", "eve_2024_11_04.py", "bob/agent.py", "bob/net_64_32_last.txt"]
    students = take(dict.fromkeys(files, AGENT))
    assert list(students) == ["bob", "dan_2024_11_03", "eve_2024_11_04"]
    assert len(students["bob"][1]) == 2


def test_an_export_may_be_wrapped_and_a_loose_file_beats_a_backup(take):
    files = {"a_1_11_agent.py": AGENT, "a_1_12_backup.zip": zipped({"agent.py": "old"})}
    files |= {"b_2_21_w-1.txt": "", "b_2_22_w-2.txt": "", "b_2_23_mine.py": agent_that("'w.txt'")}
    students = take({f"downloads/hw2/{name}": content for name, content in files.items()})
    assert students["1"][1] == {"agent.py": AGENT.encode()}
    assert sorted(students["2"][1]) == ["mine.py", "w-1.txt", "w-2.txt"]


@pytest.mark.parametrize(
    ("entry", "names", "is_ambiguous"),
    [
        ("agent.py", ["agent.py", "agent.toml", "helper.py"], False),
        ("player.py", ["player.py", "tactics.py"], False),
        ("player.py", ["alice/player.py", "alice/tactics.py"], False),
        ("agent.py", ["bob/agent.py"], True),
    ],
)
def test_one_students_zip_is_one_student(tmp_path, entry, names, is_ambiguous):
    files = {name: 'command = "stdio:sh"' if name.endswith("toml") else AGENT for name in names}
    (export := tmp_path / "alice.zip").write_bytes(zipped(files))
    notices = []
    with (
        listening(notices.append),
        unpack_submissions([export], EntryRules(entry), runs_here=True) as intake,
    ):
        assert [student.submission.student for student in intake.students] == ["alice"]
    assert any("taken as the submission of alice" in n.text for n in notices) == is_ambiguous


def test_the_entry_is_chosen_as_the_guide_says(take):
    students = take(
        {
            "named/other.py": AGENT,
            "named/deep/Agent.PY": "",
            "importer/base.py": AGENT,
            "importer/best.py": f"import base\n{AGENT}",
            "broken/util.py": "",
            "broken/bot.py": f"{AGENT})",
            "two/b.py": AGENT,
            "two/a.py": AGENT,
            "none/a.py": "",
            "none/b.py": "",
            "program/agent.toml": 'run = "stdio:sh bot.sh"',
            "program/agent.py": "",
            "student-1.py": "",
            "notebook.ipynb": "{}",
        }
    )
    assert {id: s.entry for id, (s, _) in students.items()} == {
        "named": "deep/Agent.PY",
        "importer": "best.py",
        "broken": "bot.py",
        "two": "",
        "none": "",
        "program": "agent.toml",
        "student-1": "student-1.py",
        "notebook": "",
    }
    assert "several agents (a.py, b.py)" in students["two"][0].problem
    assert ["other.py" in note for note in students["named"][0].notes] == [True, True]
    assert "It has notebook.ipynb" in students["notebook"][0].problem


def tarred(*members):
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz") as archive:
        for name, content in members:
            member = tarfile.TarInfo(name)
            if isinstance(content, bytes):
                member.size = len(content)
                archive.addfile(member, io.BytesIO(content))
            else:
                member.type, member.linkname = tarfile.SYMTYPE, str(content)
                archive.addfile(member)
    return packed.getvalue()


@pytest.mark.slow
def test_an_archive_cannot_leave_its_folder_or_its_limits(take, tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(scratch))
    (secret := tmp_path / "secret").write_text("the answers")
    link = zipfile.ZipInfo("answers")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    nested = [zipped({"agent.py": AGENT})]
    for _ in range(3):
        nested.append(zipped({"inner.zip": nested[-1]}))
    escapes = {"../../out.py": "", "..\\..\\out.py": "", "C:/out.py": "", link: str(secret)}
    environment = {"env/pyvenv.cfg": "", "env/lib/agent.py": "", ".git/config": ""}
    students = take(
        {
            "slip.zip": zipped({"agent.py": AGENT, **escapes, **environment}),
            "tar.tar.gz": tarred(
                ("agent.py", AGENT.encode()), ("up", tmp_path), ("../../out", b"")
            ),
            "bomb.zip": zipped({"agent.py": AGENT, "zeros": bytes(101 * 2**20)}),
            "many.zip": zipped({f"{n}.txt": "" for n in range(10_001)}),
            "three deep.zip": nested[2],
            "four deep.zip": nested[3],
            "cut.zip": nested[0][:-30],
        }
    )
    entered = {id: sorted(files) for id, (_, files) in students.items() if files}
    assert entered == {id: ["agent.py"] for id in ("slip", "tar", "three deep")}
    assert len(students["slip"][0].notes) == 5
    assert "over 100 MB" in students["bomb"][0].problem
    assert "over 10,000 files" in students["many"][0].problem
    assert "nested 3 deep" in students["four deep"][0].notes[0]
    assert "not a zip" in students["cut"][0].notes[0]
    assert not list(scratch.iterdir())


def test_no_damage_to_one_archive_stops_the_rest(take):
    rng, files = random.Random(1), {}
    for number in range(300):
        name, whole = rng.choice(
            [("zip", zipped({"a/agent.py": AGENT})), ("tgz", tarred(("agent.py", AGENT.encode())))]
        )
        damaged = bytearray(whole)
        for _ in range(2):
            damaged[rng.randrange(len(damaged))] = rng.randrange(256)
        files[f"{number}.{name}"] = bytes(damaged)
    students = take(files)
    assert len(students) == 300
    assert all(bool(files) != bool(s.problem) for s, files in students.values())


def test_a_link_in_a_folder_is_not_followed(terminal):
    terminal.write("class/a/agent.py", AGENT)
    terminal.write("class/b/agent.py", AGENT)
    (terminal.folder / "class/b/theirs").symlink_to("../a")
    words = ["run", "-g", "coins", "--submissions", "class", "--dry-run"]
    assert [s["notes"] for s in terminal.json(*words)["students"]] == [
        [],
        ["theirs was left out: it is a link."],
    ]
    assert not (terminal.folder / "plyground.db").exists()


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ('Student,ID,SIS User ID\n    Points Possible,,\n"Ä, One",11,5\nTwo,22,6\n', "utf-8"),
        ('Identifier,Full name\r\nParticipant 11,"Ä, One"\r\nParticipant 22,Two', "utf-8-sig"),
        ("Kennung;Name\nTeilnehmer/in22;Two\nTeilnehmer/in11;Ä, One\n;\n", "cp1252"),
        ("Class list\n\nname\tid\nTwo\t22.0\nÄ, One\t11.0\n", "utf-16"),
        ('22,Two\n11,"Ä, One"', "utf-8"),
    ],
)
def test_a_roster_is_read_as_platforms_and_spreadsheets_save_it(tmp_path, text, encoding):
    (path := tmp_path / "roster.csv").write_bytes(text.encode(encoding))
    assert read_roster(path, ["11"]) == {"11": "Ä, One", "22": "Two"}
    with pytest.raises(SpecError, match="no column with the submissions' ids"):
        read_roster(path, ["99"])
