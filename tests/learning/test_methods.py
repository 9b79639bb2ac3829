"""Tiny seeded runs of `train` and `evolve`."""

import json
import signal
from types import SimpleNamespace
from typing import NamedTuple
from xml.etree import ElementTree

import numpy as np
import psutil
import pytest

from plyground_agents.engine.engine import Engine
from plyground_agents.learning.accuracy import hand_written_predictions
from plyground_agents.learning.backpropagation import estimates, examples_of, gradients
from plyground_agents.learning.duels import Duel, play_duel
from plyground_agents.learning.fitting import Learner
from plyground_agents.learning.genomes import next_generation
from plyground_agents.learning.labelling import Batch, label_batch
from plyground_agents.learning.rows import Splitter, row_type
from plyground_agents.search.models import Layer, Network, bits_of, inputs
from plyground_agents.search.models.files import load_model
from plyground_games import SpecError, load_game
from support.terminal import loser, wait_until

pytestmark = pytest.mark.slow

SMALL = "connect4:width=5,height=4"  # A tiny run sees too little of the whole board to tell.
TRAIN = f"train -g {SMALL} --positions 8000 --nodes 1000 --generations 2 --epochs 4"
EVOLVE = "evolve -g othello --generations 8 --population 12 --rounds 2 --depth 1"
USES_A_MODEL = """
from plyground_agents import Agent
from plyground_agents.search import load_evaluation


class Mine(Agent):
    def start(self, match):
        self.evaluate = load_evaluation("network.json", match.game)

    def choose(self, turn):
        best = min if turn.seat else max
        return best(turn.moves, key=lambda move: self.evaluate(turn.position.play(move)))
"""


def score(terminal, game, depth, model, opponent=None):
    """On openings that neither method has seen."""
    rules = load_game(game)
    mine, theirs = (n and load_model(str(terminal.folder / n), rules) for n in (model, opponent))
    return play_duel(Duel(rules, depth, mine, theirs, [f"fresh {n}" for n in range(60)]))


def test_a_tiny_training_learns(terminal):
    trained = terminal.json(*TRAIN.split(), "-o", "net.json")
    assert trained["network"]["error"] < trained["hand_written"]["error"]
    assert 0 < trained["proven"] < trained["held_out"]
    assert trained["curve"][-1]["held_out"] < trained["curve"][0]["held_out"]
    assert score(terminal, SMALL, 1, "net.json") > 0.6
    stored = json.loads((terminal.folder / "net.json").read_text())
    assert (stored["format"], stored["game"]) == (2, SMALL)
    assert stored["features"] == ["threes", "twos", "middle"]
    assert "--positions 8000" in stored["command"]
    assert (
        "hand-written, held out"
        in ElementTree.parse(terminal.folder / "net.svg").getroot().itertext()
    )


def test_a_tiny_evolution_learns(terminal):
    evolved = terminal.json(*EVOLVE.split(), "-o", "last.json")
    terminal.run(*EVOLVE.split(), "--generations", 1, "--population", 4, "-o", "first.json")
    assert evolved["score"] > evolved["scores"][0]
    assert score(terminal, "othello", 1, "last.json", "first.json") > 0.65


@pytest.mark.parametrize(
    ("command", "sign_of_work", "stop"),
    [
        (
            "train -g pig:goal=30 --positions 3000 --generations 4 --epochs 3",
            "rows-2-0.npy",
            signal.SIGKILL,
        ),
        (
            "evolve -g tictactoe --generations 8 --population 6 --depth 1 --hidden 3",
            "state.json",
            signal.SIGINT,
        ),
    ],
    ids=["train", "evolve"],
)
def test_an_interrupted_run_resumes_to_the_same_model_on_any_number_of_cores(
    terminal, command, sign_of_work, stop
):
    words, model = [*command.split(), "-o", "m.json"], terminal.folder / "m.json"
    started = terminal.start(*words, "--cores", 1)
    wait_until((terminal.folder / "m.json.work" / sign_of_work).exists)
    assert started.stop(stop) in (130, -signal.SIGKILL)
    assert "Traceback" not in started.output
    assert "holds an unfinished run" in terminal.refused(*words, "--seed", 2)
    assert "Resuming from" in terminal.run(*words).stderr
    resumed = model.read_bytes()
    assert "is there already" in terminal.refused(*words)

    for path in list(terminal.folder.glob("m.*")):
        path.unlink()
    terminal.run(*json.loads(resumed)["command"].split()[1:])
    assert model.read_bytes() == resumed


def test_no_match_and_no_position_is_on_both_sides_of_the_split():
    game = load_game("tictactoe")
    splitter = Splitter()
    training, held_out = splitter.split(label_batch(Batch(game, None, 4000, 50, "seed")))
    assert len(held_out) > 0
    assert not set(training["match"]) & set(held_out["match"])
    keys = [*training["key"], *held_out["key"]]
    assert 300 < len(keys) == len(set(keys)) <= 765  # Its positions, up to symmetry.

    later = splitter.split(label_batch(Batch(game, None, 2000, 50, "the next generation")))
    assert set(later.held_out["key"]) & set(held_out["key"])
    assert not set(later.training["key"]) & set(held_out["key"])
    assert not set(later.held_out["key"]) & set(training["key"])


def position_from(game, numbers):
    """A row holds only integers, and the engine takes only fields of the game's own types."""
    start = game.start()
    return start._make(type(field)(number) for field, number in zip(start, numbers, strict=True))


@pytest.mark.parametrize("name", [SMALL, "othello"])
def test_compiled_self_play_describes_positions_as_the_rules_do(name):
    game = load_game(name)
    rows = label_batch(Batch(game, None, 400, 200, "seed"))
    positions = [position_from(game, numbers) for numbers in rows["position"].tolist()]
    assert rows["inputs"].tolist() == [inputs(game, position) for position in positions]
    assert list(rows["own"] * rows["inputs"][:, -1]) == list(map(game.evaluate, positions))
    assert examples_of(game, rows).planes.tolist() == [list(p.planes()) for p in positions]
    turned = examples_of(game, rows, np.random.default_rng(0)).planes
    assert (turned != examples_of(game, rows).planes).any()
    for planes, position in zip(turned.tolist(), positions, strict=True):
        assert tuple(planes) in {image.planes() for image in game.symmetries(position)}

    engine = Engine(game, 2**20)
    proven = np.flatnonzero(rows["is_exact"] & [p.plies_left() < 14 for p in positions])
    assert len(proven) > 10
    for index in proven:
        assert np.sign(rows["label"][index]) == np.sign(engine.solve(positions[index]))


def test_the_gradients_are_those_of_the_loss():
    game, rng = load_game(SMALL), np.random.default_rng(0)
    rows = label_batch(Batch(game, None, 50, 20, "seed"))
    network, examples = Learner.start(game, rows, [9, 5], rng).network(), examples_of(game, rows)
    table = np.hstack([examples.inputs, bits_of(examples.planes)]).astype(float)
    assert estimates(network.layers, examples) == pytest.approx(network.predict(table), abs=1e-5)

    def loss(layers):
        outputs = Network(layers).predict(table)
        return np.mean(np.sqrt(1 + outputs**2) - outputs * rows["label"])

    for place, layer in enumerate(gradients(network.layers, examples, rows["label"])):
        step = [1e-7 * rng.normal(size=array.shape) for array in layer]
        moved = list(network.layers)
        moved[place] = Layer(*map(np.add, moved[place], step))
        expected = sum(map(np.vdot, layer, step))
        assert loss(moved) - loss(network.layers) == pytest.approx(expected, rel=1e-3, abs=0)


def test_the_starter_game_is_learned_and_a_users_agent_plays_by_the_model(terminal):
    terminal.run("init", "race.py", "--rules")
    (terminal.folder / "mine").mkdir()
    terminal.run("train", "-g", "race.py", "--positions", 2000, "-o", "mine/network.json")
    terminal.write("mine/agent.py", USES_A_MODEL)
    terminal.run("run", "-g", "race.py:goal=20", "-a", "mine", "greedy", "--rounds", 2)
    assert [loser(match) for match in terminal.read("matches")] == ["greedy"] * 4


def test_generations_too_small_to_hold_a_match_out_are_still_measured(terminal):
    words = f"train -g {SMALL} --positions 600 --generations 30 --epochs 1 --hidden 4 -o m.json"
    assert np.isfinite([e["held_out"] for e in terminal.json(*words.split())["curve"]]).all()


def test_a_row_has_room_for_a_position_with_a_tuple_in_it():
    class Heaps(NamedTuple):
        heaps: tuple
        side: int

        def planes(self):
            return self.heaps

    def game(heaps):
        return SimpleNamespace(compiles=True, weights={}, start=lambda: Heaps(heaps, 1))

    assert row_type(game((3, 4, 5)))["position"].shape == (4,)
    with pytest.raises(SpecError, match="only numbers"):
        row_type(game("text"))


def test_an_evolution_is_not_resumed_after_its_game_gains_features(terminal):
    words = "evolve -g tictactoe --generations 500 --population 4 --depth 1 -o m.json --cores 1"
    started, state = terminal.start(*words.split()), terminal.folder / "m.json.work/state.json"
    wait_until(state.exists)
    started.stop(signal.SIGINT)
    population, *rest = json.loads(state.read_text())
    state.write_text(json.dumps([[genes[1:] for genes in population], *rest]))
    assert "features have changed" in terminal.refused(*words.split())


def test_a_generation_keeps_its_best_and_takes_after_the_fit():
    population = np.random.default_rng(0).normal(size=(200, 5))
    following = next_generation(population, list(population[:, 0]), 0.1, np.random.default_rng(1))
    assert (following[0] == population[population[:, 0].argmax()]).all()
    assert following[25:, 0].mean() > 0.5
    assert len({*map(tuple, following)} - {*map(tuple, population)}) == 175


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("train -g centipede -o m.json", "no features"),
        ("train -g othello -o m.pkl", ".json"),
        ("train -g othello -o m.json --hidden 500", "at most 128 and 32"),
        ("train -g coins:n=2 -o m.json --positions 200", "too few distinct positions"),
        ("evolve -g othello -o nowhere/m.json", "no folder"),
    ],
)
def test_what_cannot_be_learned_is_refused(terminal, words, cause):
    assert cause in terminal.refused(*words.split())


def test_an_evaluation_that_is_backwards_is_not_turned_round_to_its_credit():
    rows = label_batch(Batch(load_game("coins:n=200"), None, 2000, 20, "seed"))
    rows["own"] = -rows["label"]
    data = Splitter().split(rows)
    assert (hand_written_predictions(data) * data.held_out["label"] <= 0).all()


def test_ctrl_c_does_not_wait_for_a_long_search(terminal):
    words = "train -g pig -o m.json --positions 2000 --generations 1 --nodes 100000000 --cores 1"
    (started := terminal.start(*words.split())).wait_for("labelling")
    command = psutil.Process(started.process.pid)
    wait_until(lambda: any(child.cpu_times().user > 1.5 for child in command.children()))
    assert started.stop(signal.SIGINT) == 130
    assert "Traceback" not in started.output
