"""An agent that is a package, and a zip that holds one agent."""

import pytest

from plyground_agents.bundles.entry_rules import EntryRules, entry_pattern
from plyground_app.submissions.intake import is_export, unpack_submissions
from plyground_app.submissions.named import read_agent
from plyground_games import SpecError
from support.classes import AGENT, agent_that, zipped
from support.ladder import needs_sandbox

INIT = {"agent/__init__.py": "from .program import Mine"}
RELATIVE = INIT | {
    "agent/program.py": agent_that("pick", before="from .util.x import pick"),
    "agent/util/__init__.py": "",
    "agent/util/x.py": "pick = min",
}
ABSOLUTE = INIT | {
    "agent/program.py": agent_that(
        "open('book.txt').close()", before="from agent.x import pick\nimport x, common"
    ),
    "agent/x.py": "pick = min",
    "agent/book.txt": "",
    "common.py": "",
}


def taken(folder, files, entry=""):
    (folder / "given.zip").write_bytes(zipped(files))
    rules = EntryRules(entry_pattern(entry))
    with unpack_submissions([folder / "given.zip"], rules, runs_here=True) as intake:
        return {student.submission.student: student.submission for student in intake.students}


@pytest.mark.slow
@needs_sandbox
def test_a_package_plays_from_a_zip_alone_or_in_an_export(terminal):
    export = {"a_1001_1_s.zip": zipped(ABSOLUTE)}
    for name, files in {"relative": RELATIVE, "absolute": ABSOLUTE, "export": export}.items():
        (terminal.folder / f"{name}.zip").write_bytes(zipped(files))
    options = ["-g", "coins:n=3", "--rounds", 1]
    checks = terminal.json("check", "relative.zip", "absolute.zip", "export.zip", *options)
    assert {check["agent"] for check in checks if check["ok"]} == {"relative", "absolute", "1001"}
    matches = terminal.duel("relative.zip", rival="absolute.zip")
    assert [match["reason"] for match in matches] == ["rules", "rules"]


@pytest.mark.parametrize(
    ("files", "entries"),
    [
        (RELATIVE, {"given": "agent/program.py"}),
        (RELATIVE | {"spare/program.py": AGENT}, {"given": "agent/program.py"}),
        (RELATIVE | {"agent/dummy.py": AGENT}, {"given": "agent/program.py"}),
        ({"mine.py": f"import helper\n{AGENT}", "helper.py": ""}, {"given": "mine.py"}),
        ({"a.py": AGENT, "b.py": ""}, {"a": "a.py", "b": "b.py"}),
        ({"1/a/agent.py": "", "1/b/agent.py": AGENT, "2.py": ""}, {"1": "b/agent.py", "2": "2.py"}),
        ({"1/a/agent.py": AGENT, "1/b/agent.py": AGENT, "2.py": ""}, {"1": "", "2": "2.py"}),
    ],
)
def test_a_tie_is_broken_by_evidence_or_not_at_all(tmp_path, files, entries):
    assert {id: each.entry for id, each in taken(tmp_path, files).items()} == entries


@pytest.mark.parametrize("entry", ["agent/__init__.py", r".\agent\__init__.py", "agent/"])
def test_an_entry_may_be_a_path(tmp_path, entry):
    files = INIT | {"agent/program.py": "", "other/__init__.py": ""}
    (submission,) = taken(tmp_path, {"x_6001_1_s.zip": zipped(files)}, entry).values()
    assert (submission.entry, submission.notes) == ("agent/__init__.py", ())
    with pytest.raises(SpecError, match="a path within a submission"):
        entry_pattern(f"../{entry}")


def test_a_packages_own_folder_is_one_agent_and_keeps_its_name(terminal):
    for name, text in RELATIVE.items():
        terminal.write(f"work/{name}", text)
    assert not is_export(terminal.folder / "work/agent")
    for path in ("work", "work/agent"):
        assert read_agent(path, terminal.folder).stored_entry == "agent/program.py"
