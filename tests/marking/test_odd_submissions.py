"""Whatever one student hands in, the others are taken in, and the student is told."""

import zipfile

import pytest

from plyground_agents.bundles.entry_rules import EntryRules
from plyground_agents.spec.parsing import parse_agent
from plyground_app.submissions import finding, intake
from plyground_games import SpecError
from support.classes import AGENT, zipped

LONG_SUM = " + ".join(["weights[0]"] * 900)


@pytest.fixture(params=["zip", "folder"])
def take(request, tmp_path):
    def taken(files):
        (export := tmp_path / "export.zip").write_bytes(zipped(files))
        if request.param == "folder":
            zipfile.ZipFile(export).extractall(export := tmp_path / "export")
        with intake.unpack_submissions([export], EntryRules(), runs_here=True) as found:
            return {student.submission.student: student for student in found.students}

    return taken


@pytest.mark.parametrize(
    "code",
    [
        f"{AGENT}    def score(self, weights):\n        return {LONG_SUM}\n",
        f"{AGENT}    games = {LONG_SUM}\n",
        f"class Odd({LONG_SUM}): pass\n{AGENT}",
        f"{AGENT}TABLE = {'[' * 5000}{']' * 5000}\n",
        f"{AGENT}VALUE = {'-' * 50_000}1\n",
        f"{AGENT}    games = [{'9' * 5000}, 0x{'f' * 5000}]\n",
    ],
    ids=["method", "games", "base", "brackets", "signs", "numbers"],
)
def test_code_that_is_hard_to_parse_is_entered(take, code):
    students = take({"ann/agent.py": code, "bo/agent.py": AGENT})
    assert [bool(student.agent) for student in students.values()] == [True, True]


@pytest.mark.parametrize(
    "manifest",
    ['run = "stdio:sh a\\u0000"', f'run = "stdio:sh {"a" * 200_000}"', f"run = {'[' * 5000}"],
    ids=["null", "long", "deep"],
)
def test_a_manifest_that_cannot_be_run_refuses_only_its_student(take, manifest):
    students = take({"ann/agent.toml": manifest, "bo/agent.py": AGENT})
    assert [bool(student.agent) for student in students.values()] == [False, True]


def test_an_error_that_nobody_foresaw_refuses_only_its_student(take, monkeypatch):
    def fail_for_ann(spec):
        return 1 / (spec.name != "ann") and []

    monkeypatch.setattr(finding, "withheld_imports", fail_for_ann)
    ann, bo = take({"ann/agent.py": AGENT, "bo/agent.py": AGENT}).values()
    assert "ZeroDivisionError" in ann.submission.problem
    assert bo.agent


def test_what_is_left_out_is_listed(take):
    names = ["report.pdf", ".weights", ".git/HEAD", ".git/config", "env/pyvenv.cfg", "env/lib/a.py"]
    litter = [".DS_Store", "__pycache__/agent.pyc"]
    files = {f"ann/{name}": "" for name in [*names, *litter]} | {".git/HEAD": ""}
    ann, bo = take(files | {"ann/agent.py": AGENT, "bo/agent.py": AGENT}).values()
    (note,) = ann.submission.notes
    listed = note.removesuffix(".").partition(": ")[2].split(", ")
    assert sorted(listed) == [".git", ".weights", "env", "report.pdf"]
    assert not bo.submission.notes


@pytest.mark.parametrize(
    ("link", "target", "entered"),
    [
        ("key.txt", "../private/key.py", "mine"),
        ("data", "../private", "mine"),
        ("key.py", "../private/key.py", "mine/agent.py"),
    ],
)
def test_a_snapshot_follows_no_link_out_of_its_folder(terminal, link, target, entered):
    terminal.write("private/key.py", "SECRET = 1")
    terminal.write("mine/agent.py", f"import key\n{AGENT}")
    (terminal.folder / "mine/alias.txt").symlink_to("agent.py")
    assert parse_agent(entered, terminal.folder).files
    (terminal.folder / "mine" / link).symlink_to(target)
    with pytest.raises(SpecError, match="outside the agent's folder"):
        parse_agent(entered, terminal.folder)
