"""`export --site`."""

import contextlib
import json
import re
import sqlite3
import sys
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect
from typer.testing import CliRunner

from plyground_cli.app import make_app
from plyground_games.catalogue import GAMES
from support.browser import AWKWARD, links_in, on_board
from support.own_game import Numbers
from support.terminal import PLYGROUND


@pytest.mark.slow
def test_a_copy_has_every_page_that_it_links_and_works_from_disk(results, page):
    results.run("export", "--site", "site")
    files = [path for path in (results.folder / "site").rglob("*.*") if path.name[0] != "."]
    assert sum(bool(re.fullmatch(r"matches-\d+\.html", path.name)) for path in files) == 36
    for path in files:
        text = path.read_text()
        assert "PRIVATE WORDS" not in text
        for link in links_in(text) if path.suffix == ".html" else []:
            assert path.parent / link in files

    page.goto((results.folder / "site/index.html").as_uri())
    page.get_by_title(f"alphabeta against {AWKWARD}").click()
    page.get_by_label("Replay match").first.click()
    expect(page.locator("#board svg")).to_be_visible()
    page.keyboard.press("Home")
    page.keyboard.press("ArrowRight")
    expect(on_board(page, ".piece > *")).to_have_count(1)
    expect(page.locator(".top nav a")).to_have_text(["Leaderboard", "Tournaments"])


@pytest.mark.slow
def test_a_copy_replaces_an_earlier_one_and_nothing_else(results, page):
    results.write("notes/plan.txt", "mine")
    assert "holds other files" in results.refused("export", "--site", "notes")
    assert "is a file" in results.refused("export", "--site", "notes/plan.txt")

    results.run("export", "--site", "site")
    results.write("site/CNAME", "course.example")
    results.run("run", "-g", "coins:n=8", "-a", "alphabeta", "random", "--rounds", 1, "--seed", 1)
    results.run("export", "--site", "site", "--review")
    site = results.folder / "site"
    assert sorted(path.name for path in site.glob("matches-*")) == [
        "matches-37.html",
        "matches-38.html",
    ]
    assert (site / "CNAME").read_text() == "course.example"
    page.goto((site / "matches-37.html").as_uri())
    expect(page.locator("#review-summary")).to_contain_text("as judged by alphabeta")


@pytest.mark.slow
def test_a_game_with_no_picture_is_shown_as_its_own_text(results, page, monkeypatch):
    class Plain(Numbers):
        def state(self, position):
            return json.dumps(position)

    monkeypatch.setitem(sys.modules, "plain_rules", SimpleNamespace(Plain=Plain))
    monkeypatch.setitem(GAMES, "numbers", "plain_rules:Plain")
    with contextlib.closing(sqlite3.connect(database := results.folder / "plyground.db")) as db, db:
        db.execute("UPDATE tournaments SET game = 'numbers'")
        db.execute("UPDATE matches SET moves = ?", [json.dumps([["3", 0, 0.1, None]])])
    words = ["export", "--site", str(results.folder / "site"), "--db", str(database)]
    with ThreadPoolExecutor() as threads:  # Playwright has this thread's event loop.
        threads.submit(CliRunner().invoke, make_app(), words, catch_exceptions=False).result()
    page.goto((results.folder / "site/matches-1.html").as_uri())
    expect(page.locator("#board pre")).to_contain_text("Row(left=11")


@pytest.mark.slow
@pytest.mark.parametrize("is_first", [True, False], ids=["a first copy", "a later one"])
def test_a_copy_that_was_killed_is_written_again_and_leaves_nothing_behind(results, is_first):
    site = results.folder / "site"
    if not is_first:
        results.run("run", "-g", "coins:n=3", "-a", "greedy", "random", "--rounds", 1)
        results.run("export", "--site", "site")
    # It is killed outright, just after it has written a match's page.
    dying = """
        import os, pathlib, plyground_cli.app
        write = pathlib.Path.write_bytes
        def write_and_die(path, content):
            write(path, content)
            if path.name.startswith("matches-"):
                os.kill(os.getpid(), 9)
        pathlib.Path.write_bytes = write_and_die
        plyground_cli.app.main()
    """
    results.command = (sys.executable, results.write("dying.py", dying))
    results.run("export", "--site", "site", "--tournament", 1, status=-9)
    results.command = PLYGROUND
    results.run("run", "-g", "coins:n=4", "-a", "greedy", "random", "--rounds", 1)
    results.run("export", "--site", "site")
    assert len(list(site.glob("matches-*"))) == 2
    results.run("export", "--site", "site", "--tournament", 1)
    assert len(list(site.glob("matches-*"))) == 36


@pytest.mark.slow
def test_a_copy_does_not_overwrite_a_file_that_was_put_in_its_folder(results):
    results.run("export", "--site", "site")
    results.run("run", "-g", "coins:n=3", "-a", "greedy", "random", "--rounds", 1)
    mine = results.write("site/matches-37.html", "mine")
    for _ in range(2):
        assert "which it did not write" in results.refused("export", "--site", "site")
    assert mine.read_text() == "mine"
