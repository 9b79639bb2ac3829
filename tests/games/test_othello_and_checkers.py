"""Held to published counts, and to OpenSpiel's rules."""

import random

import pytest

from plyground_games import Mover, load_game
from plyground_games.perft import perft
from support.positions import after

OTHELLO, CHECKERS = load_game("othello"), load_game("checkers")


@pytest.mark.parametrize(
    ("game", "counts"),
    [
        (OTHELLO, [4, 12, 56, 244, 1396, 8200, 55092, 390216]),
        (CHECKERS, [7, 49, 302, 1469, 7361, 36768, 179740]),
    ],
    ids=["othello", "checkers"],
)
def test_perft(game, counts):
    assert [perft(game.start(), depth) for depth in range(1, len(counts) + 1)] == counts


def othello_moves(state):
    return {state.action_to_string(a): state.child(a) for a in state.legal_actions()}


def checkers_moves(state, path=None):
    """OpenSpiel takes a multiple jump one step at a time, and has the first seat at the bottom."""

    def number(square):
        return 4 * (int(square[1]) - 1) + (7 - "abcdefgh".index(square[0])) // 2 + 1

    moves = {}
    for action in state.legal_actions():
        text, child = state.action_to_string(action), state.child(action)
        sign = "x" if abs(int(text[1]) - int(text[3])) == 2 else "-"
        whole = f"{path or number(text[:2])}{sign}{number(text[2:])}"
        goes_on = child.current_player() == state.current_player()
        moves |= checkers_moves(child, whole) if goes_on else {whole: child}
    return moves


@pytest.mark.parametrize(
    ("game", "their_moves"),
    [(OTHELLO, othello_moves), (CHECKERS, checkers_moves)],
    ids=["othello", "checkers"],
)
def test_random_matches_go_as_in_openspiel(game, their_moves):
    pyspiel = pytest.importorskip("pyspiel")
    rng, decided = random.Random(1), 0
    for _ in range(100):
        position, state = game.start(), pyspiel.load_game(game.name).new_initial_state()
        while not state.is_terminal():
            ours, theirs = game.moves_by_text(position), their_moves(state)
            assert (sorted(ours), position.mover()) == (sorted(theirs), state.current_player())
            text = rng.choice(sorted(ours))
            position, state = position.play(ours[text]), theirs[text]
        if any(state.returns()) or game is OTHELLO:  # Its checkers draws sooner than the rules do.
            assert (position.mover(), list(position.utilities())) == (Mover.NOBODY, state.returns())
            decided += 1
    assert decided > 80


def test_empty_squares_go_to_the_winner():
    assert OTHELLO.score(after(OTHELLO, "d3 c3 b3 d2 e1 d6 d7 e3 f4")) == 64


def test_a_king_may_jump_in_a_ring_and_a_man_stops_at_its_crowning():
    ring = CHECKERS.restore("B:W6,7,14,15:BK2")
    assert sorted(CHECKERS.moves_by_text(ring)) == ["2x11x18x9x2", "2x9x18x11x2"]
    assert CHECKERS.state(ring.play(ring.moves()[0])) == "W:W:BK2 0"
    assert list(CHECKERS.moves_by_text(CHECKERS.restore("B:W26,27:B22"))) == ["22x31"]


def test_forty_moves_each_with_kings_alone_make_a_draw():
    position = CHECKERS.restore("B:WK32,20:BK1,5 79")
    ends = {text: position.play(move) for text, move in CHECKERS.moves_by_text(position).items()}
    assert (ends["1-6"].moves(), ends["1-6"].utilities()) == ([], (0, 0))
    assert ends["5-9"].moves()
