"""An adapter wraps submissions that have a course's own interface."""

from dataclasses import replace

import pytest

from plyground_agents.bundles.adapter_files import read_adapter
from plyground_agents.bundles.entry_rules import EntryRules, entry_pattern
from plyground_app.submissions.finding import find_agent
from plyground_app.submissions.intake import unpack_submissions
from plyground_app.submissions.named import read_agent
from plyground_games import SpecError
from support.classes import zipped
from support.ladder import Ladder, needs_sandbox

ADAPTER = """\
from agent import Agent as Student
from plyground_agents import Agent

class Adapter(Agent):
    max_seats = 3
    games = ["coins"]

    def choose(self, turn):
        return Student().action(turn.moves)
"""
WITH_RULES = f"import numpy\nfrom referee import Colour\n{ADAPTER}"
ANY_NAME = WITH_RULES.replace(
    "from agent import Agent as Student",
    "from plyground_agents import import_submission\nStudent = import_submission().Agent",
)
PROGRAM = "class Agent:\n    def action(self, moves):\n        return moves[0]\n"
RULES_COPY = {"referee/__init__.py": "", "referee/agent/__init__.py": "class Agent: ..."}


def package(folder, program=PROGRAM):
    return {f"{folder}__init__.py": "from .program import Agent", f"{folder}program.py": program}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def rules_of(folder, source, entry=""):
    adapter = read_adapter(write(folder, {"adapter.py": source}) / "adapter.py", ["referee"])
    return EntryRules(entry_pattern(entry), adapter, tuple(RULES_COPY))


@pytest.mark.parametrize(
    ("adapter", "entry", "files", "expected"),
    [
        (WITH_RULES, "", package("agent/") | package("random_agent/"), "agent/__init__.py"),
        (WITH_RULES, "", package("project/agent/") | RULES_COPY, "agent/__init__.py"),
        (WITH_RULES, "", package(""), "agent/__init__.py"),
        (WITH_RULES, "", package("") | RULES_COPY, "agent/__init__.py"),
        (WITH_RULES, "", {"referee/agent.py": PROGRAM}, "agent.py"),  # Only its name is the rules'.
        (WITH_RULES, "", RULES_COPY, "only a copy of the game's rules"),
        (WITH_RULES, "", package("") | {"agent.py": PROGRAM}, "agent/__init__.py"),
        (WITH_RULES, "", {"agent/agent.py": PROGRAM}, "agent.py"),
        (WITH_RULES, "", package("agent/") | package("old/agent/"), "agent/__init__.py"),
        (WITH_RULES, "", package("a/agent/") | package("b/agent/"), "several agents (a/agent/"),
        (WITH_RULES, "b/agent/", package("a/agent/") | package("b/agent/"), "agent/__init__.py"),
        (WITH_RULES, "program.py", package("src/agent/"), "agent/program.py"),
        (WITH_RULES, "", package("mine/") | RULES_COPY, "no agent/__init__.py or agent.py, which"),
        (
            WITH_RULES.replace("from agent ", "from agent.program "),
            "",
            {"src/agent/program.py": PROGRAM},
            "agent/program.py",
        ),
        (ANY_NAME, "", package("red/") | RULES_COPY | {"util/__init__.py": ""}, "red/__init__.py"),
        (ANY_NAME, "", {"red.py": PROGRAM, "util/__init__.py": ""}, "red.py"),
        (ANY_NAME, "", package("", "import red.util") | {"util.py": ""}, "red/__init__.py"),
        (ANY_NAME, "", package("src/red/") | package("spare/"), "several agents (spare/"),
        (ANY_NAME, "team_*", package("team_red/") | package("spare/"), "team_red/__init__.py"),
    ],
    ids=lambda value: "",
)
def test_the_root_is_found_or_the_reason_is_given(tmp_path, adapter, entry, files, expected):
    rules, folder = rules_of(tmp_path, adapter, entry), write(tmp_path / "student", files)
    if " " in expected:
        with pytest.raises(SpecError) as raised:
            find_agent(folder, rules, "1", runs_here=True)
        assert expected in str(raised.value)
    else:
        agent = find_agent(folder, rules, "1", runs_here=True).agent
        assert (agent.stored_entry, agent.max_seats, agent.games) == (expected, 3, ("coins",))


@pytest.mark.parametrize(
    ("adapter", "files", "students"),
    [
        (WITH_RULES, package("agent/") | RULES_COPY | {"team.py": ""}, ["given"]),
        (WITH_RULES, package("agent/") | package("old/agent/"), ["given"]),
        (WITH_RULES, package(""), ["given"]),
        (WITH_RULES, package("a/agent/") | package("b/"), ["a", "b"]),
        (
            WITH_RULES,
            package("agent/") | package("a/agent/") | package("b/agent/"),
            ["a", "agent", "b"],
        ),
        (ANY_NAME, package("red/") | RULES_COPY, ["given"]),
        (ANY_NAME, package("blue/") | package("red/"), ["blue", "red"]),
    ],
    ids=lambda value: "",
)
def test_one_student_is_told_from_a_class(tmp_path, adapter, files, students):
    (tmp_path / "given.zip").write_bytes(zipped(files))
    for export in (tmp_path / "given.zip", write(tmp_path / "given", files)):
        with unpack_submissions([export], rules_of(tmp_path, adapter), runs_here=True) as intake:
            assert [student.agent.name for student in intake.students] == students


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("class Adapter(:", "line 1"),
        (PROGRAM, "needs a subclass of Agent"),
        (ADAPTER.replace("from agent", "from .agent"), "relative import"),
        (ADAPTER.replace("from agent", "from referee"), "imports nothing from a submission"),
    ],
)
def test_a_faulty_adapter_is_refused(tmp_path, source, words):
    with pytest.raises(SpecError, match=words):
        rules_of(tmp_path, source)


def test_one_upload_from_an_export_is_read_as_it_is_there(tmp_path):
    upload = tmp_path / "student_1003_7001_project.zip"
    upload.write_bytes(zipped(package("")))
    with unpack_submissions([upload], rules_of(tmp_path, ADAPTER), runs_here=True) as intake:
        assert [student.agent.name for student in intake.students] == ["1003"]


def test_a_part_of_another_package_is_not_noted_as_a_copy(tmp_path):
    rules = replace(rules_of(tmp_path, ADAPTER), rules_paths=())
    folder = write(tmp_path / "solution", package("agent/") | RULES_COPY)
    assert not find_agent(folder, rules, "1", runs_here=True).notes


def test_a_named_agent_is_wrapped_only_if_it_says_so(tmp_path):
    write(tmp_path, {"adapter.py": ADAPTER, "agent.py": PROGRAM} | package("solution/agent/"))
    (tmp_path / "old.zip").write_bytes(zipped(package("")))
    for path, entry in [
        ("solution", "agent/__init__.py"),
        ("solution/agent", "agent/__init__.py"),
        ("old.zip", "agent/__init__.py"),
        ("agent.py", "agent.py"),
    ]:
        agent = read_agent(f"model={path}:adapter=adapter.py", tmp_path)
        assert (agent.name, agent.stored_entry, agent.max_seats) == ("model", entry, 3)
    assert read_agent("agent.py", tmp_path).adapter is None
    with pytest.raises(SpecError, match=r"There is no adapter .*adaptor.py"):
        read_agent("solution:adapter=adaptor.py", tmp_path)


@needs_sandbox
@pytest.mark.slow
def test_a_class_plays_through_its_adapter_which_is_part_of_each_version(terminal):
    adapter = terminal.write("course/adapter.py", ADAPTER)
    own_adapter = "from adapter import pick\n" + PROGRAM.replace("moves[0]", "pick(moves)")
    files = package("solution/agent/") | package("class/good/agent/", own_adapter)
    files |= {"class/good/adapter.py": "pick = min", "class/good/.plyground/adapter.py": "1 / 0"}
    files |= package("class/bad/", PROGRAM.replace("[0]", "[99]"))
    files["class/plain.py"] = ADAPTER
    write(terminal.folder / "course", files)
    settings = """
        game = "coins:n=5"
        submissions = ["class"]
        references = ["model=solution:adapter=adapter.py"]
        rounds = 1
        """
    terminal.write("course/forgetful.toml", settings)
    terminal.write("course/course.toml", f'{settings}adapter = "adapter.py"')

    terminal.run("run", "course/course.toml", "--output", "marks.csv")
    marks = {mark["id"]: mark for mark in terminal.json("report")["marks"]}
    assert [sum(marks[id]["forfeits"].values()) for id in ("good", "bad")] == [0, 2]
    assert marks["plain"]["status"] == "not entered"
    feedback = (terminal.folder / "feedback/bad.txt").read_text()
    assert 'File "agent/program.py", line 3, in action' in feedback
    assert "was run with --adapter" in terminal.refused("run", "course/forgetful.toml")

    adapter.write_text(f"{ADAPTER}# Mended.\n")
    assert "The adapter has changed" in terminal.run("run", "course/course.toml").stderr
    again = {mark["id"]: mark for mark in terminal.json("report")["marks"]}
    assert again["good"]["code_hash"] == marks["good"]["code_hash"]
    matches = terminal.read("matches")
    assert len(matches) == 8

    checked = terminal.json("check", "course/course.toml", "course/class/good", "--rounds", 1)
    assert [(check["agent"], check["ok"]) for check in checked] == [("good", True)]
    adapter.unlink()
    terminal.run("replay", matches[0]["id"], "--rerun")


@needs_sandbox
@pytest.mark.slow
def test_a_ladder_wraps_uploads_and_its_zip_is_marked_with_the_adapter(terminal):
    terminal.write("adapter.py", ADAPTER)
    ladder = Ladder(terminal, "--rounds", 1, "--adapter", "adapter.py")
    team = ladder.team("red")
    assert "which the adapter needs" in team.submit(package("mine/")).report
    assert "+adapter-" in team.enter(package("project/agent/")).version
    write(terminal.folder / "work", package("agent/") | {"team.py": ""})
    terminal.run("submit", "work", "--server", ladder.server.address, "--token", team.token)

    terminal.run("admin", "download", "class.zip", "--server", ladder.server.address)
    run = ["run", "-g", "coins:n=5", "--submissions", "class.zip", "--reference", "random"]
    run += ["--rounds", 1, "--db", "marks.db"]
    assert "--adapter" in terminal.refused(*run)
    (mark,) = terminal.json(*run, "--adapter", "adapter.py")["marks"]
    assert (mark["status"], sum(mark["forfeits"].values())) == ("marked", 0)

    ladder.server.stop()
    forgetful = [word for word in ladder.options if "adapter" not in str(word)]
    assert "started with --adapter" in terminal.refused(
        "serve", *forgetful, "--port", 0, "--no-web"
    )
