"""Model files, and the searches that take them."""

import json
from itertools import pairwise, product
from types import SimpleNamespace

import numpy as np
import pytest

from plyground_agents import play_match, turn_after
from plyground_agents.builtin import BUILT_IN, built_in
from plyground_agents.builtin.base import EvaluatingAgent
from plyground_agents.engine.engine import Engine
from plyground_agents.engine.layout import SOLVED, WIN
from plyground_agents.engine.selective import NO_ESTIMATE, mixed_value, value_needed
from plyground_agents.learning.duels import Duel, play_duel
from plyground_agents.learning.labelling import Batch, label_batch
from plyground_agents.search import Budget, load_evaluation
from plyground_agents.search.models import PLANE_BITS, Layer, Network, Weights, count_planes
from plyground_agents.search.models.files import SHIPPED_FOLDER, load_model, model_text
from plyground_games import SpecError, load_game
from support.positions import random_match


def random_network(game, hidden, planes, is_calibrated=False):
    rng, sizes = np.random.default_rng(1), [len(game.weights) + 1 + PLANE_BITS * planes, *hidden, 1]
    layers = [
        Layer(*(rng.normal(0, 0.08, shape).astype(np.float32) for shape in [(rows, units), units]))
        for rows, units in pairwise(sizes)
    ]
    return Network(layers, planes, is_calibrated)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["connect4", "othello", "checkers"])
def test_the_engine_evaluates_every_kind_of_model_as_plain_code_does(name, tmp_path):
    game = load_game(name)
    engine, planes, compared = Engine(game, 2**16), count_planes(game), 0
    networks = [([128, 32], planes, True), ([128], planes), ([5, 3], 2), ([7], 0)]
    weights = Weights([0.37 * (n - 2) for n in range(len(game.weights))])
    for made in [weights, *(random_network(game, *shape) for shape in networks)]:
        (tmp_path / "m.json").write_text(model_text(made, game, "by a test"))
        engine.use(model := load_model(str(tmp_path / "m.json"), game))
        for position in (p for seed in range(3) for p in random_match(game, seed)[:-1]):
            after = position.play(move := position.moves()[0])
            found = engine.search_move(position, move, 1)
            if not found.is_exact and getattr(after, "is_quiet", lambda: True)():
                expected = model.evaluator(game)(after) * (1 - 2 * position.mover())
                assert engine.score_of(found.value) == pytest.approx(expected, rel=1e-3, abs=0.04)
                compared += 1
    assert compared > 100


@pytest.mark.slow
def test_every_searching_agent_plays_by_hand_set_weights(tmp_path):
    path = tmp_path / "edges.json"
    path.write_text('{"game": "connect4", "weights": {"middle": -100}}')
    for kind in (kind for kind, cls in BUILT_IN.items() if issubclass(cls, EvaluatingAgent)):
        options = {"greedy": "", "suboptimal-min": "depth=1,epsilon=0,"}.get(kind, "depth=1,")
        first_moves = [
            play_match("connect4", f"{kind}:{options}{more}", "random").moves[0]
            for more in ("", f"eval={path}")
        ]
        assert first_moves[0] == "4" != first_moves[1], kind


@pytest.mark.slow
def test_a_model_is_frozen_with_its_agents_version(terminal):
    terminal.run("init", "set/w.json", "--game", "tictactoe")
    solve = ["solve", "tictactoe", "--with"]
    own, same = (terminal.json(*solve, f"alphabeta:depth=2{e}") for e in ("", ",eval=set/w.json"))
    assert (same["score"], same["best_moves"]) == (own["score"], own["best_moves"]) == (1, ["b2"])

    terminal.write("set/t.toml", 'game = "tictactoe"\nagents = ["w=greedy:eval=w.json", "random"]')
    terminal.run("run", "set/t.toml", "--rounds", 1)
    terminal.write("set/w.json", '{"game": "tictactoe", "weights": {"lines_of_1": -1}}')
    terminal.run("run", "set/t.toml", "--rounds", 1)
    assert len(terminal.json("versions", "w")) == 2
    (terminal.folder / "set/w.json").unlink()
    assert "went as the stored match did" in terminal.run("replay", 1, "--rerun").stderr


def test_labels_do_not_depend_on_how_a_position_prints(monkeypatch):
    batch = Batch(load_game("tictactoe"), None, 50, 20, "seed")
    usual = label_batch(batch)
    monkeypatch.setattr(type(batch.game.start()), "__repr__", lambda position: "a board")
    assert label_batch(batch).tobytes() == usual.tobytes()


def test_a_network_outlives_features_and_planes_that_are_added_to_its_game(tmp_path):
    game = load_game("othello")
    older = Network(random_network(SimpleNamespace(weights=range(6)), [4], 2).layers, 2)
    layers = [{"weights": w.tolist(), "biases": b.tolist()} for w, b in older.layers]
    stored = {"game": "othello", "features": list(game.weights)[:6], "planes": 2, "layers": layers}
    (tmp_path / "m.json").write_text(json.dumps(stored))
    evaluate = load_evaluation(tmp_path / "m.json", game)
    then = SimpleNamespace(features=lambda p: p.features()[:6], evaluation_scale=100)
    for position in random_match(game, 1)[:-1]:
        assert evaluate(position) == pytest.approx(older.evaluator(then)(position), abs=1e-3)


@pytest.mark.slow
def test_the_search_is_selective_unless_a_depth_is_given():
    game = load_game("connect4")

    def depths(agent):
        engine = built_in(agent).engine_for(game)
        positions = [game.start().play(column) for column in range(1, 8)]
        return sum(engine.choose(p, p.moves(), Budget(nodes=5000)).depth for p in positions)

    assert depths("engine:eval=learned") > depths("engine:depth=30,eval=learned")


@pytest.mark.slow
def test_a_selective_search_proves_only_what_is_true():
    game, proven = load_game("connect4"), 0
    engine, solver = built_in("engine:eval=learned").engine_for(game), Engine(game, 2**22)
    for position in (p for seed in range(60) for p in random_match(game, seed)[14:-1]):
        found = engine.choose(position, position.moves(), Budget(nodes=600))
        if found.is_exact:
            exact = solver.search_move(position, found.move, SOLVED).value
            assert np.sign(found.value) == np.sign(exact) == np.sign(solver.solve(position))
            proven += 1
    assert proven > 100

    # The first move that is searched loses here, so a search that is stopped early knows little.
    for moves, limit in product(["4453576177136", "46351211761321541735"], range(20, 400, 5)):
        position = turn_after(game, moves).position
        engine.clear()
        found = engine.choose(position, position.moves(), Budget(nodes=limit))
        assert not (found and found.is_exact and found.value < 0)


@pytest.mark.parametrize("estimate", [-WIN, -7, 0, 123, NO_ESTIMATE])
def test_a_window_is_moved_exactly_as_mixing_moves_the_values(estimate):
    edges = [sign * (WIN + step) for sign in (1, -1) for step in (-1, 0, 1, 2)]
    for goal, value in product([*range(-300, 300, 37), *edges], [*range(-400, 400), *edges]):
        is_reached = mixed_value(value, estimate, 20.0) >= goal
        assert is_reached == (value >= value_needed(goal, estimate, 20.0))


def test_a_search_in_python_sees_a_win_in_one_as_the_engine_does():
    game, chances = load_game("connect4"), 0
    evaluate = load_evaluation("learned", game)
    for position in (p for seed in range(20) for p in random_match(game, seed)[:-1]):
        if any(position.play(move).won for move in position.moves()):
            assert evaluate(position) * (1 - 2 * position.mover()) > 40 * game.evaluation_scale
            chances += 1
    assert chances > 20


def shipped(change):
    stored = json.loads((SHIPPED_FOLDER / "connect4.json").read_text())
    change(stored)
    return json.dumps(stored)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (lambda: shipped(dict)[:5000], "not a valid model"),
        (lambda: shipped(lambda m: m["layers"][1]["biases"].reverse()), "checksum"),
        (lambda: shipped(lambda m: m["layers"][0]["weights"].pop()), "do not fit together"),
        (lambda: shipped(lambda m: m["features"].reverse()), "other features"),
        (lambda: shipped(lambda m: m.update(game="connect4:width=6")), "for connect4:width=6"),
        (lambda: shipped(lambda m: m.update(format=3)), "its format is 3"),
        (lambda: '{"game": "othello", "weights": {}}', "a model for othello"),
        (lambda: '{"game": "connect4", "weights": {"tree": 1}}', "Did you mean threes"),
        (lambda: '{"game": "connect4", "weights": {"twos": NaN}}', "weights.twos"),
        (lambda: '{"game": "connect4", "weights": {"twos": 1, "twos": 2}}', "twice"),
        (lambda: '{"game": "connect4"}', "either"),
        (lambda: "[]", "object"),
    ],
)
def test_a_damaged_or_foreign_model_is_refused_by_name(tmp_path, text, cause):
    (path := tmp_path / "mine.json").write_text(text())
    with pytest.raises(SpecError, match=rf"mine\.json .*{cause}"):
        load_model(str(path), load_game("connect4"))


def test_the_commands_refuse_a_model_before_anything_is_played(terminal):
    terminal.write("w.json", '{"game": "othello", "weights": {}}')
    for model, cause in {"w.json": "for othello", "no.json": "Cannot read no.json"}.items():
        assert cause in terminal.refused(
            "run", "-g", "pig", "-a", f"minimax:eval={model}", "random"
        )
    assert "for connect4 and othello" in terminal.refused(
        "solve", "checkers", "--with", "engine:eval=learned"
    )
    assert not (terminal.folder / "plyground.db").exists()


@pytest.mark.slow
@pytest.mark.parametrize("game", ["connect4", "othello"])
def test_a_shipped_model_is_small_and_beats_the_hand_written_evaluation(game):
    assert (SHIPPED_FOLDER / f"{game}.json").stat().st_size < 10**6
    rules = load_game(game)
    duel = Duel(rules, 3, load_model("learned", rules), None, [f"test {n}" for n in range(30)])
    assert play_duel(duel) > 0.7


def test_a_new_agent_reads_a_changed_model_and_one_that_is_playing_keeps_its_own(tmp_path):
    game, file = load_game("tictactoe"), tmp_path / "m.json"
    file.write_text(model_text(Weights([1, 2]), game, "by a test"))
    playing = built_in(f"minimax:eval={file}")
    assert list(playing.for_new_match().model(game).values) == [1, 2]
    file.write_text(model_text(Weights([3, 4]), game, "by a test"))
    assert list(built_in(f"minimax:eval={file}").model(game).values) == [3, 4]
    assert list(playing.for_new_match().model(game).values) == [1, 2]
