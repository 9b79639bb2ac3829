"""The pages say who has retired, who is awaited and who forfeited."""

import re

import pytest
from playwright.sync_api import expect

from support.browser import PHONE, api, fetch, in_both_browsers, pages_of
from support.stored import create, play, writing
from support.terminal import wait_until


@pytest.mark.slow
@in_both_browsers
def test_a_page_names_who_is_awaited_and_who_has_retired_as_that_changes(page, terminal):
    server = terminal.serve("-g", "tictactoe", "--open", "--pseudonyms", web=True)
    site = pages_of(server)
    server.join("ann", version="old").drop()
    page.goto(site)
    expect(page.locator("#standings bdi")).to_have_count(1)
    expect(page.locator("#absent")).to_have_count(0)  # Alone, she has no match to play.
    pseudonym = page.locator("#standings bdi").inner_text()
    wait_until(lambda: " left." in server.output)

    button = page.get_by_role("button", name="Save the standings as SVG")
    button.focus()
    bob = server.join("bob")
    expect(page.locator("#absent")).to_contain_text(f"Waiting for {pseudonym}, which is not")
    expect(page.locator("#standings th:has(.away)")).to_contain_text(pseudonym)
    expect(button).to_be_focused()  # Though the notice has come before it.
    assert ">ann<" not in page.content()
    page.locator("#absent a").click()
    expect(page.locator("h1 .badge")).to_have_text("away")

    bob.drop()
    server.join("ann", version="new")
    expect(page.locator("h1 .badge")).to_have_text("retired")
    page.locator("#retired").get_by_role("link", name=f"another version of {pseudonym}").click()
    expect(page.locator("#retired")).to_have_count(0)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "shown"), [([], "<bdi>ann</bdi>"), (["--pseudonyms"], "name is not shown")]
)
def test_a_tournament_that_has_yet_to_start_says_whom_it_awaits(terminal, options, shown):
    field = ["-g", "tictactoe", "-a", "remote:ann", "random", "--fixed"]
    site = pages_of(terminal.start("serve", "--port", 0, "--web-port", 0, *field, *options))
    assert shown in wait_until(lambda: fetch(site)[1].partition('id="awaited"')[2])


def test_a_server_with_no_referee_marks_the_retired_and_claims_no_play(terminal):
    with writing(terminal) as session:
        play(session, create(session, "swiss", ["ann", "bob", "cat", "dan"]), 4)
        play(session, 1, 0, retiring="ann")
    site = pages_of(terminal.start("serve", "--read-only", "--web-port", 0))
    assert api(f"{site}/api/tournaments/1")["state"] == "running"
    (opponent,) = api(f"{site}/api/tournaments/1/versions/1")["opponents"]
    opponents_page = f"/versions/{opponent['opponent_id']}"
    for path in ["", "/matches", "/cross-table", "/stages?stage=1", opponents_page]:
        text = fetch(f"{site}/tournaments/1{path}")[1]
        assert re.search(r'<bdi>ann</bdi></a>\s+<span class="badge">retired', text), path
        assert "running" not in text


@pytest.mark.slow
@in_both_browsers
def test_a_phone_shows_who_forfeited_and_why(open_page, site):
    page = open_page(viewport=PHONE)
    page.goto(f"{site}/tournaments/1/matches")
    forfeits = page.locator("td", has=page.locator(".forfeit:visible"))
    expect(forfeits).to_have_text(["crashercrash"] * 18)
