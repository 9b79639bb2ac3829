"""The exact solver with no limit, where it uses hooks of its own and grows its table."""

import functools
import json
from types import SimpleNamespace

import numpy as np
import pytest

from plyground_agents.analysis import engine_solving
from plyground_agents.builtin.compiled import EngineAgent
from plyground_agents.engine import engine as engines
from plyground_agents.engine.engine import Engine
from plyground_agents.engine.table import spread_entries
from plyground_agents.engine.worker import Worker
from plyground_agents.search import Budget
from plyground_games import load_game
from support.outside import ROOT

pytestmark = pytest.mark.slow  # They compile the engine.

GAME = load_game("connect4")
LINE = "5455174361263362"  # From Pons' L2_R2.


def after(moves):
    return functools.reduce(lambda position, move: position.play(int(move)), moves, GAME.start())


def solved(moves, budget, threads=1):
    engine, position = Engine(GAME, 2**24, threads), after(moves)
    found = engine.choose(position, position.moves(), budget)
    assert found.is_exact
    return found.value, engine.last_counts.nodes


def test_the_solvers_hooks_save_nodes_only_where_no_limit_counts_them():
    """The count under a limit decides how the engine plays. Change it only on purpose."""
    value, nodes = solved(LINE, Budget(nodes=10**8))
    assert nodes == 59964
    assert solved(LINE, Budget(depth=42)) == (value, nodes)
    unlimited_value, unlimited_nodes = solved(LINE, Budget())
    assert unlimited_value == value
    assert unlimited_nodes < nodes


@pytest.mark.parametrize("threads", [1, 2])
def test_a_solve_that_outgrows_its_table_goes_on_in_a_larger_one(monkeypatch, threads):
    value, _ = solved(LINE, Budget())
    monkeypatch.setattr(engines, "_FIRST_TABLE_WORDS", 16)
    monkeypatch.setattr(engines, "_SHORT_SEARCH_NODES", 100)
    assert solved(LINE, Budget(), threads)[0] == value


def test_entries_move_to_their_buckets_when_the_table_grows():
    words, data = np.zeros(32, np.int64), 1000
    words[4:8] = data, data ^ 5, data, data ^ -1  # Both keys are odd, so they share bucket 1 of 2.
    spread_entries(words, 8)
    assert np.flatnonzero(words).tolist() == [4 * 5, 4 * 5 + 1, 4 * 7 + 2, 4 * 7 + 3]


def test_the_kalah_example_compiles_with_progress_and_solves_as_alphabeta_does(
    terminal, monkeypatch
):
    monkeypatch.setenv("XDG_CACHE_HOME", str(terminal.folder / "cache"))
    game = f"{ROOT}/examples/fast_kalah.py:seeds=1"
    first = terminal.run("run", "-g", game, "-a", "engine", "random", "--rounds", 1)
    assert "Compiling the engine for fast-kalah" in first.stderr
    solve = ["solve", game, "--moves", "6 5 5 2 4 1"]
    second = terminal.run(*solve, "--with", "engine", "--format", "json")
    assert "Compiling" not in second.stderr
    ours, plain = json.loads(second.stdout), terminal.here(*solve)
    assert (ours["score"], ours["best_moves"]) == (plain["score"], plain["best_moves"])
    small = ["--positions", 500, "--generations", 1, "--nodes", 20, "--cores", 1]
    assert "Compiling" in terminal.run("train", "-g", game, "-o", "m.json", *small).stderr


def test_the_reported_time_includes_the_other_best_moves_and_the_line(monkeypatch):
    solver, searches = engine_solving.EngineSolver(GAME, EngineAgent()), []
    reaches = Worker.reaches
    monkeypatch.setattr(Worker, "reaches", lambda *args: searches.append(1) or reaches(*args))
    monkeypatch.setattr(engine_solving, "time", SimpleNamespace(perf_counter=searches.__len__))
    assert solver.solve(after(LINE)).seconds == len(searches) > 0
