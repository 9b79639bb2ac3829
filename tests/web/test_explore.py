"""The Explore page, driven in browsers."""

import re
from urllib.parse import urlencode
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from support.browser import (
    LAPTOP,
    PHONE,
    barriers_in,
    in_both_browsers,
    is_wider_than_its_window,
    saved,
)

pytestmark = in_both_browsers


def address(site, **fields):
    return f"{site}/explore?{urlencode(fields)}"


def expect_step(page, step):
    expect(page.locator(".stepper output")).to_contain_text(re.compile(f"^{step} /"))


def expect_title(page, title):
    expect(page.locator("#search-title")).to_have_text(title)
    expect(page.locator("#status")).not_to_contain_text("JavaScript")


def is_inside(inner, outer):
    """Whether one bounding box lies within another, to the nearest pixel."""
    return all(
        outer[start] - 1 <= inner[start] <= outer[start] + outer[size] - inner[size] + 1
        for start, size in [("x", "width"), ("y", "height")]
    )


@pytest.mark.slow
def test_a_typed_tree_is_stepped_through_linked_to_and_saved(page, site):
    page.goto(f"{site}/explore")
    page.fill("[name=tree]", "[[5,1500.5],[4,9,1]]")
    page.get_by_role("button", name="Search").click()
    expect(page.locator("#tree")).to_be_focused()
    cuts, told = page.locator("#tree path[stroke-linecap]:visible"), []
    while "A cut" not in (sentence := page.locator("#status").inner_text()):
        assert cuts.count() == 0
        told.append(sentence)
        page.keyboard.press("ArrowRight")
    assert any("gives 1500.5, so MIN keeps 5." in each for each in told)
    assert sentence.startswith("A cut: α ≥ β (5 ≥ 4)")

    page.wait_for_function("() => location.search.endsWith('step=11')")
    page.reload()
    expect(page.locator("#status")).to_have_text(sentence)
    expect(cuts).to_have_count(2)

    name, svg = saved(page, "Save the tree as SVG")
    texts = list(ElementTree.fromstring(svg).itertext())
    assert name == "search-step-11.svg"
    assert sorted(texts) == sorted(page.locator("#tree text:visible").all_text_contents())
    copied = ElementTree.fromstring(page.locator("#tree").inner_html())
    shown = [part for part in copied if part.get("display") != "none"]
    assert sorted(text for part in shown for text in part.itertext()) == sorted(texts)
    assert saved(page, "Save the tree as PNG")[1].startswith(b"\x89PNG")

    page.keyboard.press("End")
    expect(page.locator("#status")).to_contain_text("Best move: 1. Pruned leaves: 9 and 1")


@pytest.mark.slow
def test_the_form_follows_the_address_and_keeps_a_typed_tree(page, site):
    page.goto(f"{site}/explore")
    page.fill("[name=tree]", "[7, 8]")
    page.select_option("[name=game]", "coins")
    expect_title(page, re.compile("alphabeta on coins"))
    expect(page.locator("#tree")).to_be_focused()
    page.keyboard.press("ArrowRight")
    expect_step(page, 1)

    page.get_by_label("Parameters").fill("n=2")
    page.keyboard.press("Enter")
    expect_title(page, "alphabeta on coins:n=2")
    page.locator("#choices").get_by_role("button", name="2").click()
    page.get_by_role("link", name="Take back the last move").click()
    expect(page.locator("#choices button")).to_have_count(2)
    expect(page.locator("#tree")).to_be_focused()

    page.select_option("[name=game]", "tree")
    expect(page.locator("textarea[name=tree]")).to_have_value("[7, 8]")
    page.go_back()
    expect_title(page, "alphabeta on coins:n=2")
    expect(page.locator("[name=game]")).to_have_value("coins")


@pytest.mark.slow
def test_keys_choose_a_game_and_a_position_and_then_step(page, site):
    page.goto(address(site, game="coins:n=4", order="best"))
    expect(page.get_by_label("Parameters")).to_have_value("n=4")
    page.locator("[name=game]").press("t")
    expect(page.get_by_label("Parameters")).to_be_hidden()
    page.get_by_role("button", name="Search").press("Enter")
    expect_title(page, "alphabeta on tictactoe, to depth 1, best order")

    page.locator("[data-target=b2]").click()
    expect(page.locator("[name=moves]")).to_have_value("b2")
    expect(page.locator("#choices")).to_be_focused()
    page.keyboard.press(" ")
    expect(page.get_by_label("Autoplay")).to_have_attribute("aria-pressed", "true")
    assert saved(page, "Save the board as SVG")[0] == "tictactoe-position.svg"
    page.get_by_role("button", name="Undo").press("Enter")
    expect(page.locator("[name=moves]")).to_have_value("")
    expect(page.locator("#choices")).to_be_focused()

    page.fill("[name=depth]", "2")
    page.check("[name=symmetry]")
    page.get_by_role("button", name="Search").click()
    expect_title(page, re.compile("best order, up to symmetry"))
    page.get_by_label("To the end").click()
    expect(page.locator("#status")).to_contain_text(re.compile("Estimated.* 4 of 12 leaves"))


@pytest.mark.slow
def test_a_mistake_is_marked_in_a_box_that_grows(page, site):
    page.goto(f"{site}/explore")
    box = page.get_by_role("textbox", name="Tree")
    box.fill("[" + "1, " * 1400 + "]")
    box.press("Control+Enter")
    assert "this has 4,202" in box.evaluate("box => box.validationMessage")

    text = "\n[\n" + "  [1, 2],\n" * 10 + "  </textarea><b>,\n]"
    box.fill(text)
    assert box.evaluate("box => box.scrollHeight <= box.clientHeight")
    box.press("Control+Enter")
    expect(page.get_by_role("alert")).to_contain_text("Line 13, column 3")
    expect(page.locator("#copy mark")).to_have_text("</textarea><b>")
    expect(box).to_be_focused()
    expect(box).to_have_value(text)
    assert box.evaluate("box => box.selectionStart") == text.index("<")
    assert not barriers_in(page)


@pytest.mark.slow
def test_a_tree_fits_the_window_and_a_deep_one_is_zoomed_and_panned(open_page, site):
    page = open_page(viewport=LAPTOP)
    frame, picture = page.locator("#tree"), page.locator("#tree svg")
    page.goto(f"{site}/explore")
    page.get_by_role("link", name="Cut at chance").click()
    expect(page.locator("[name=tree]")).to_have_value(re.compile("chance"))
    expect(frame).to_be_focused()
    assert is_inside(picture.bounding_box(), {"x": 0, "y": 0} | LAPTOP)
    assert not barriers_in(page)

    page.evaluate("localStorage.theme = 'dark'")
    page.set_viewport_size(PHONE)
    page.goto(address(site, game="random-tree:branching=2,depth=6", step=60))
    expect(frame).to_be_focused()
    assert not is_wider_than_its_window(page)
    assert not barriers_in(page)
    assert page.locator("#tree text:visible").first.bounding_box()["height"] > 9
    assert is_inside(page.locator("#tree .focus:visible").bounding_box(), frame.bounding_box())

    page.keyboard.press("0")
    assert is_inside(picture.bounding_box(), frame.bounding_box())
    for _ in range(4):
        page.get_by_label("Zoom in").click()
    start, room = picture.bounding_box()["x"], frame.bounding_box()
    x, y = room["x"] + 150, room["y"] + room["height"] / 2
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x - 50, y)
    page.mouse.up()
    page.keyboard.press("Shift+ArrowRight")
    assert round(start - picture.bounding_box()["x"]) == 50 + 80
    expect_step(page, 60)
