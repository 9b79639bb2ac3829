"""A match's page, and a match in a notebook."""

import base64
import re
import struct
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from plyground_games import load_game
from plyground_games.notebooks import match_html
from support.browser import (
    AWKWARD,
    PHONE,
    a_loss_to_alphabeta,
    api,
    barriers_in,
    in_both_browsers,
    on_board,
    pages_of,
    saved,
)
from support.outside import ROOT
from support.raw_agent import begin_match
from support.terminal import free_port

# The colour of the pixel at a share of an image's width and height.
PIXEL = """async ([bytes, type, across, down]) => {
    const image = new Image();
    image.src = `data:${type};base64,${bytes}`;
    await image.decode();
    const pen = new OffscreenCanvas(image.width, image.height).getContext("2d");
    pen.drawImage(image, 0, 0);
    return [...pen.getImageData(across * image.width, down * image.height, 1, 1).data];
}"""


@pytest.mark.slow
@in_both_browsers
def test_a_replay_steps_by_keyboard_plays_by_itself_and_leads_to_the_better_move(page, site):
    match = a_loss_to_alphabeta(site)
    page.goto(f"{site}/matches/{match['id']}")
    expect(on_board(page, ".piece > *")).to_have_count(match["plies"])
    expect(on_board(page, ".win").first).to_be_attached()
    expect(page.locator(".seat bdi")).to_have_text(["alphabeta", AWKWARD])
    expect(page.locator("#values polyline")).to_have_count(1)
    for key, plies in [("Home", 0), ("ArrowRight", 1), ("ArrowRight", 2), ("ArrowLeft", 1)]:
        page.keyboard.press(key)
        expect(on_board(page, ".piece > *")).to_have_count(plies)
        expect(on_board(page, ".win")).to_have_count(0)
        expect(page.locator("#result")).to_have_text("\u2068alphabeta\u2069 won.")
    page.keyboard.press("Space")
    expect(page.locator("#status")).to_contain_text("won.")
    expect(page.get_by_label("Autoplay")).to_have_attribute("aria-pressed", "false")

    expect(page.locator("#review-summary")).to_contain_text("result turned at move")
    page.locator("#review-summary a").press("Enter")
    expect(page.locator("#status")).to_contain_text(
        re.compile(r"blunder; \w\d \(dashed.* was best")
    )
    file, rank = re.search(r"; (\w)(\d)", page.locator("#status").inner_text()).groups()
    better = on_board(page, ".better rect")
    corner = [round(float(better.get_attribute(axis)) / 100 + 0.5) for axis in "xy"]
    assert corner == ["abc".index(file), 3 - int(rank)]
    assert not barriers_in(page)


@pytest.mark.slow
@in_both_browsers
def test_the_address_holds_the_move_and_a_tap_on_a_phone_shows_the_board(open_page, site):
    page = open_page(viewport=PHONE | {"height": 500})
    page.goto(f"{site}/matches/{a_loss_to_alphabeta(site)['id']}?move=2")
    expect(on_board(page, ".piece > *")).to_have_count(2)
    page.locator("#moves button").nth(2).click()
    expect(page.locator("#board")).to_be_in_viewport(ratio=0.9)
    page.wait_for_url(re.compile(r"\?move=3$"))
    page.reload()
    expect(on_board(page, ".piece > *")).to_have_count(3)
    page.keyboard.press("End")
    page.wait_for_url(re.compile(r"matches/\d+$"))


@pytest.mark.slow
@in_both_browsers
def test_a_board_is_saved_at_its_move_and_in_its_theme(page, site):
    match = a_loss_to_alphabeta(site)
    page.goto(f"{site}/matches/{match['id']}?move=1")
    page.get_by_label("Switch between light and dark").click()
    name, svg = saved(page, "Save the board as SVG")
    assert name == f"match-{match['id']}-move-1.svg"
    drawing = ElementTree.fromstring(svg)
    assert [len(drawing.findall(f"{{*}}{tag}")) for tag in ("path", "circle")] == [1, 0]
    name, png = saved(page, "Save the board as PNG")
    assert name.endswith("-move-1.png")
    assert struct.unpack(">I", png[16:20])[0] == 3 * int(drawing.get("width"))
    for kind, content in [("image/svg+xml", svg), ("image/png", png)]:
        encoded = base64.b64encode(content).decode()
        assert page.evaluate(PIXEL, [encoded, kind, 0, 0]) == [0x1B, 0x22, 0x2C, 255]
        assert page.evaluate(PIXEL, [encoded, kind, 0.25, 0.15]) == [0x2C, 0x34, 0x3F, 255]
    graph = ElementTree.fromstring(saved(page, "Save the graph as SVG")[1])
    assert len(graph.findall("{*}polyline")) == 1
    assert "alphabeta" in graph.itertext()


@pytest.mark.slow
@in_both_browsers
def test_the_second_seats_value_has_the_graphs_sign(page, site):
    matches = api(f"{site}/api/tournaments/1/matches")["items"]
    wanted = ("alphabeta", "0-1", "rules")
    match = next(m for m in matches if (m["second"], m["result"], m["reason"]) == wanted)
    page.goto(f"{site}/matches/{match['id']}")
    expect(page.locator("#status")).to_contain_text(f"value -1.00 for \u2068{match['first_name']}")
    expect(page.locator("#graph .line-1").first).to_have_attribute(
        "points", re.compile(r",99\.9+\d*$")
    )


def watch_a_move(page, server):
    first, _ = begin_match(server.join("ann"), server.join("bob"))
    first.answer(first.expect("turn"), "b2")
    page.goto(f"{pages_of(server)}/matches/1")
    expect(on_board(page, ".piece > *")).to_have_count(1)
    expect(page.locator("#status")).to_contain_text("This match is live")


def expect_no_play(page, why):
    expect(page.locator("#result")).to_contain_text(why)
    expect(page.locator("#status")).not_to_contain_text("live")
    expect(page.locator(".seat.to-move")).to_have_count(0)


@pytest.mark.slow
@in_both_browsers
def test_a_void_match_is_no_longer_live(page, terminal):
    server = terminal.serve("-g", "tictactoe", "--move-time", "3m", web=True)
    watch_a_move(page, server)
    terminal.run("tournament", "cancel", 1, "--server", server.address)
    expect_no_play(page, "was void")


@pytest.mark.slow
@in_both_browsers
def test_matches_that_a_restart_loses_say_so(open_page, terminal):
    words = ("-g", "tictactoe", "--move-time", "3m", "--web-port", free_port())
    server = terminal.serve(*words, web=True)
    watcher, player = (open_page(loses_server=True, expected=[404]) for _ in range(2))
    watch_a_move(watcher, server)
    key = api(f"{pages_of(server)}/api/play", {"game": "tictactoe"}, status=201)["key"]
    player.goto(f"{pages_of(server)}/play/{key}")

    server.kill()
    expect_no_play(watcher, "does not answer")
    player.locator("[data-target=b2]").click()
    expect_no_play(player, "Trying again")
    terminal.serve(*words, web=True)
    expect_no_play(watcher, "no longer has this match")
    expect_no_play(player, "no longer kept")
    expect(player.locator("#status")).not_to_contain_text("thinking")
    expect(player.locator("#resign")).to_be_hidden()


@pytest.mark.slow
@in_both_browsers
def test_a_review_says_when_it_is_queued(open_page, terminal):
    """The rules wait for a file, but only in a review's process, so the first review is held up."""
    hold = terminal.folder / "hold"
    waiting = f"""
    def features(self, position):
        import multiprocessing, os, time
        while multiprocessing.parent_process() and os.path.exists({str(hold)!r}):
            time.sleep(0.05)
"""
    kalah = (ROOT / "examples/kalah.py").read_text()
    terminal.write("k.py", kalah.replace("\n    def features(self, position):\n", waiting))
    terminal.run("run", "-g", "k.py:seeds=1", "-a", "random", "greedy", "--rounds", 1)
    hold.touch()
    site, one, other = pages_of(terminal.serve(web=True)), open_page(), open_page()
    one.goto(f"{site}/matches/1")
    expect(one.locator("#review-summary")).to_have_text("Reviewing the moves…")
    other.goto(f"{site}/matches/2")
    expect(other.locator("#review-summary")).to_contain_text("queued, behind 1 other")
    hold.unlink()
    expect(other.locator("#review-summary")).to_contain_text("as judged by")

    other.goto(f"{site}/play")
    offered = other.locator("[name=game] option", has_text="kalah")
    expect(offered).to_have_text(["kalah:seeds=1", "kalah"])


@pytest.mark.slow
@in_both_browsers
def test_matches_in_a_notebook_are_stepped_through_separately(page):
    def stones(match):
        return match.evaluate("""match => [...match.querySelectorAll("g[style] > .piece")]
            .filter(piece => getComputedStyle(piece.parentNode).opacity === "1").length""")

    game = load_game("connect4")
    page.set_content("".join(match_html(game, ["4", "5", "3"], AWKWARD) for _ in range(2)))
    assert not page.locator("script").count()
    one, other = page.locator(".plyground-match").all()
    assert one.locator("b").inner_text() == AWKWARD
    one.locator("label:visible").nth(1).click()
    assert "Ply 2 of 3: 5" in one.inner_text()
    page.keyboard.press("ArrowLeft")
    assert "Ply 1 of 3: 4" in one.inner_text()
    assert "Ply 3" not in one.inner_text()
    assert "Ply 3 of 3: 3" in other.inner_text()
    assert (stones(one), stones(other)) == (1, 3)
