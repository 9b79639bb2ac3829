"""The pages, for more than two seats, moves made at once and ranking by utility."""

import contextlib
import re

import pytest
from playwright.sync_api import expect

from plyground_games import load_game
from plyground_games.notebooks import match_html
from support.browser import api, is_wider_than_its_window, on_board, pages_of
from support.onlooker import grpc_answers, web_answers
from support.terminal import Terminal, wait_until

NAMES = ["pupil-a", "pupil-b", "pupil-c"]


def answer_all(moves):
    for agent, move in moves.items():
        agent.answer(agent.expect("turn"), move)


def seated(server, names):
    """Join the agents, ready them for a match, and return them in the order of their seats."""
    agents = [server.join(name, max_seats=len(names)) for name in names]
    return readied(agents)


def readied(agents):
    starts = {agent: agent.get_ready() for agent in agents}
    return sorted(starts, key=lambda agent: starts[agent].seat)


@pytest.fixture(scope="module")
def tron(tmp_path_factory):
    """A server with pseudonyms. In its first match the third seat forfeits, and the first wins."""
    with (
        pytest.MonkeyPatch.context() as patch,
        contextlib.closing(Terminal(tmp_path_factory.mktemp("tron"))) as terminal,
    ):
        patch.setenv("PLYGROUND_CONFIG", str(terminal.folder / "config"))
        options = ["--opening-plies", 0, "--move-time", "5m", "--rounds", 1, "--pseudonyms"]
        server = terminal.serve("-g", "tron:seats=3,size=5", *options, web=True)
        first, second, third = agents = seated(server, NAMES)
        answer_all({first: "up", second: "down", third: "pupil-c was here"})
        for own, other in [("left", "right"), ("down", "up"), ("down", "up"), ("down", "up")]:
            answer_all({first: own, second: other})
        answer_all({first: "down", second: "pupil-b too"})
        for agent in agents:
            agent.expect("match_end")
        answer_all(dict.fromkeys(readied(agents)))
        wait_until(lambda: api(f"{pages_of(server)}/api/matches/2")["moves"])
        yield server


@pytest.mark.slow
def test_a_match_shows_every_seat_and_steps_through_joint_moves(page, tron):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(f"{pages_of(tron)}/matches/1")
    endings = [
        "1st · utility 1",
        "3rd · utility -1 · illegal move",
        "3rd · utility -1 · illegal move",
    ]
    expect(page.locator(".seat .ending")).to_have_text(endings)
    expect(page.locator("#moves button").first).to_have_text("1.up · down · (forfeit)")
    expect(page.locator("#moves button")).to_have_count(5)
    expect(page.locator("#review-summary")).to_be_hidden()
    assert not is_wider_than_its_window(page)
    page.keyboard.press("Home")
    expect(page.locator(".seat.to-move")).to_have_count(3)
    expect(on_board(page, ".piece.stroke-paper > *")).to_have_count(0)
    page.keyboard.press("ArrowRight")
    expect(page.locator("#status")).to_contain_text(re.compile("played up.*played down.*has left"))
    expect(page.locator(".seat.to-move")).to_have_count(2)
    expect(on_board(page, ".piece.stroke-paper > *")).to_have_count(1)


@pytest.mark.slow
def test_lists_give_places_and_a_live_match_has_every_seat(page, tron):
    site = pages_of(tron)
    page.goto(f"{site}/tournaments/1/matches")
    expect(page.locator(".lineup small:first-child")).to_have_text(["1st", "3rd", "3rd"])
    expect(page.locator(".ticker .placed")).to_have_count(3)
    page.locator(".ticker a").click()
    expect(page.locator(".seat.to-move")).to_have_count(3)
    expect(page.locator("#moves button")).to_have_count(1)
    page.goto(site)
    expect(page.locator(".standings").locator("xpath=../..")).to_contain_text(
        "advantage over the last"
    )


@pytest.mark.slow
def test_moves_played_for_a_seat_are_not_in_its_time_use(tron):
    site = pages_of(tron)
    seats = api(f"{site}/api/matches/1")["seats"]
    reports = [api(f"{site}/api/tournaments/1/versions/{seat['version_id']}") for seat in seats]
    assert [report["time"]["moves"] for report in reports] == [5, 5, 0]


@pytest.mark.slow
def test_no_seat_undoes_a_pseudonym(tron):
    site = pages_of(tron)
    shown = web_answers(site) | grpc_answers(tron.channel)
    shown["the live match"] = str(api(f"{site}/api/matches/2"))
    assert [source for source, text in shown.items() if "pupil" in text] == []
    for source in ("the live match", "/matches/{id}", "/plyground.v1.ResultsService/GetMatch"):
        assert len(set(re.findall(r"player-\w+", shown[source]))) == len(NAMES)


@pytest.mark.slow
def test_a_static_copy_ranks_by_utility_with_a_payoff_matrix(page, terminal):
    terminal.write_agent("nice.py", "return 'C'")
    terminal.write_agent("nasty.py", "return 'D'")
    terminal.run("run", "-g", "dilemma:rounds=4", "-a", "nice.py", "nasty.py", "--rounds", 1)
    terminal.run("export", "--site", "site", "--review")
    page.goto((terminal.folder / "site/index.html").as_uri())
    expect(page.locator(".standings .elo")).to_contain_text(["20.00", "0.00"])
    expect(page.get_by_label("Payoff matrix").locator("td a")).to_contain_text(["20.00", "0.00"])
    page.locator(".ticker a", has_text="20 : 0").click()
    expect(page.locator(".seat .ending")).to_have_text(["1st · utility 20", "2nd · utility 0"])
    expect(on_board(page, ".cell.fill-ink > *")).to_have_count(4)
    expect(page.locator("#moves button")).to_have_count(4)


@pytest.mark.slow
def test_a_person_plays_tron_from_the_fourth_seat_and_the_others_play_on(page, tron):
    page.goto(f"{pages_of(tron)}/play")
    expect(page.locator("[name=seat] option:not([disabled])")).to_have_count(3)
    for name, value in {"game": "tron:seats=4", "opponent": "random", "seat": "fourth"}.items():
        page.select_option(f"[name={name}]", value)
    page.get_by_role("button", name="Start").click()
    expect(page.locator(".seat bdi")).to_have_text(["random 1", "random 2", "random 3", "You"])
    page.locator("[data-target='89']").click()  # The cell to the left.
    expect(page.locator("#moves button")).to_have_text(re.compile(r"1\.(\w+ · ){3}left"))
    page.get_by_role("button", name="Resign").click()
    expect(page.locator("#resign")).to_be_hidden()
    expect(page.locator("#moves button").nth(1)).to_contain_text("forfeit")


def test_a_seat_that_the_game_lacks_is_refused(tron):
    challenge = {"game": "dilemma", "opponent": "random", "seat": "third"}
    assert "no third seat" in api(f"{pages_of(tron)}/api/play", challenge, status=400)["detail"]


def test_a_notebook_draws_tron_and_steps_once_for_a_joint_move():
    game = load_game("tron:seats=3")
    html = match_html(game, ["up", "down", "forfeit", "left", "right"], "A match")
    assert all(f"fill-{seat}" in html for seat in ("first", "second", "third"))
    captions = ["Ply 1 of 2: up, down, forfeit", "Ply 2 of 2: left, right"]
    assert re.findall(r"Ply [^<]*", html) == captions
