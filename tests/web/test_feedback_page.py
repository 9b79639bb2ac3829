"""A student's feedback page, opened from its file."""

import re
import stat

import pytest
from playwright.sync_api import expect

from plyground_games import load_game
from plyground_games.move_lists import positions_along
from support.browser import AWKWARD, is_wider_than_its_window
from support.payoff_games import TRUCE

# Each piece of a Connect Four board, by its colour and the row and column at which it is drawn.
PIECES = """board => {
    const {x, y, width} = board.querySelector(".background rect").getBoundingClientRect();
    const discs = board.querySelectorAll('svg > :not([display="none"]) .piece circle');
    return [...discs].map(disc => {
        const box = disc.getBoundingClientRect();
        const mark = disc.parentNode.getAttribute("fill") === "#dd3b32" ? "X" : "O";
        return [mark, ...[box.y - y, box.x - x].map(offset => Math.floor(7 * offset / width))];
    }).sort();
}"""


def pieces_of(position):
    squares = ((m, r, c) for r, row in enumerate(position.rows()) for c, m in enumerate(row))
    return sorted(list(square) for square in squares if square[0] in "XO")


@pytest.mark.slow
def test_a_loss_is_stepped_through_on_its_board_and_is_readable_without_scripts(
    terminal, open_page
):
    terminal.write_agent("class/a.py", f"print({AWKWARD!r}); return turn.rng.choice(turn.moves)")
    reference = f"{AWKWARD}=alphabeta:depth=4"
    words = ("run", "-g", "connect4", "--submissions", "class", "--reference", reference)
    (mark,) = terminal.json(*words, "--rounds", 1, "--seed", 1, "--name", AWKWARD)["marks"]
    file = terminal.folder / "feedback/a.html"
    assert stat.S_IMODE(file.stat().st_mode) == 0o600

    page = open_page(viewport={"width": 390, "height": 800})
    page.goto(file.as_uri())
    assert page.locator(".result").inner_text() == f"{mark['total']:g} of 100"
    assert not is_wider_than_its_window(page)
    loss = page.locator("details").first
    assert f"lost to {AWKWARD}" in loss.inner_text()
    assert loss.locator("pre").inner_text().startswith(AWKWARD)
    id = int(re.match(r"Match (\d+)", loss.inner_text())[1])
    moves = next(match["moves"] for match in terminal.read("matches") if match["id"] == id)
    boards = list(map(pieces_of, positions_along(load_game("connect4"), moves)))

    def shown_ply():
        return boards.index(loss.locator(".board").evaluate(PIECES))

    assert shown_ply() == len(moves)
    assert f"{AWKWARD} played {moves[-1]}." in loss.locator("output").inner_text()
    loss.get_by_label("Back").click()
    assert shown_ply() == len(moves) - 1
    assert f"your agent played {moves[-2]}." in loss.locator("output").inner_text()
    loss.locator("li").nth(2).click()
    assert shown_ply() == 3
    for key, ply in [("ArrowRight", 4), ("Home", 0), ("ArrowLeft", 0), ("End", len(moves))]:
        page.keyboard.press(key)
        assert shown_ply() == ply

    page.emulate_media(media="print")
    expect(page.locator("details:not([open]) .board").first).to_be_visible()

    page = open_page(java_script_enabled=False)
    page.goto(file.as_uri())
    loss = page.locator("details").first
    assert shown_ply() == len(moves)
    assert loss.locator("li").all_inner_texts() == moves
    assert page.locator("button").count() == 0
    assert "download this file" in page.locator("#hint").inner_text()


@pytest.mark.slow
def test_a_page_holds_only_what_its_seat_saw_and_runs_no_script_but_its_own(
    terminal, open_page, browser
):
    # The other seat's choices are never shown, and the view grows by a line for each own move.
    view = f"""
        return "\\n".join([{AWKWARD!r}, *position.choices[seat::2]])"""
    terminal.write("truce.py", re.sub(r"\n +settled = .*\n.*", lambda _: view, TRUCE))
    terminal.write_agent("class/kind.py", "return 'keep'")
    terminal.write_agent("class/harsh.py", "print('a private line'); return 'break'")
    words = ("run", "-g", "truce.py", "--submissions", "class", "--schedule", "round-robin")
    winner, _ = terminal.json(*words, "--rounds", 1)["marks"]
    file = terminal.folder / "feedback/kind.html"
    source = re.sub(r"(?s)<style>.*</style>", "", file.read_text())
    assert not re.search("harsh|break|private line", source)

    page = open_page()
    page.goto(file.as_uri())
    assert page.locator(".result").inner_text() == "2nd of 2"
    loss = page.locator("details").first
    assert f"lost to {winner['pseudonym']}" in loss.inner_text()
    assert loss.locator("li").all_inner_texts() == ["keep"] * 10
    for ply in (2, 9, 1):
        loss.locator("li").nth(ply - 1).click()
        assert loss.locator(".board").inner_text().split("\n") == [AWKWARD, *["keep"] * ply]

    file.write_text(file.read_text().replace("<main>", "<script>window.ran = 1</script><main>"))
    with browser.new_page() as altered:
        altered.goto(file.as_uri())
        assert altered.evaluate("window.ran") is None
        assert altered.get_by_label("Back").count()
