"""The commands and examples that the pages give, run as they are shown."""

import io
import re
import shlex
import subprocess
import sys
import zipfile
from html import unescape

import pytest
from playwright.sync_api import expect

from plyground_agents.transport.tokens import admin_token_path
from plyground_app import wheel
from plyground_app.browsing.connecting import invitation_to
from plyground_games import load_game_file
from plyground_server.queries.tournaments import read_tournament
from support.browser import api, fetch, in_both_browsers, pages_of
from support.outside import ROOT, need_program
from support.stored import create, writing
from support.terminal import wait_until


def words_of(page, selector, line=0, **replacements):
    """The arguments of a command on the page, with its placeholders filled in."""
    words = shlex.split(page.locator(selector).inner_text().splitlines()[line])
    return [replacements.get(word, word) for word in words[1:]]


def text_of(html, id):
    return unescape(re.search(f'<pre id="{id}">(.*?)</pre>', html, re.DOTALL)[1])


@pytest.mark.slow
@in_both_browsers
def test_connect_enters_an_agent_in_just_the_tournaments_that_it_names(page, terminal):
    server = terminal.serve("--join-code-file", "code", web=True)
    page.goto(site := pages_of(server))
    terminal.run(*words_of(page, "#create"))
    for game in ("coins:n=9", "coins:n=5"):
        terminal.run("tournament", "create", "-g", game, "--open", "--server", server.address)
    wait_until(lambda: "tournament 3" in fetch(f"{site}/connect")[1])

    page.goto(f"{site}/connect?tournament=1")
    expect(page.locator("#entered a")).to_have_text(["tournament 1"])
    page.locator("#others").get_by_role("link", name="tournament 2").click()
    expect(page.locator("#entered a")).to_have_text(["tournament 3", "tournament 2"])
    code = (terminal.folder / "code").read_text().strip()
    assert code not in page.content()
    terminal.run(*words_of(page, "#write"))
    terminal.start(*words_of(page, "#join", CODE=code)).wait_for("Connected as my-agent")
    entered = {each["id"]: each["agents"] for each in api(f"{site}/api/tournaments")["items"]}
    assert entered == {1: [], 2: ["my-agent"], 3: ["my-agent"]}


def test_a_starter_is_promised_no_game_of_more_seats(terminal):
    with writing(terminal) as session:
        games = ["pig", "pig:seats=3", "chess"]
        ids = [create(session, "round-robin", [], game, open=True) for game in games]
        two, three, chess = tournaments = [read_tournament(session, id) for id in ids]
    assert invitation_to(two.id, tournaments).entered == [two]
    assert invitation_to(three.id, tournaments).entered == [two, three]
    assert invitation_to(chess.id, tournaments).extra == "chess"


def test_connect_names_every_version_of_the_rules_that_an_agent_needs(terminal):
    kalah = (ROOT / "examples/kalah.py").read_text()
    games = [load_game_file(terminal.write("k.py", kalah + end)) for end in ("", "# Edited.\n")]
    with writing(terminal) as session:
        ids = [create(session, "round-robin", [], game.spec, open=True) for game in games]
        tournaments = [read_tournament(session, id) for id in ids]
    invitation = invitation_to(ids[0], tournaments)
    assert invitation.entered == tournaments
    assert invitation.rules_hashes == sorted(game.rules_hash for game in games)


@pytest.mark.slow
def test_an_awaited_agent_is_given_its_game_and_a_wrong_one_stops_nothing(page, terminal):
    field = ["-g", "tictactoe", "-a", "remote:ann", "random", "--fixed", "--rounds", 1]
    server = terminal.serve(*field, web=True)
    wait_until(lambda: 'id="awaited"' in fetch(f"{pages_of(server)}/connect")[1])
    terminal.run("init", "wrong.py", "--game", "connect4")
    assert "and not tictactoe" in terminal.refused(
        "agent", "ann=wrong.py", "--server", server.address
    )

    page.goto(f"{pages_of(server)}/connect")
    terminal.run(*words_of(page, "#write"))
    terminal.start(*words_of(page, "#join", **{"my-agent=mine.py": "ann=mine.py"}))
    server.wait_for("Finished tournament 1")


@pytest.mark.slow
@in_both_browsers
def test_an_agents_page_replays_its_forfeit_from_this_server(page, site, terminal):
    page.goto(site)
    page.locator("#standings").get_by_role("link", name="crasher").click()
    shown = terminal.json(*words_of(page, "#replay-command"))  # Its folder has no database.
    assert "crasher" in (shown[0]["first"], shown[0]["second"])
    assert shown[0]["reason"] == "crash"


def test_a_shared_page_gives_each_visitor_the_address_that_they_used(site):
    rows = api(f"{site}/api/tournaments/1/leaderboard")["standings"]
    url = f"{site}/tournaments/1/versions/{rows[-1]['version_id']}"
    local, remote = (fetch(url, host=host)[1] for host in ("localhost", "192.0.2.7"))
    assert re.search(r"--server localhost:\d+$", text_of(local, "replay-command"))
    assert re.search(r"--server 192.0.2.7:\d+ --plaintext$", text_of(remote, "replay-command"))


def test_no_command_is_advised_where_no_referee_would_answer_it(results):
    site = pages_of(results.start("serve", "--read-only", "--web-port", 0))
    rows = api(f"{site}/api/tournaments/1/leaderboard")["standings"]
    text = fetch(f"{site}/tournaments/1/versions/{rows[-1]['version_id']}")[1]
    assert "Logs are not on these pages" in text
    assert "plyground replay" not in text


@pytest.mark.slow
def test_the_admin_of_a_forwarded_port_is_told_to_give_the_token(terminal):
    server = terminal.serve("--advertise", "localhost:1", web=True)
    command = text_of(fetch(pages_of(server))[1], "create").replace("localhost:1", server.address)
    assert "FILE" in command
    terminal.run(*shlex.split(command.replace("FILE", str(admin_token_path())))[1:])


@pytest.mark.slow
@in_both_browsers
def test_the_api_pages_examples_run_and_its_links_answer(page, site):
    def output_of(*command):
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    page.goto(f"{site}/api")
    program = page.locator("#python").inner_text()
    assert output_of(sys.executable, "-c", program).startswith("1 alphabeta ")
    assert '"standings"' in output_of(need_program("curl"), *words_of(page, "#curl"))
    links = [link.get_attribute("href") for link in page.locator(".routes a").all()]
    assert len(links) == page.locator(".routes dt").count() - 1  # A round robin has no ties.
    for link in links:
        assert link.endswith("/review") or api(site + link)  # A review takes seconds.


def test_the_wheel_that_connect_installs_has_the_packages_files_and_no_others(site, tmp_path):
    url = text_of(fetch(f"{site}/connect")[1], "install-commands").split()[-1]
    pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--no-index"]
    subprocess.run([*pip, "--dest", tmp_path, url], check=True)
    names = zipfile.ZipFile(tmp_path / wheel.wheel_name()).namelist()
    listing = [need_program("git"), "ls-files", "--cached", "--others", "--exclude-standard"]
    found = subprocess.check_output(listing, cwd=ROOT, text=True).splitlines()
    own = [path for path in found if re.match(r"\w+/plyground(_\w+)?/", path)]
    expected = {path.partition("/")[2] for path in own if (ROOT / path).exists()}
    assert {name for name in names if ".dist-info/" not in name} == expected


def test_a_wheel_leaves_out_what_was_left_in_a_packages_folder(terminal, monkeypatch):
    strays = ["plyground.db", "admin-token", ".env", "marks.json", "static/roster.csv"]
    for name in ["__init__.py", *strays]:
        terminal.write(f"a_package/{name}", "")
    (terminal.folder / "a_package/link.py").symlink_to(terminal.write("solution.py", ""))
    monkeypatch.syspath_prepend(terminal.folder)
    monkeypatch.setattr(wheel, "_PACKAGES", ["a_package"])
    names = zipfile.ZipFile(io.BytesIO(wheel.build_wheel())).namelist()
    assert [name for name in names if ".dist-info/" not in name] == ["a_package/__init__.py"]
