"""The docs' examples, run as they are written."""

import csv
import json
import re
import sys

import pytest

from support.checkout import copy_checkout
from support.documents import PAGES, block_with, code_blocks, shell
from support.outside import ROOT, need_program


def enter_a_class_ladder(terminal, script):
    """Runs a student's commands against a ladder that has a roster, on loopback and without TLS."""
    if sys.platform != "linux":
        pytest.skip("Uploads need the sandbox.")
    terminal.write("roster.csv", "id,name\n1001,Student 1\n")
    ladder = ["--uploads", "--roster", "roster.csv", "--rounds", 1, "--db", "ladder.db"]
    server = terminal.serve("-g", "othello", "-a", "random", *ladder)
    server.wait_for("Uploads enter")
    terminal.run(
        "admin", "links", "http://localhost", "--server", server.address, "-o", "links.csv"
    )
    (student,) = csv.DictReader((terminal.folder / "links.csv").read_text().splitlines())
    script = script.replace("play.example.org:50051 --tls", server.address)
    return shell(script.replace("LINK", student["link"]), terminal.folder)


@pytest.mark.slow
def test_the_tutorial(terminal):
    """A Python block is saved under the name in its first line, and a diff is made in mine.py.

    Each line of a text block must have been printed by the commands before it. A `py` block is a
    notebook's cell.
    """
    page = (ROOT / "docs/tutorial.md").read_text()
    printed = ""
    for language, block in re.findall(r"^```(\w+)\n(.*?)^```", page, re.MULTILINE | re.DOTALL):
        lines = block.splitlines()
        if language == "python":
            terminal.write(lines[0].removeprefix("# "), block)
        elif language == "py":
            terminal.write("cell.py", block)
            shell("python cell.py", terminal.folder)
        elif "plyground submit" in block:
            assert "owls" in enter_a_class_ladder(terminal, block)
        elif language == "diff":
            removed, added = (line[1:] for line in lines)
            source = (terminal.folder / "mine.py").read_text()
            terminal.write("mine.py", source.replace(removed, added))
        elif language == "sh":
            script = block.replace("# exits with 1", "&& exit 1 || test $? = 1")
            printed = shell(f"exec 2>&1\n{script}", terminal.folder)
        else:
            for line in lines:
                assert " ".join(line.split()) in " ".join(printed.split())
    new, old = terminal.json("leaderboard", "--tournament", 2)["standings"]
    assert (new["agent"], old["agent"]) == ("mine", "old")
    assert new["version"] == terminal.json("versions", "mine")[0]["version"]
    assert new["wins"] > 2 * old["wins"]


def test_the_readme_gives_a_student_the_tutorials_commands():
    tutorial = "".join(code_blocks("docs/tutorial.md", "sh"))
    assert block_with("README.md", "text", "plyground submit") in tutorial
    assert block_with("README.md", "text", "plyground check").strip() in tutorial


def test_the_protocols_grpcurl_lines(terminal):
    need_program("grpcurl")
    server = terminal.serve("-g", "coins", "-a", "random", "minimax", "--open", "--rounds", 1)
    server.wait_for("coins, 2 matches")
    script = block_with("docs/protocol.md", "sh", "grpcurl")
    printed = shell(script.replace("localhost:50051", server.address), terminal.folder)
    listed, _, replies = printed.partition("{")
    registered, welcomed, board, page = json.loads("[{" + replies.replace("}\n{", "},{") + "]")
    assert "plyground.v1.AgentService" in listed
    assert registered["name"] == welcomed["events"][0]["welcome"]["name"] == "by-hand"
    assert {"minimax", "random"} <= {row["agent"] for row in board["standings"]}
    assert len(page["matches"]) == 1


@pytest.mark.slow
@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_python_apis_example(terminal, page):
    terminal.write_agent("mine.py")
    terminal.write("example.py", block_with(page, "python", "plyground.run"))
    assert re.search(r"1 +alphabeta:depth=\d", shell("python example.py", terminal.folder))


@pytest.mark.slow
def test_each_command_about_search_shows_what_its_comment_says(terminal):
    (terminal.folder / "examples").symlink_to(ROOT / "examples")
    for line in "".join(code_blocks("docs/search.md", "sh")).splitlines():
        assert line.partition("# ")[2] in shell(line, terminal.folder), line
    drawn = (terminal.folder / "two-ply.svg").read_text()
    assert drawn == (ROOT / "docs/two-ply.svg").read_text()


@pytest.mark.slow
def test_the_comparison_ends_in_the_sentence_that_is_shown(terminal):
    (command,), (sentence,) = (code_blocks("docs/compare.md", kind) for kind in ("sh", "text"))
    assert shell(command, terminal.folder) == sentence


def test_the_example_of_a_typed_tree(terminal):
    terminal.write("mine.txt", block_with("docs/trees.md", "text", "chance"))
    assert terminal.json("solve", "tree:mine.txt")["value"] == pytest.approx(2 / 3 * 9)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def test_the_pages_that_code_and_examples_name_exist():
    folders = [path.parent for path in ROOT.glob("*/plyground*/__init__.py")]
    files = [file for folder in folders for file in folder.rglob("*.py")]
    for file in [*files, *ROOT.glob("*.yml"), *ROOT.glob("examples/*.*")]:
        for page in re.findall(r"docs/[\w-]+\.md", file.read_text(encoding="utf-8")):
            assert (ROOT / page).exists(), file


@pytest.mark.install
@pytest.mark.timeout(600)
def test_the_lines_that_install_from_a_clone_and_build_a_wheel(tmp_path, monkeypatch):
    monkeypatch.setenv("PIP_COMPILE", "no")
    page = (ROOT / "docs/install.md").read_text()
    install, build = (re.search(rf"`(pip {verb} .*?)`", page)[1] for verb in ("install", "wheel"))
    clone = copy_checkout(tmp_path / "clone")
    script = block_with("docs/install.md", "sh", "venv") + f"{install}\n{build}\n"
    assert "connect4" in shell(f"{script}.venv/bin/plyground games", clone)
    assert list(clone.glob("plyground-*-py3-none-any.whl"))


def test_the_readme_lists_every_page():
    manual = (ROOT / "README.md").read_text().partition("## The manual")[2]
    listed = {ROOT / path for path in re.findall(r"\]\((.*?)\)", manual)}
    assert listed == set(PAGES) - {ROOT / "README.md"}


def test_the_architectures_diagram_names_every_package_and_no_other():
    (diagram,) = code_blocks("docs/architecture.md", "text")
    assert set(re.findall(r"─ (\w+)", diagram)) == {
        path.parts[-3] for path in ROOT.glob("*/plyground*/__init__.py")
    }
    inside = "".join(line for line in diagram.splitlines() if line.startswith("│"))
    packages = [path.parent.name for path in ROOT.glob("*/plyground*/*/__init__.py")]
    assert sorted(re.findall(r"\w+", inside)) == sorted(packages)
