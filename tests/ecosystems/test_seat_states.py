"""In a game with hidden information, a bot's state is computed from its seat's turn alone."""

import random

import pytest

from plyground_agents import turn_after
from plyground_games import load_game
from plyground_games.untimed_match import UntimedMatch

pyspiel = pytest.importorskip("pyspiel")

from plyground_agents.adapters.spiel.seat_state import HiddenFromSeat, SeatState  # noqa: E402
from plyground_agents.practice import next_turn  # noqa: E402


def turns_of(game, matches):
    """Yield each turn of some random matches, with the real state."""
    rng = random.Random(1)
    for _ in range(matches):
        match = UntimedMatch(game, lambda _: rng)
        while not match.outcome:
            yield next_turn(match, match.mover, 0, 10), match.position.native
            match.play(rng.choice(match.legal_moves()))


@pytest.mark.parametrize(
    ("name", "matches"),
    [
        ("battleship(board_width=7,board_height=8,num_shots=49)", 1),
        ("battleship(board_width=7,board_height=7,num_shots=49,allow_repeated_shots=False)", 1),
        ("coordinated_mp", 4),
        ("first_sealed_auction(players=3,max_value=20)", 10),
        ("goofspiel(imp_info=True,num_cards=5)", 10),
        ("goofspiel(imp_info=True,players=3,num_cards=12,points_order=descending)", 2),
        ("hearts", 5),
        ("hearts(pass_cards=False)", 1),
        ("kuhn_poker", 10),
        ("kuhn_poker(players=8)", 5),
        ("leduc_poker", 20),
        ("leduc_poker(players=6)", 10),
        ("liars_dice", 10),
        ("liars_dice(numdice=5)", 10),
        ("sheriff", 10),
    ],
)
def test_a_seat_is_answered_as_the_real_state_would_answer_it(name, matches):
    game = load_game(f"openspiel:{name}")
    kind = game.native.get_type()
    methods = ["information_state_string", "legal_actions", "legal_actions_mask"]
    if kind.provides_information_state_tensor:
        methods.append("information_state_tensor")
    if name.startswith(("first_sealed", "kuhn", "leduc", "liars")):
        methods.append("observation_tensor")
    if name.startswith(("first_sealed", "kuhn", "leduc")):
        methods.append("observation_string")
    for turn, real in turns_of(game, matches):
        state, seat = SeatState(game, turn), int(turn.seat)
        assert state.current_player() == real.current_player()
        for method in methods:
            assert getattr(state, method)() == getattr(real, method)(seat), (method, turn.view)
        action = state.legal_actions()[-1]
        assert state.action_to_string(seat, action) == real.action_to_string(seat, action)


@pytest.mark.parametrize(
    "ask",
    [
        lambda state: state.history(),
        lambda state: state.child(0),
        lambda state: state.clone().apply_action(0),
        lambda state: state.information_state_string(1),
        lambda state: state.information_state_tensor(1),
        lambda state: state.observation_tensor(1),
        lambda state: state.resample_from_infostate(1, None),
    ],
)
def test_anything_else_is_refused_with_the_reason(ask):
    turn = turn_after("openspiel:kuhn_poker", "2 0")
    with pytest.raises(HiddenFromSeat, match="has hidden information, so player 0 gets only"):
        ask(SeatState(turn.game, turn))


def test_a_resampled_state_keeps_the_seats_card_and_draws_the_other():
    turn = turn_after("openspiel:kuhn_poker", "2 0")
    sampler = pyspiel.UniformProbabilitySampler(1, 0.0, 1.0)
    states = [SeatState(turn.game, turn).resample_from_infostate(0, sampler) for _ in range(30)]
    assert {tuple(state.history()) for state in states} == {(2, 0), (2, 1)}
