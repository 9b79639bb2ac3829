"""Tiny seeded runs of `train` and `evolve`."""

import importlib.util
import json
import signal
from xml.etree import ElementTree

import numpy as np
import psutil
import pytest
from typer.testing import CliRunner

from plyground_agents.learning.duels import Duel, play_duel
from plyground_agents.learning.fitting import hand_written_predictions, split
from plyground_agents.learning.genomes import next_generation
from plyground_agents.learning.labelling import Batch, label_batch
from plyground_agents.search.models.files import load_model
from plyground_cli.app import app
from plyground_games import load_game
from support.terminal import wait_until

pytestmark = pytest.mark.slow

SMALL = "connect4:width=5,height=4"  # A tiny run sees too little of the whole board to tell.
TRAIN = f"train -g {SMALL} --positions 8000 --nodes 1000 --generations 2 --epochs 30"
EVOLVE = "evolve -g othello --generations 8 --population 12 --rounds 2 --depth 1"


def score(terminal, game, depth, model, opponent=None):
    """On openings that neither method has seen."""
    rules = load_game(game)
    mine, theirs = (n and load_model(str(terminal.folder / n), rules) for n in (model, opponent))
    return play_duel(Duel(rules, depth, mine, theirs, [f"fresh {n}" for n in range(60)]))


def test_a_tiny_training_learns(terminal):
    trained = terminal.json(*TRAIN.split(), "-o", "net.json")
    assert trained["network"]["error"] < trained["hand_written"]["error"]
    assert trained["curve"][-1]["held_out"] < trained["curve"][0]["held_out"]
    assert score(terminal, SMALL, 1, "net.json") > 0.6
    stored = json.loads((terminal.folder / "net.json").read_text())
    assert (stored["format"], stored["game"]) == (1, SMALL)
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
            "train -g pig:goal=30 --positions 3000 --nodes 100 --epochs 3",
            "labels-2-0.npy",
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
    rows = label_batch(Batch(game, None, 4000, 50, "seed"))
    training, held_out = split(rows)
    assert len(held_out) > 0
    assert not set(training["match"]) & set(held_out["match"])
    keys = [*training["key"], *held_out["key"]]
    assert 300 < len(keys) == len(set(keys)) <= 765  # Its positions, up to symmetry.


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
        ("train -g othello -o m.json --hidden 500", "at most 64 and 32"),
        ("train -g coins:n=2 -o m.json --positions 200", "too few distinct positions"),
        ("evolve -g othello -o nowhere/m.json", "no folder"),
    ],
)
def test_what_cannot_be_learned_is_refused(terminal, words, cause):
    assert cause in terminal.refused(*words.split())


def test_without_scikit_learn_training_says_how_to_get_it(monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    done = CliRunner().invoke(app, ["train", "-g", "othello", "-o", "m.json"])
    assert "pip install 'scikit-learn" in str(done.exception)


def test_an_evaluation_that_is_backwards_is_not_turned_round_to_its_credit():
    rows = label_batch(Batch(load_game("coins:n=200"), None, 2000, 20, "seed"))
    rows["own"] = -rows["label"]
    data = split(rows)
    assert (hand_written_predictions(data) * data.held_out["label"] <= 0).all()


def test_ctrl_c_does_not_wait_for_a_long_search(terminal):
    words = "train -g pig -o m.json --positions 2000 --generations 1 --nodes 100000000 --cores 1"
    (started := terminal.start(*words.split())).wait_for("labelling")
    command = psutil.Process(started.process.pid)
    wait_until(lambda: any(child.cpu_times().user > 1.5 for child in command.children()))
    assert started.stop(signal.SIGINT) == 130
    assert "Traceback" not in started.output
