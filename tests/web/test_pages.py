"""Each page, driven in Chromium."""

import re

import pytest
from playwright.sync_api import expect

from support.browser import (
    AWKWARD,
    a_loss_to_alphabeta,
    api,
    is_wider_than_its_window,
    on_board,
    pages_of,
)
from support.raw_agent import begin_match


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
        expect(on_board(page, ".piece > *")).to_have_count(plies)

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


@pytest.mark.slow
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
