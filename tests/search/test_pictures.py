"""Positions and matches, as a notebook shows them."""

import random
import shutil
from xml.etree import ElementTree

import pytest
from playwright.sync_api import sync_playwright

from plyground_games import load_game
from plyground_games.pictures import match_html, position_svg
from support.browser import AWKWARD
from support.outside import need_program


def random_match(game, most_plies, seed=1):
    rng, position, texts = random.Random(seed), game.start(), []
    while position.moves() and len(texts) < most_plies:
        move = rng.choice(position.moves())
        texts.append(game.move_text(position, move))
        position = position.play(move)
    return position, texts


@pytest.mark.parametrize("name", ["connect4", "tictactoe", "othello", "checkers", "chess", "coins"])
def test_a_position_is_valid_svg_that_changes_with_the_moves(name):
    game = load_game(name)
    picture = position_svg(game, random_match(game, 3)[0])
    assert ElementTree.fromstring(picture).tag.endswith("svg")
    assert picture != position_svg(game, game.start())


def test_a_long_match_stays_small():
    game = load_game("chess")
    moves = next(m for seed in range(20) if len(m := random_match(game, 300, seed)[1]) == 300)
    assert len(match_html(game, moves, "long").encode()) < 500_000


def test_matches_on_one_page_are_stepped_through_separately_without_scripts():
    game = load_game("connect4")
    with sync_playwright() as playwright:
        program = shutil.which("chromium-headless-shell") or need_program("chromium")
        page = playwright.chromium.launch(executable_path=program).new_page(
            java_script_enabled=False
        )
        page.set_content("".join(match_html(game, ["4", "5", "3"], AWKWARD) for _ in range(2)))
        one, other = page.locator(".plyground-match").all()
        assert one.locator("b").inner_text() == AWKWARD
        one.locator("label:visible").nth(1).click()
        assert "Ply 2 of 3: 5" in one.inner_text()
        page.keyboard.press("ArrowLeft")
        assert "Ply 1 of 3: 4" in one.inner_text()
        assert "Ply 3" not in one.inner_text()
        assert "Ply 3 of 3: 3" in other.inner_text()
