"""The engine's optional hooks, held to plain minimax. Nothing here compiles a search."""

import random

import pytest

from plyground_games import load_game, load_game_file
from plyground_games.hook_checks import find_wrong_hook
from support.outside import ROOT

FAST_KALAH = (ROOT / "examples/fast_kalah.py").read_text()


def with_hook(source):
    return FAST_KALAH.replace("    def plies_left(", f"    def {source}\n\n    def plies_left(")


@pytest.mark.slow
@pytest.mark.parametrize("spec", ["connect4", "connect4:width=5,height=5"])
def test_connect_fours_hooks_are_right(spec):
    assert find_wrong_hook(load_game(spec)) is None


def test_a_position_and_its_mirror_image_share_a_key():
    game = load_game("connect4")
    left, right, other = (game.start().play(a).play(b) for a, b in [(1, 2), (7, 6), (2, 1)])
    assert left.canonical_key() == right.canonical_key() != other.canonical_key()


@pytest.mark.parametrize(
    ("hook", "words"),
    [
        ("canonical_key(self): return self.mine", "canonical_key() is the same here as after"),
        ("key(self): return self.mine + (self.theirs << 64)", "key() is the same here"),
        ("solver_bounds(self): return -99, 0", "solver_bounds() gives -99 to 0, but"),
        ("candidates(self): return 1 << self.moves()[0]", "leaves out every best move"),
        ("candidates(self): return 0b1111110", "not among moves()"),
        ("canonical_key(self): return self.seat", "AttributeError"),
    ],
)
def test_check_finds_a_wrong_hook(terminal, hook, words):
    terminal.write("k.py", with_hook(hook))
    assert words in terminal.run("check", "k.py:seeds=1", status=1).stdout


@pytest.mark.slow
def test_check_compiles_a_hook_that_only_train_uses(terminal):
    terminal.write("k.py", with_hook("images(self): return [eval('self')]"))
    assert "cannot compile the rules" in terminal.run("check", "k.py:seeds=1", status=1).stdout


@pytest.mark.parametrize("seeds", [1, 4, 21])
def test_both_kalah_examples_have_the_same_rules(seeds):
    names, rng = ("kalah.py", "fast_kalah.py"), random.Random(seeds)
    games = [load_game_file(ROOT / "examples" / name, f"seeds={seeds}") for name in names]

    def facts(game, position):
        shown = game.view(position, position.mover()), game.features(position)
        return position.mover(), position.moves(), position.utilities(), shown

    for _ in range(10):
        positions = [game.start() for game in games]
        while moves := positions[0].moves():
            move = rng.choice(moves)
            positions = [position.play(move) for position in positions]
            plain, fast = map(facts, games, positions)
            assert plain == fast
