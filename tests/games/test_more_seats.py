"""The built-in games of more seats or of moves made at once, against answers worked out by hand."""

import random

import pytest

from plyground_app.inputs.opening_files import openings_in
from plyground_app.inputs.pgn_games import TextError
from plyground_games import FORFEIT, Mover, SpecError, load_game
from plyground_games.checks import inspect_game
from plyground_games.move_lists import opening_moves, positions_along
from plyground_games.perft import perft
from plyground_games.typed_positions import played, restored
from plyground_games.untimed_match import UntimedMatch
from plyground_server.schedule.seeds import Seed


def after(spec, moves):
    game = load_game(spec)
    return played(game, game.start(), moves)[0]


@pytest.mark.parametrize(
    ("moves", "payoffs"),
    [("CC CC CC", (9, 9)), ("C D D D D D", (2, 7)), ("DC,CD,DC", (10, 5))],
)
def test_the_dilemma_pays_axelrods_payoffs(moves, payoffs):
    end = after("dilemma:rounds=3", moves)
    assert (end.mover(), end.utilities()) == (Mover.NOBODY, payoffs)


def test_noise_flips_each_move_alone_and_hides_what_was_meant():
    game = load_game("dilemma:noise=0.1")
    chances = dict(game.chances(game.start().play(("C", "D"))))
    assert chances == pytest.approx({"CD": 0.81, "CC": 0.09, "DD": 0.09, "DC": 0.01})
    views = set()
    for meant in "CD":
        match = UntimedMatch(game)
        for text in ("C", meant, "CD"):
            match.play_text(text)
        assert match.visible_moves == [["C", "CD"], [meant, "CD"]]
        views.add(match.view())
    assert views == {"first     0 C\nsecond    5 D"}


@pytest.mark.parametrize(
    ("spec", "moves", "utilities"),
    [
        ("tron:size=5", "right up down left", (0, 0)),  # Both enter the middle.
        ("tron:size=5,seats=3", "right down left", (-0.5, 1, -0.5)),
    ],
)
def test_cycles_that_enter_one_cell_all_crash(spec, moves, utilities):
    end = after(spec, moves)
    assert (end.mover(), end.utilities()) == (Mover.NOBODY, utilities)


def test_a_cycle_that_has_crashed_is_asked_no_more():
    position = after("tron:size=5,seats=4", "right down left left")
    assert position.movers() == [Mover.SECOND, Mover.FOURTH]
    end = position.play((None, FORFEIT, None, "up"))
    assert end.utilities() == pytest.approx((-2 / 3, 1 / 3, -2 / 3, 1))


def test_a_cycle_with_no_free_cell_can_only_crash():
    game = load_game("tron:size=5")
    position = restored(game, "Aa.../aa.../...../..bB./..bb. 3 0 0")
    assert position.moves_of(Mover.FIRST) == ["crash"]
    assert played(game, position, "crash up")[0].utilities() == (-1, 1)


def test_pig_passes_the_turn_round_the_table():
    position = after("pig:goal=10,seats=3", "roll 6 hold roll 5 roll 1 roll 4 hold")
    assert (position.banked, position.mover()) == ((6, 0, 4), Mover.FIRST)
    assert load_game("pig:seats=3").features(position)[0] == 2
    assert position.play("roll").play(4).play("hold").utilities() == (1, -0.5, -0.5)


@pytest.mark.parametrize("spec", ["pig:goal=20,seats=3", "tron:seats=3"])
def test_the_others_play_on_after_a_forfeit_and_the_moves_replay(spec):
    game, rng = load_game(spec), random.Random(1)
    match = UntimedMatch(game, dice=lambda _: rng)
    match.resign(Mover.SECOND)
    while not match.outcome:
        assert Mover.SECOND not in match.movers
        match.play(rng.choice(match.legal_moves()))
    assert {move.text for move in match.moves if move.mover is Mover.SECOND} == {FORFEIT}
    assert match.outcome.places[Mover.SECOND] == 3
    *_, end = positions_along(game, [move.text for move in match.moves])
    assert end == match.position


@pytest.mark.parametrize(
    "spec", ["pig:goal=9,seats=5", "tron:seats=4", "dilemma:rounds=3,noise=0.1"]
)
def test_they_pass_the_check(spec):
    assert not inspect_game(load_game(spec), matches=6).flaws


def test_perft_counts_a_joint_move_as_one():
    assert [perft(load_game("dilemma:rounds=2").start(), n) for n in range(4)] == [1, 4, 16, 0]
    # The cycles are too far apart to meet, and each has three ways on from its second cell.
    assert perft(load_game("tron:seats=3").start(), 2, seats=3) == (4 * 3) ** 3


@pytest.mark.parametrize(
    ("spec", "state"),
    [
        ("dilemma", "CC/C"),
        ("dilemma", "C/C/CD"),
        ("dilemma:rounds=1", "CC/CC"),
        ("pig:seats=3", "1 2 3 first"),
        ("pig:seats=3", "1 2 3 4 fourth"),
        ("tron:size=5", "A..../...../...../...../..... 0 0 0"),
        ("tron:size=5", "A..../...../...../...../....B 0 3 0"),
    ],
)
def test_an_impossible_state_is_refused(spec, state):
    with pytest.raises(SpecError, match="is not a position"):
        restored(load_game(spec), state)


def test_a_file_of_openings_has_a_word_for_each_seat():
    game = load_game("tron:seats=3")
    assert openings_in("up,down,left\nup up up left left left", game) == [
        "up down left",
        "up up up left left left",
    ]
    assert opening_moves(game, "up down left")[0] == [("up", "down", "left")]
    with pytest.raises(TextError, match="3 seats move at once"):
        openings_in("up down left up", game)


def test_a_random_opening_has_whole_turns_and_leaves_the_match_unfinished():
    game = load_game("tron:seats=4,size=5")
    for round in range(20):
        match = UntimedMatch(game, opening=Seed.from_text("1").opening(game, round, 2))
        assert (match.plies, match.outcome) == (2, None)
