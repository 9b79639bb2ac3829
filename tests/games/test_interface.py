"""What every game must do."""

import pickle
import random
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plyground_games import IllegalMove, Mover, SpecError, load_game, load_game_file
from plyground_games.catalogue import GAMES
from plyground_games.position import moves_of
from plyground_games.random_play import choosers, play_turn
from plyground_games.trees.generated import Relation
from support.outside import ROOT
from support.positions import after

SPECS = [
    *GAMES,
    *("tron:seats=3,size=5", "tron:seats=4", "pig:goal=20,seats=8", "dilemma:rounds=5,noise=0.2"),
    *("connect4:width=9,height=9", "connect4:width=4,height=4", "tictactoe:size=4"),
    *(f"random-tree:depth=5,chance=0.3,extra_turn=0.3,utilities={kind},k=3" for kind in Relation),
    "tree:[a: chance [1/3: (1, 2), 2/3: [(0, 5), (4, 4)]], b: (3, 0)]",
]
PLAYTHROUGHS = Path(__file__).parent / "playthroughs"


def random_match(game, seed):
    """Every position, from the start to the end."""
    rng, positions = random.Random(seed), [game.start()]
    while (position := positions[-1]).mover() is not Mover.NOBODY:
        chosen = {seat: rng.choice(moves_of(position, seat)) for seat in choosers(position)}
        positions.append(play_turn(game, position, chosen))
    return positions


@given(st.sampled_from(SPECS), st.integers(0, 2**32))
def test_positions_keep_the_interface(spec, seed):
    game = load_game(spec)
    *unfinished, end = random_match(game, seed)
    for position in [*unfinished, end]:
        assert game.restore(game.state(position)) == position
        for seat in choosers(position):
            moves = list(moves_of(position, seat))
            assert list(game.moves_by_text_of(position, seat).values()) == moves
            for move in moves:
                assert game.parse_move_of(position, seat, game.move_text(position, move)) == move
    for position in unfinished:
        assert len(game.features(position)) == len(game.weights)
        assert {game.evaluate(p) for p in game.symmetries(position)} == {game.evaluate(position)}
        if position.mover() is Mover.CHANCE:
            assert game.traits.chance
            assert sum(p for _, p in game.chances(position)) == pytest.approx(1)
        else:
            assert set(choosers(position)) <= set(game.traits.all_seats)
    assert not end.moves()
    utility_sum = round(sum(end.utilities()), 9)
    assert utility_sum == 0 or not game.traits.zero_sum
    for seat, utility in zip(game.traits.all_seats, end.utilities(), strict=True):
        lowest, highest, total = game.bounds(seat)
        assert game.traits.min_utility <= utility <= game.traits.max_utility
        assert lowest <= utility <= highest
        assert utility_sum <= total
    assert load_game(game.spec).spec == game.spec


def playthrough(game, moves):
    position, pages = game.start(), [f"{game.spec}\n{moves}"]
    for move in game.parse_moves(position, moves):
        title = "\n".join(
            f"{seat.word} plays {text}, of {' '.join(game.moves_by_text_of(position, seat))}"
            for seat, text in zip(choosers(position), game.texts_of(position, move), strict=True)
        )
        position = position.play(move)
        is_over = position.mover() is Mover.NOBODY
        worth = position.utilities() if is_over else game.evaluate(position)
        worth = f"utilities {worth}" if is_over else f"evaluation {worth:g}"
        pages.append(
            f"{title}\n{game.view(position, Mover.FIRST)}\n{game.state(position)}; {worth}"
        )
    return "\n\n".join(pages) + "\n"


@pytest.mark.parametrize("name", GAMES)
def test_the_recorded_playthrough_still_holds(name):
    recorded = (PLAYTHROUGHS / f"{name}.txt").read_text()
    spec, moves = recorded.splitlines()[:2]
    assert playthrough(load_game(spec), moves) == recorded


@pytest.mark.parametrize(
    ("moves", "utilities"),
    [
        ("1 1 2 2 3 3 4", (1, -1)),
        ("7 1 7 1 6 1 7 1", (-1, 1)),
        ("1 2 2 3 3 4 3 4 4 7 4", (1, -1)),
        ("7 6 6 5 5 4 5 4 4 1 4", (1, -1)),
    ],
)
def test_connect_four_is_won_in_every_direction(moves, utilities):
    end = after(load_game("connect4"), moves)
    assert (end.moves(), end.utilities()) == ([], utilities)


def test_a_line_does_not_wrap_from_the_top_of_one_column_into_the_next():
    assert after(load_game("connect4"), "2 1 2 1 7 1 1 7 1 7 1").moves()


def test_an_illegal_move_lists_the_legal_ones():
    with pytest.raises(IllegalMove, match="legal moves are 2 3 4 5 6 7"):
        after(load_game("connect4"), "1 1 1 1 1 1 1")


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("conect4", "Did you mean connect4. Choose from: centipede, checkers, chess, coins"),
        ("connect4:wide=5", "Choose from: width, height"),
        ("coins:n=many", "n must be a whole number"),
        ("coins:n=0", "n must be from 1 to 1,000"),
        ("coins:9", "key=value"),
        ("coins:n=2,n=3", "given twice"),
    ],
)
def test_a_wrong_spec_says_what_would_do(spec, message):
    with pytest.raises(SpecError, match=message):
        load_game(spec)


def test_games_are_unpickled_in_a_process_that_has_not_loaded_them(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    games = [*map(load_game, SPECS), load_game_file(ROOT / "examples/kalah.py", "seeds=3")]
    code = "import pickle, sys; print(*(game.spec for game in pickle.load(sys.stdin.buffer)))"
    said = subprocess.check_output([sys.executable, "-c", code], input=pickle.dumps(games))
    assert said.decode().split() == [game.spec for game in games]


@pytest.mark.parametrize("name", ["tictactoe", "connect4", "othello", "checkers", "chess"])
def test_a_board_draws_itself_in_a_notebook(name):
    assert ElementTree.fromstring(load_game(name).start()._repr_svg_()).tag.endswith("svg")


def test_positions_have_readable_reprs():
    assert repr(after(load_game("tictactoe"), "b2")) == "<Grid .../.X./..., second to move>"
    assert repr(load_game("coins").start()) == "Pile(coins=21, seat=Mover.FIRST)"


def test_one_game_has_one_spec():
    assert load_game(" connect4: height = 6 , width=8").spec == "connect4:width=8"
