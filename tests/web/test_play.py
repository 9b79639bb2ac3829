"""A person's match against a built-in agent."""

import re

import pytest
from playwright.sync_api import expect

from plyground_app.browsing.human_matches import offers_by_game
from plyground_games import load_game_file
from plyground_games.catalogue import GAMES
from support.browser import api, barriers_in, in_both_browsers, on_board
from support.outside import ROOT, needs_openspiel


def challenge(page, site, game, opponent, seat="first"):
    page.goto(f"{site}/play")
    for name, value in {"game": game, "opponent": opponent, "seat": seat}.items():
        page.select_option(f"[name={name}]", value)
    page.get_by_role("button", name="Start").click()


def wait_for_turn(page):
    """Return whether the person is to move, or False if the match is over."""
    expect(page.locator("#status")).to_contain_text(re.compile(r"Your move|won|A draw"))
    return "Your move" in page.locator("#status").inner_text()


@pytest.mark.slow
@in_both_browsers
def test_a_person_plays_a_whole_match_by_clicking_and_moves_no_rating(page, site):
    before = api(f"{site}/api/tournaments")
    challenge(page, site, "connect4", "alphabeta")
    while wait_for_turn(page):
        page.locator("#board [data-target]").first.click()
    expect(page.locator("#status")).to_contain_text("alphabeta\u2069 won.")
    moves = page.locator("#moves button").count()
    page.reload()
    expect(on_board(page, ".piece > *")).to_have_count(moves)
    expect(page.locator("#resign")).to_be_hidden()
    assert api(f"{site}/api/tournaments") == before


@pytest.mark.slow
@pytest.mark.parametrize("game", GAMES)
def test_every_game_is_drawn_and_can_be_played_from_the_keyboard(page, site, game):
    challenge(page, site, game, "random")
    assert wait_for_turn(page)
    expect(on_board(page, ".last")).to_have_count(0)
    page.locator("#choices button").first.press("Enter")
    expect(page.locator("#moves button").first).to_be_visible()
    page.locator("#moves button").first.click()
    expect(on_board(page, ".last").first).to_be_attached()


@pytest.mark.slow
@in_both_browsers
def test_a_checkers_move_is_clicked_square_by_square_and_resigning_is_confirmed(page, site):
    challenge(page, site, "checkers", "random")
    page.locator("[data-target='11']").click()
    expect(page.locator("#choices button")).to_have_count(2)
    page.locator("[data-target='15']").click()
    expect(page.locator("#moves button").first).to_have_text("1.11-15")
    assert wait_for_turn(page)
    page.evaluate("() => { window.realConfirm = confirm; window.confirm = () => false; }")
    page.get_by_role("button", name="Resign").click()
    assert not api(page.url.replace("/play", "/api/play"))["has_resigned"]
    page.evaluate("() => { window.confirm = realConfirm; }")
    page.get_by_role("button", name="Resign").click()
    expect(page.locator("#status")).to_contain_text("won (resigned)")


@pytest.mark.slow
@in_both_browsers
def test_back_shows_the_board_as_it_now_is(page, site):
    challenge(page, site, "connect4", "random")
    assert wait_for_turn(page)
    assert not barriers_in(page)
    page.locator("[data-target='(4, 1)']").first.click()
    expect(on_board(page, ".piece > *")).to_have_count(2)
    page.get_by_role("link", name="Tournaments").click()
    expect(page.locator("h1")).to_have_text("Tournaments")
    page.go_back()
    expect(on_board(page, ".piece > *")).to_have_count(2)
    page.locator("#choices button").first.click()
    expect(on_board(page, ".piece > *")).to_have_count(4)
    expect(page.locator("#problem")).to_be_hidden()


@pytest.mark.slow
@in_both_browsers
def test_a_move_from_a_stale_page_brings_it_up_to_date(open_page, site):
    page = open_page(expected=[409])
    challenge(page, site, "connect4", "random")
    assert wait_for_turn(page)
    api(f"{page.url.replace('/play', '/api/play')}/move", {"ply": 0, "move": "1"})
    page.locator("#choices button").last.click()
    expect(page.locator("#problem")).to_contain_text("That move was not made")
    expect(page.locator("#moves button")).to_have_text(["1.1", re.compile(r"2\.\d")])


@pytest.mark.slow
@in_both_browsers
def test_a_forced_capture_is_explained(page, site):
    key = api(f"{site}/api/play", {"game": "checkers", "opponent": "random"}, status=201)["key"]
    route = f"{site}/api/play/{key}"
    state = api(route)
    while not any("x" in move for move in state["legal"]):
        move = (
            {"ply": state["match"]["plies"], "move": state["legal"][-1]} if state["legal"] else {}
        )
        state = api(f"{route}/{'move' if move else 'reply'}", move)
    page.goto(f"{site}/play/{key}")
    expect(page.locator("#status")).to_contain_text("Black can capture, and so must. Your move.")


def test_an_own_game_is_offered_once_for_each_version(terminal):
    kalah = (ROOT / "examples/kalah.py").read_text()
    old = load_game_file(terminal.write("k.py", kalah))

    def labels(*specs):
        return [offer.label for offer in offers_by_game(specs).values() if "kalah" in offer.label]

    assert labels(old.spec) == ["kalah"]
    new = load_game_file(terminal.write("k.py", kalah + "# Edited.\n"))
    assert labels(old.spec) == [f"kalah (rules {game.rules_hash})" for game in (old, new)]


@pytest.mark.slow
@in_both_browsers
def test_space_after_a_click_plays_the_replay_and_makes_no_move(page, site):
    challenge(page, site, "connect4", "random")
    page.locator("#choices button").last.click()
    expect(page.locator("#moves button")).to_have_count(2)
    page.keyboard.press("Space")
    expect(page.get_by_label("Autoplay")).to_have_attribute("aria-pressed", "false")
    assert api(page.url.partition("?")[0].replace("/play", "/api/play"))["match"]["plies"] == 2
    page.get_by_label("To the start").click()
    page.keyboard.press("Space")
    expect(page.locator(".stepper output")).to_have_text("2 / 2")


@pytest.mark.slow
@needs_openspiel
def test_go_has_plain_moves_and_a_hidden_game_its_view_under_the_picture(page, site):
    def start(game):
        state = api(f"{site}/api/play", {"game": game, "opponent": "random"}, status=201)
        page.goto(f"{site}/play/{state['key']}")
        assert wait_for_turn(page)

    start("openspiel:go(board_size=3)")
    expect(page.locator("#choices button")).to_contain_text([re.compile("^pass$"), "a1"])
    expect(page.locator("#board pre")).to_be_hidden()
    page.locator("[data-target=b2]").click()
    expect(page.locator("#moves button").first).to_have_text("1.b2")

    start("dilemma:noise=0.1")
    page.locator("[data-target='(0, C)']").click()
    expect(on_board(page, ".caption").first).to_contain_text("1 of 50 rounds")
    expect(page.locator("#board pre")).to_be_visible()
    expect(on_board(page, ".last")).to_have_count(0)
