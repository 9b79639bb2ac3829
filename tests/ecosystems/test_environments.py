"""Every game is an environment that passes its library's own tests."""

import hashlib
import random
import textwrap

import numpy as np
import pytest

from plyground_agents import Agent, Resign
from plyground_agents.practice import next_turn
from plyground_games import Mover, SpecError, load_game
from plyground_games.catalogue import GAMES
from plyground_games.untimed_match import UntimedMatch
from support.documents import block_with
from support.outside import ROOT

pytest.importorskip("pettingzoo")

import gymnasium
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, parallel_api_test, parallel_seed_test, seed_test

from plyground_agents.adapters.encodings import encoding_of
from plyground_agents.environments import AECGameEnv, GymGameEnv, ParallelGameEnv

pytestmark = pytest.mark.filterwarnings(
    "ignore:Observation:UserWarning", "ignore:Action mask numpy array is all zeros"
)

# A hash of each game's observations and masks along one match. Trained policies depend on them.
ENCODINGS = {
    "centipede": "1737af23",
    "checkers": "f481f439",
    "chess": "5581c7bd",
    "coins": "0fa4c16c",
    "connect4": "c2bd7733",
    "dilemma:rounds=5": "349d4470",
    "dilemma:rounds=5,noise=0.2": "f761f2a4",
    "othello": "624c5beb",
    "pig:goal=20,seats=3": "3bf7afdc",
    "random-tree:chance=0.3": "a78406ec",
    "tictactoe": "c5c14442",
    "tree:[[3,12],[2,4]]": "5bb9a4a9",
    "tron:seats=3,size=6": "5abd6b64",
    "openspiel:coordinated_mp": "af636480",
    "openspiel:go(board_size=4)": "8c5948d1",
    "openspiel:goofspiel(imp_info=True,num_cards=4)": "3e5e0ec0",
    "openspiel:leduc_poker(players=3)": "df3f8d2e",
}


def test_every_built_in_game_is_tested():
    assert set(GAMES) <= {spec.partition(":")[0] for spec in ENCODINGS}


@pytest.mark.parametrize("game", ENCODINGS)
def test_the_libraries_own_tests_pass(game):
    api_test(AECGameEnv(game), num_cycles=40)
    seed_test(lambda: AECGameEnv(game), num_cycles=10)
    parallel_api_test(ParallelGameEnv(game), num_cycles=20)
    parallel_seed_test(lambda: ParallelGameEnv(game), num_cycles=10)
    check_env(gymnasium.make("Plyground-v0", game=game).unwrapped)


def test_a_users_rules_are_named_by_their_file(tmp_path):
    kalah = ROOT / "examples/kalah.py"
    with pytest.raises(SpecError, match="all_moves"):
        AECGameEnv(kalah)
    method = textwrap.indent(block_with("docs/ecosystems.md", "python", "all_moves"), "    ")
    (tmp_path / "kalah.py").write_text(kalah.read_text() + method)
    test_the_libraries_own_tests_pass(f"{tmp_path}/kalah.py:seeds=3")


@pytest.mark.parametrize("spec", ENCODINGS)
def test_an_agent_observes_what_an_environment_shows_and_that_never_changes(spec):
    game, rng, digest = load_game(spec), random.Random(0), hashlib.sha256()
    encoding, match = encoding_of(game), UntimedMatch(game, lambda _: rng)
    while not match.outcome and match.plies < 120:
        turn = next_turn(match, match.mover, 0, 10)
        observation, legal = encoding.read_turn(turn)
        assert sorted(legal.values()) == sorted(turn.move_texts)
        shown = encoding.observe(match.position, match.mover, legal)
        np.testing.assert_equal(observation, shown)
        for array in observation.values():
            digest.update(f"{array.dtype} {array.shape}".encode() + array.tobytes())
        match.play_text(legal[rng.choice(sorted(legal))])
    assert digest.hexdigest()[:8] == ENCODINGS[spec]


def after(game, *actions):
    env = AECGameEnv(game, render_mode="ansi")
    env.reset(seed=0)
    for action in actions:
        env.step(action)
    return env


def test_connect4_and_tictactoe_are_laid_out_as_in_pettingzoo():
    env = after("connect4", 0, 6, 0)
    board = env.observe("player_1")["observation"]
    assert (board.shape, board.dtype) == ((6, 7, 2), np.int8)
    assert np.argwhere(board).tolist() == [[4, 0, 1], [5, 0, 1], [5, 6, 0]]

    env = after("tictactoe", 1, 6)
    assert env.render().splitlines()[:3] == ["3 . . O", "2 X . .", "1 . . ."]
    assert env.agent_selection == "player_1"
    seen = env.observe("player_1")
    assert np.argwhere(seen["observation"].reshape(9, 2)).tolist() == [[1, 0], [6, 1]]
    assert seen["action_mask"].tolist() == [1, 0, 1, 1, 1, 1, 0, 1, 1]
    assert not env.observe("player_2")["action_mask"].any()


def test_a_move_made_at_once_is_unseen_until_all_are_in():
    np.testing.assert_equal(*(after("dilemma", first).observe("player_1") for first in (0, 1)))
    latest = after("dilemma", 0, 0, 0, 1).observe("player_1")["observation"][0]
    assert latest.tolist() == [[0, 1], [1, 0]]  # It defected, and the other cooperated.


def test_an_illegal_action_forfeits_and_what_is_no_action_is_an_error():
    env = after("tictactoe", 4, 4)
    assert env.rewards == {"player_1": 1, "player_2": -1}
    assert env.infos["player_2"] == {"result": "lost", "reason": "illegal_move"}
    with pytest.raises(TypeError, match="An action is a whole number, not 'a1'"):
        after("tictactoe", "a1")
    with pytest.raises(ValueError, match="There is no action for player_1"):
        ParallelGameEnv("tron").step({"player_0": 0})


def test_the_opponent_plays_the_other_seat():
    env = GymGameEnv("coins:n=6", opponent="alphabeta", seat=1)
    observation, _ = env.reset(seed=0)
    assert observation["observation"].argmax() == 5
    assert env.step(0)[1:3] == (0, False)
    assert env.action_masks().tolist() == [True, False, False]
    assert env.step(0)[1:] == (-1, True, False, {"result": "lost", "reason": "rules"})
    with pytest.raises(ValueError, match="The match is over"):
        env.step(0)


def test_the_learner_gets_every_seat():
    env, seats = GymGameEnv("pig:seats=3"), set()
    for seed in range(20):
        env.reset(seed=seed)
        seats.add(env.seat)
    assert seats == {Mover.FIRST, Mover.SECOND, Mover.THIRD}


def test_an_opponent_may_be_a_users_class():
    told = []

    class Resigns(Agent):
        def choose(self, turn):
            raise Resign

        def on_move_played(self, seat, move):
            told.append(move)

        def end(self, ending):
            told.append(ending.result)

    env = GymGameEnv("coins", Resigns, seat=0)
    env.reset()
    assert env.step(2)[1:3] == (1, True)
    assert told == ["3", "lost"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("openspiel:kuhn_poker", "mcts"), "mcts cannot play"),
        (("coins", "random", 2), "seat must be"),
        (("coins", "random", 0, "human"), "Unknown render_mode"),
        (("coins:n=1", "random", 1), "ended before the learner's turn"),
    ],
)
def test_a_mistake_is_named(arguments, message):
    with pytest.raises(SpecError, match=message):
        GymGameEnv(*arguments).reset()
