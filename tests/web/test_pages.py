"""Each page, driven in Chromium."""

import re

import pytest
from playwright.sync_api import expect

from plyground_games.catalogue import GAMES
from support.browser import AWKWARD, api, is_wider_than_its_window, pages_of
from support.raw_agent import begin_match


def a_loss_to_alphabeta(site):
    matches = api(f"{site}/api/tournaments/1/matches")["items"]
    wanted = ("alphabeta", AWKWARD, "1-0")
    return next(m for m in matches if (m["first_name"], m["second_name"], m["result"]) == wanted)


def marks(page):
    return page.locator("#board .stroke-first, #board .stroke-second")


def test_the_leaderboard_leads_to_agents_and_matches_and_a_name_stays_text(page, site):
    page.goto(site)
    board = api(f"{site}/api/tournaments/1/leaderboard")["standings"]
    expect(page.locator(".standings tbody th")).to_have_text([row["name"] for row in board])
    expect(page.locator(".standings .elo")).to_contain_text([f"{row['elo']:.0f}" for row in board])
    expect(page.locator("#played")).to_have_text("36 of 36 matches")
    expect(page.locator(".standings .span")).to_have_count(4)
    expect(page.locator(".chart polyline")).to_have_count(3)

    page.get_by_title(f"alphabeta against {AWKWARD}").click()
    expect(page.locator("h1")).to_contain_text(AWKWARD)
    expect(page.locator("tbody tr")).to_have_count(6)
    page.get_by_role("link", name=AWKWARD).first.click()
    expect(page).to_have_title(f"{AWKWARD} · Plyground")
    page.get_by_role("link", name="crasher").click()
    expect(page.locator(".forfeit")).to_have_text("crash")
    page.get_by_role("link", name="18 matches").click()
    expect(page.locator("h1")).to_have_text("Forfeits of crasher by crash")
    page.get_by_label("Replay match").first.click()
    expect(page.locator("#status")).to_contain_text("won (crash)")


@pytest.mark.slow
def test_a_replay_steps_by_keyboard_plays_by_itself_and_marks_the_blunder(page, site):
    match = a_loss_to_alphabeta(site)
    page.goto(f"{site}/matches/{match['id']}")
    expect(marks(page)).to_have_count(match["plies"])
    expect(page.locator(".seat bdi")).to_have_text(["alphabeta", AWKWARD])
    expect(page.locator("#values polyline")).to_have_count(1)
    for key, plies in [("Home", 0), ("ArrowRight", 1), ("ArrowRight", 2), ("ArrowLeft", 1)]:
        page.keyboard.press(key)
        expect(marks(page)).to_have_count(plies)
    page.keyboard.press("Space")
    expect(page.locator("#status")).to_contain_text("won.")
    expect(page.get_by_label("Autoplay")).to_have_attribute("aria-pressed", "false")

    expect(page.locator("#review-summary")).to_contain_text("result turned at move")
    page.locator("#moves .blunder", has_text="??").last.click()
    expect(page.locator("#status")).to_contain_text(re.compile(r"blunder; \w\d was best"))


@pytest.mark.slow
def test_the_leaderboard_and_a_match_update_live(page, terminal):
    server = terminal.serve("-g", "tictactoe", "--rounds", 1, "--move-time", "3m", web=True)
    page.goto(site := pages_of(server))
    expect(page.get_by_text("Nobody has entered yet")).to_be_visible()
    first, second = begin_match(server.join("ann"), server.join("bob"))
    page.locator(".ticker a", has_text="live").click()
    expect(page.locator("#status")).to_contain_text("This match is live")
    for plies, move in enumerate(["a1", "b1", "a2", "b2"], 1):
        mover = first if plies % 2 else second
        mover.answer(mover.expect("turn"), move)
        expect(marks(page)).to_have_count(plies)

    watcher = page.context.new_page()
    watcher.goto(site)
    expect(watcher.locator("#played")).to_have_text("0 of 2 matches")
    watcher.get_by_role("link", name="See all").focus()
    first.answer(first.expect("turn"), "a3")
    expect(page.locator("#status")).to_contain_text("won.")
    expect(watcher.locator("#played")).to_have_text("1 of 2 matches")
    expect(watcher.locator(".standings tbody tr").first).to_contain_text(
        re.compile(f"{first.name}.*1–0–0", re.DOTALL)
    )
    expect(watcher.get_by_role("link", name="See all")).to_be_focused()
    expect(page.locator("#review-summary")).to_contain_text("as judged by")


def challenge(page, site, game, opponent, seat="first"):
    page.goto(f"{site}/play")
    for name, value in {"game": game, "opponent": opponent, "seat": seat}.items():
        page.select_option(f"[name={name}]", value)
    page.get_by_role("button", name="Start").click()


def wait_for_turn(page):
    """Return whether the person is to move, or False if the match is over."""
    expect(page.locator("#status")).to_contain_text(re.compile(r"Your move|won|A draw"))
    return "Your move" in page.locator("#status").inner_text()


def test_a_person_plays_a_whole_match_by_clicking_and_moves_no_rating(page, site):
    before = api(f"{site}/api/tournaments")
    challenge(page, site, "connect4", "alphabeta")
    while wait_for_turn(page):
        page.locator("#board [data-target]").first.click()
    expect(page.locator("#status")).to_contain_text("alphabeta\u2069 won.")
    moves = page.locator("#moves button").count()
    page.reload()
    expect(page.locator("#board .red, #board .yellow")).to_have_count(moves)
    expect(page.locator("#resign")).to_be_hidden()
    assert api(f"{site}/api/tournaments") == before


@pytest.mark.parametrize("game", GAMES)
def test_every_game_is_drawn_and_can_be_played_from_the_keyboard(page, site, game):
    challenge(page, site, game, "random")
    assert wait_for_turn(page)
    start = page.locator("#board > svg").inner_html()
    page.locator("#choices button").first.press("Enter")
    expect(page.locator("#moves button").first).to_be_visible()
    page.locator("#moves button").first.click()
    if game != "pig":  # There, the roll is chance's move.
        assert page.locator("#board > svg").inner_html() != start


def test_a_checkers_move_is_clicked_square_by_square_and_a_person_can_resign(page, site):
    challenge(page, site, "checkers", "random")
    for square in ("11", "15"):
        page.locator(f"[data-target='{square}']").click()
    expect(page.locator("#moves button").first).to_have_text("1.11-15")
    page.get_by_role("button", name="Resign").click()
    expect(page.locator("#status")).to_contain_text("won (resigned)")


def test_the_explorer_steps_through_a_typed_tree_to_its_cut(page, site):
    page.goto(f"{site}/explore")
    page.fill("[name=tree]", "[[5,7],[4,9,1]]")
    page.get_by_role("button", name="Search").click()
    page.wait_for_url(re.compile("tree="))
    expect(page.locator("#status")).to_contain_text("Nothing has been searched")
    cuts, told = page.locator("#tree path[stroke-linecap]:visible"), []
    while "A cut" not in (sentence := page.locator("#status").inner_text()):
        assert cuts.count() == 0
        told.append(sentence)
        page.keyboard.press("ArrowRight")
    assert "MAX gets 5. α rises to 5." in told
    assert sentence.startswith("A cut: α ≥ β (5 ≥ 4)")
    expect(cuts).to_have_count(2)
    expect(page.locator("#tree text:visible", has_text="β 4")).to_have_count(1)
    page.keyboard.press("End")
    expect(page.locator("#status")).to_contain_text("Value 5. Visited 6 nodes and 3 of 5 leaves")

    page.fill("[name=tree]", "[[<b>")
    page.get_by_role("button", name="Search").click()
    expect(page.get_by_role("alert")).to_contain_text("<")


def test_the_explorer_takes_a_position_from_the_board_and_an_order(page, site):
    page.goto(f"{site}/explore")
    page.select_option("[name=game]", "tictactoe")
    page.locator("[data-target=b2]").click()
    expect(page.locator("[name=moves]")).to_have_value("b2")
    expect(page.locator("#choices button").first).to_be_focused()
    page.get_by_role("button", name="Undo").click()
    page.wait_for_url(re.compile("moves=&"))
    page.select_option("[name=order]", "best")
    page.fill("[name=depth]", "2")
    page.check("[name=symmetry]")
    page.get_by_role("button", name="Search").click()
    expect(page.locator("h2")).to_contain_text("best order, up to symmetry")
    expect(page.locator("#status")).to_contain_text("Nothing has been searched")
    page.get_by_label("To the end").click()
    expect(page.locator("#status")).to_contain_text("4 of 12 leaves")


def test_the_explorer_offers_a_way_back_from_a_finished_game(page, site):
    page.goto(f"{site}/explore?game=coins:n=2")
    page.get_by_role("button", name="2").click()
    page.get_by_role("link", name="Take back the last move").click()
    expect(page.locator("#choices button")).to_have_count(2)


def test_every_page_fits_a_phone_and_keeps_the_chosen_theme(page, site):
    def paper():
        return page.evaluate("getComputedStyle(document.documentElement).backgroundColor")

    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(site)
    light = paper()
    page.get_by_label("Switch between light and dark").click()
    awkward = a_loss_to_alphabeta(site)
    of_results = ["", "/cross-table", "/matches", f"/versions/{awkward['second_id']}"]
    others = ["tournaments", f"matches/{awkward['id']}", "play", "explore", "connect", "api"]
    for path in [*(f"tournaments/1{rest}" for rest in of_results), *others]:
        page.goto(f"{site}/{path}")
        assert not is_wider_than_its_window(page), path
        assert paper() != light
