"""The commands that users write, and those that are suggested to them, on Windows."""

import ast
import re

import pytest

from plyground_agents.spec import commands
from plyground_app.reading.settings import db_option
from plyground_app.starters.writing import StarterSettings, write_starter
from plyground_common import shell
from support.outside import ROOT


@pytest.fixture(autouse=True)
def windows(pretend):
    pretend("win32", shell, commands)


def write_program(path):
    path.write_text("#!/bin/sh\n")
    path.chmod(0o755)
    return path


@pytest.mark.parametrize(
    ("word", "quoted"),
    [
        (r"C:\Users\Zoë\class.db", r"C:\Users\Zoë\class.db"),
        (r"C:\Ada's work\class.db", '"C:\\Ada\'s work\\class.db"'),
        ("my work\\", r'"my work\\"'),
        ("coins:n=9,take=2", '"coins:n=9,take=2"'),
        ("@ada", '"@ada"'),
        ("", '""'),
        ("Ada's $5", "'Ada''s $5'"),
    ],
)
def test_a_suggested_word_is_quoted_for_the_shells_of_windows(word, quoted):
    assert db_option(word) == f" --db {quoted}"


def test_only_stored_commands_and_pages_are_always_quoted_for_posix():
    """The pages cannot know a visitor's shell, and PowerShell takes single quotes too."""
    sources = ROOT.glob("*/plyground_*/**/*.py")
    users = [path for path in sources if re.search(rb"\bimport shlex\b", path.read_bytes())]
    assert {f"{path.parent.name}/{path.name}" for path in users} == {
        "plyground_common/shell.py",
        "learning/runs.py",
        "plyground_web/addresses.py",
        "plyground_web/rendering.py",
    }


def test_a_starter_suggests_commands_in_double_quotes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = (tmp_path / "my agent.py").relative_to(tmp_path)
    written = write_starter(path, StarterSettings.of(game="coins"))
    assert written.next_commands[0] == 'plyground check "my agent.py"'
    assert written.next_commands[0] in path.read_text()
    assert written.next_commands[0] in ast.get_docstring(ast.parse(path.read_text()))


@pytest.mark.parametrize("argument", [r"C:\a\b", r"'\\host\a b'", r'"C:\a b\"'])
def test_a_backslash_is_part_of_a_path_in_any_quotes(tmp_path, argument):
    spec = commands.parse_program(f"stdio:cat {argument} {{depth}},depth=4", tmp_path)
    assert spec.words == ("cat", argument.strip("'\""), "4")


def test_a_program_is_found_and_frozen_without_its_suffix(tmp_path):
    write_program(tmp_path / "bot")  # As built for another system.
    program = write_program(tmp_path / "bot.exe")
    spec = commands.parse_program("stdio:./bot --fast", tmp_path)
    assert spec.words == ("./bot.exe", "--fast")
    assert list(spec.files.values()) == [program]


def test_a_batch_file_on_the_path_gets_the_suffix_that_starting_it_needs(tmp_path, monkeypatch):
    write_program(tmp_path / "npx.cmd")
    monkeypatch.setenv("PATH", str(tmp_path))
    assert commands.parse_program("stdio:npx bot", tmp_path).words == ("npx.cmd", "bot")
