"""Installs a copy of the project where the checkout cannot be seen, and plays the demo."""

import re
import subprocess
import sys

import pytest

from support.checkout import copy_checkout
from support.documents import block_with
from support.outside import ROOT, need_program
from support.terminal import reasons

pytestmark = [pytest.mark.install, pytest.mark.timeout(600)]


@pytest.fixture(autouse=True)
def only_what_is_imported_is_compiled(monkeypatch):
    monkeypatch.setenv("PIP_COMPILE", "no")


def wheel_of(source):
    subprocess.run([sys.executable, "-m", "build", "-o", source.parent, source], check=True)
    (wheel,) = source.parent.glob("*.whl")
    return wheel


def git_url_of(source):
    git = [need_program("git"), "-C", source, "-c", "user.name=test", "-c", "user.email=test@test"]
    for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "Everything"]):
        subprocess.run([*git, *words], check=True)
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("package", [wheel_of, git_url_of])
def test_an_installed_copy_plays_the_demo(terminal, tmp_path_factory, package):
    elsewhere = tmp_path_factory.mktemp("installed")
    requirement = package(copy_checkout(elsewhere / "source"))
    subprocess.run([sys.executable, "-m", "venv", elsewhere / "venv"], check=True)
    install = [elsewhere / "venv/bin/pip", "install", "-q", "-c", ROOT / "constraints.txt"]
    subprocess.run([*install, requirement], check=True)

    terminal.command = [elsewhere / "venv/bin/plyground"]
    assert terminal.json("demo", "--rounds", 1)["matches"] == 20
    assert {match["reason"] for match in terminal.json("matches")} == {"rules"}
    assert terminal.json("solve", "othello", "--with", "alphabeta:depth=2,eval=learned")[
        "best_moves"
    ]
    assert terminal.json("train", "-g", "tictactoe", "--positions", 2000, "-o", "m.json")["proven"]
    assert "pip install 'chess" in terminal.refused("perft", "chess", 1)
    assert "chess" in [game["name"] for game in terminal.json("games")]
    terminal.run("export", "--site", "site")
    assert "alphabeta" in (terminal.folder / "site/index.html").read_text()


def test_make_demo_on_a_fresh_copy_prints_what_the_readme_shows(terminal, tmp_path):
    source = copy_checkout(tmp_path / "source")
    done = subprocess.run(["make", "demo"], cwd=source, capture_output=True, text=True, check=True)
    assert block_with("README.md", "text", "160 matches") in done.stdout
    standings, by_seat = done.stdout.split("Won-drawn-lost by seat:")
    order = re.findall(r"(?m)^\d  (\S+)", standings)
    assert re.findall(r"(?m)^\d  (\S+)", by_seat) == order
    assert order.index("alphabeta") < order.index("minimax")
    assert (len(order), order[-1]) == (5, "random")
    matches = terminal.here("matches", "--db", source / "plyground.db")
    assert reasons(matches) == ["rules"] * 160
