"""Agents of Kaggle, OpenSpiel and PettingZoo play unedited, through the shipped adapters."""

import sys
import textwrap

import pytest

from plyground_agents import loading, play_match, turn_after
from plyground_agents.bundles.ecosystems import ecosystem_of
from plyground_agents.failures import describe_failure
from plyground_app.submissions.named import read_agent
from plyground_games import IllegalMove, SpecError
from support.classes import zipped
from support.documents import block_with, shell
from support.ladder import Ladder, needs_sandbox
from support.outside import ROOT
from support.terminal import reasons

pytest.importorskip("pyspiel")

KAGGLE = "def act(obs):\n    return obs.board.index(0)\n"
POLICY = "def policy(observation, agent):\n    return observation['action_mask'].argmax()\n"
BOT = """\
import pyspiel

class Last(pyspiel.Bot):
    def step(self, state):
        return state.legal_actions()[-1]
"""


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Load a file in this process, and undo what that does to the imports."""
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(loading, "_submission", None)

    def loaded(source, adapter, name="foreign.py"):
        (tmp_path / name).write_text(textwrap.dedent(source))
        return read_agent(f"{name}:adapter={adapter}" if adapter else name, tmp_path).load()

    yield loaded
    sys.modules.pop("foreign", None)


def test_a_kaggle_agent_is_called_as_on_kaggle(load):
    source = """
        import numpy as np
        calls = []

        def agent(observation, configuration):
            raise AssertionError("It is not the last callable.")

        def last(observation, configuration):
            calls.append((observation, configuration))
            return np.int64(4)
        """
    turn = turn_after("connect4:width=5,height=4", "1 2 2", move_time=100)
    assert load(source, "kaggle")().choose(turn) == "5"
    ((seen, settings),) = sys.modules["foreign"].calls
    assert seen.board == seen["board"] == [0] * 10 + [0, 1, 0, 0, 0] + [1, 2, 0, 0, 0]
    assert (seen.mark, seen.step) == (2, 3)
    assert (settings.columns, settings["rows"], settings.inarow) == (5, 4, 4)
    assert 0 < seen.remainingOverageTime < settings.actTimeout < 100


@pytest.mark.parametrize("answer", ["7", "-1", "'3'", "True", "2.5", "[3]", "float('nan')"])
def test_an_answer_that_is_no_legal_action_is_an_illegal_move(load, capsys, answer):
    agent = load(f"def act(obs):\n    return {answer}\n", "kaggle")
    with pytest.raises(IllegalMove):
        play_match("connect4", agent, "random")
    assert "The legal actions are [0, 1, 2, 3, 4, 5, 6]." in capsys.readouterr().err


@pytest.mark.parametrize("name", ["random.py", "time.py", "bot.v2.py"])
def test_a_file_may_have_a_name_that_cannot_be_imported(load, name):
    assert load(KAGGLE, "kaggle", name)().choose(turn_after("connect4")) == "1"


FOLLOWER = """
    import pyspiel

    class Follower(pyspiel.Bot):
        def __init__(self, game, player_id, rng, depth=3):
            pyspiel.Bot.__init__(self)
            self.player, self.rng = player_id, rng
            bots.append(self)

        def restart_at(self, state):
            self.own = state

        def inform_action(self, state, player, action):
            assert (state.history(), player) == (self.own.history(), self.own.current_player())
            self.own.apply_action_with_legality_check(action)

        def inform_actions(self, state, actions):
            self.own.apply_actions(actions)

        def step(self, state):
            assert state.history() == self.own.history()
            action = self.rng.choice(state.legal_actions(self.player))
            if not state.is_simultaneous_node():
                self.own.apply_action(action)
                state.apply_action(action)  # It is the bot's own copy.
            return action

    bots = []
    """


@pytest.mark.parametrize(
    ("game", "opening"),
    [
        ("connect4", "1 2"),
        ("connect4:width=8,height=5", ""),
        ("tictactoe", "a2"),
        ("tictactoe:size=4", ""),
        ("othello", "f5 f6"),
        ("openspiel:pig(winscore=10,players=3)", ""),
        ("openspiel:goofspiel(num_cards=4)", ""),
    ],
)
def test_a_bot_that_follows_the_match_reaches_the_same_result(load, game, opening):
    agent, others = load(FOLLOWER, "openspiel"), ["random"] * (1 + ("players" in game))
    for seed in range(8):
        entrants = [*others, agent] if seed % 2 else [agent, *others]
        match = play_match(game, *entrants, opening=opening, seed=seed)
        followed = sys.modules["foreign"].bots[-1].own
        assert followed.is_terminal()
        assert tuple(followed.returns()) == match.utilities


def test_openspiels_information_set_search_plays_a_hidden_game(load):
    source = """
        from open_spiel.python.algorithms import ismcts, mcts

        def make_bot(game, rng):
            rollouts = mcts.RandomRolloutEvaluator(random_state=rng)
            return ismcts.ISMCTSBot(game, rollouts, 2.0, 20, random_state=rng)
        """
    match = play_match("openspiel:leduc_poker", "random", load(source, "openspiel"), seed=1)
    assert match.reason == "rules"


def test_a_file_with_an_adapter_is_an_opponent_that_is_run_once(load, tmp_path, capsys):
    pytest.importorskip("pettingzoo")
    from plyground_agents.environments import GymGameEnv

    (tmp_path / "foreign.py").write_text(f"print('run')\n{KAGGLE}")
    env = GymGameEnv("connect4", f"{tmp_path}/foreign.py:adapter=kaggle", seat=1)
    path = list(sys.path)
    for _ in range(2):
        assert env.reset()[0]["observation"][-1, 0].tolist() == [0, 1]
    assert (capsys.readouterr().out, sys.path) == ("run\n", path)


def test_a_policy_is_given_its_name_only_if_it_asks(load):
    source = "def policy(observation, greedy=True):\n    return 0 if greedy is True else -1"
    assert play_match("coins:n=2", load(source, "pettingzoo"), "random").moves == ["1", "1"]


def test_a_policy_plays_without_the_libraries_that_train_it(load, monkeypatch):
    for name in list(sys.modules):
        if name.startswith(("plyground_agents.environments", "plyground_agents.adapters.enc")):
            monkeypatch.delitem(sys.modules, name)
    for name in ("gymnasium", "pettingzoo"):
        monkeypatch.setitem(sys.modules, name, None)
    assert play_match("othello", load(POLICY, "pettingzoo"), "random").reason == "rules"


@pytest.mark.parametrize(
    ("source", "adapter", "message"),
    [
        (KAGGLE, "", "looks like a Kaggle ConnectX agent. Put :adapter=kaggle"),
        (BOT, "", "Put :adapter=openspiel"),
        (POLICY, "", "Put :adapter=pettingzoo"),
        (KAGGLE, "kagle", "There is no adapter .*kagle. Name a file, or one of .*kaggle"),
        (BOT, "openspiel,depth=3", "adapter=openspiel takes no options. Set depth in its code"),
        ("x = 1", "kaggle", "A Kaggle agent ends with"),
        (KAGGLE, "pettingzoo", "needs a function `policy"),
        (KAGGLE, "openspiel", "needs one subclass of pyspiel.Bot, and has none"),
        (f"{BOT}class Other(pyspiel.Bot): ...", "openspiel", "has Last, Other"),
        (f"{BOT}    def __init__(self, depth): ...", "openspiel", "Last needs an argument depth"),
        ("def make_bot(): ...", "openspiel", "must return a pyspiel.Bot"),
    ],
)
def test_a_mistake_is_named(load, source, adapter, message):
    with pytest.raises(SpecError, match=message):
        play_match("connect4", load(source, adapter), "random")


def test_weights_that_are_missing_beside_the_file_get_a_hint(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(FileNotFoundError) as missing:
        (tmp_path / "weights.npz").read_bytes()
    assert "must be entered as a folder" in describe_failure(missing.value)


def test_a_helper_is_not_taken_for_an_agent(tmp_path):
    (tmp_path / "helper.py").write_text("def drop(grid, column):\n    return grid[column]\n")
    assert ecosystem_of(tmp_path / "helper.py") is None


@pytest.mark.parametrize(
    ("files", "entry"),
    [
        ({"bot.py": KAGGLE, "tools.py": "x = 1", "lib/__init__.py": ""}, "bot.py"),
        ({"bot.py": f"import old\n{KAGGLE}", "old.py": KAGGLE}, "bot.py"),
        ({"main.py": KAGGLE, "old.py": KAGGLE}, "main.py"),
    ],
)
def test_the_agent_is_found_among_other_files(tmp_path, files, entry):
    (tmp_path / "mine.zip").write_bytes(zipped(files))
    assert read_agent("mine.zip:adapter=kaggle", tmp_path).stored_entry == entry


def test_with_no_adapter_the_file_that_needs_one_is_the_entry(tmp_path):
    (tmp_path / "mine.zip").write_bytes(zipped({"bot.py": KAGGLE, "tools.py": "x = 1"}))
    assert read_agent("mine.zip", tmp_path).stored_entry == "bot.py"


@needs_sandbox
@pytest.mark.slow
@pytest.mark.parametrize(
    ("adapter", "source", "game"),
    [("openspiel", BOT, "openspiel:kuhn_poker"), ("pettingzoo", POLICY, "tictactoe")],
    ids=["openspiel", "pettingzoo"],
)
def test_a_class_plays_in_the_sandbox_and_again_on_a_rerun(terminal, adapter, source, game):
    files = [terminal.write("class/ann.py", source), terminal.write("class/bo/main.py", source)]
    terminal.write("class/bo/tools.py", "x = 1")
    run = ["run", "-g", game, "--submissions", "class", "--reference", "random", "--rounds", 1]
    terminal.run(*run, "--adapter", adapter)
    matches = terminal.read("matches")
    assert reasons(matches) == ["rules"] * 4
    for file in files:
        file.unlink()
    again = terminal.json("replay", matches[0]["id"], "--rerun")
    assert again[-1]["moves"] == terminal.read("replay", matches[0]["id"])[0]["moves"]


@needs_sandbox
@pytest.mark.slow
def test_a_ladder_takes_kaggles_uploads(terminal):
    ladder = Ladder(terminal, "--rounds", 1, "--adapter", "kaggle", game="connect4")
    files = {"main.py": f"import tools\n{KAGGLE}", "tools.py": "x = 1"}
    assert "+adapter-" in ladder.team("red").enter(files).version


@pytest.mark.slow
def test_the_manuals_policy_is_trained_and_then_beats_random(terminal):
    pytest.importorskip("gymnasium")
    (terminal.folder / "examples").symlink_to(ROOT / "examples")
    shell(block_with("docs/ecosystems.md", "sh", "adapter=pettingzoo"), terminal.folder)
    matches = terminal.here("matches", "--db", terminal.folder / "learner.db")
    winners = [match["first" if match["result"] == "1-0" else "second"] for match in matches]
    assert reasons(matches) == ["rules"] * 20
    assert winners.count("learner") >= 18
