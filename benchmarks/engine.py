"""The engine's speed, beside BitBully's and OpenSpiel's. Tables are cleared, untimed, in between.

Most positions are other people's. PLYGROUND_REFERENCE_DATA names a folder with Pascal Pons' sets
as connect4/Test_*, and the FFO endgames as othello/ffo.csv.
"""

import csv
import functools
import json
import os
import random
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import pyspiel
from bitbully import bitbully_core
from open_spiel.python.algorithms.minimax import alpha_beta_search

from benchmarks.commands import PLYGROUND
from benchmarks.figures import Figure, best_seconds
from plyground_agents.builtin.compiled import EngineAgent
from plyground_agents.engine.engine import Engine
from plyground_agents.engine.layout import margin_of
from plyground_agents.search import Budget
from plyground_games import load_game

_SETS = {"L3_R1": 300, "L2_R1": 300, "L2_R2": 300, "L1_R1": 300, "L1_R2": 300, "L1_R3": 10}
_RANDOM_SET, _RANDOM_POSITIONS, _RANDOM_PLIES = "12 random plies", 300, 12
_TIMES_BITBULLY = {"L2_R2": 1.5, "L1_R2": 2.5, _RANDOM_SET: 2}  # The targets.
_DEPTHS = {"connect4": ("connect_four", [7, 9]), "othello": ("othello", [7, 9, 11])}


Timed = tuple[int, float]  # A score, and the seconds that finding it took.


def measure() -> Iterator[Figure]:
    yield from _fixed_depths()
    command = [*PLYGROUND, "solve", "connect4", "--with", "engine:depth=1"]
    (seconds,) = best_seconds(lambda: subprocess.run(command, check=True, capture_output=True))
    yield Figure(
        "A whole command that starts the engine", f"{seconds:.2f} s", "under 2 s", seconds < 2
    )
    yield from _connect_four(_RANDOM_SET, dict.fromkeys(_random_lines()))
    if not (folder := os.environ.get("PLYGROUND_REFERENCE_DATA")):
        yield Figure("The solvers", "not measured", "set PLYGROUND_REFERENCE_DATA", False)
        return
    yield from _othello(Path(folder, "othello/ffo.csv"))
    yield _batch(Path(folder, "connect4/Test_L1_R2"))
    for name, count in _SETS.items():
        lines = Path(folder, f"connect4/Test_{name}").read_text().splitlines()[:count]
        yield from _connect_four(name, {moves: int(s) for moves, s in map(str.split, lines)})


def _batch(path: Path) -> Figure:
    command = [*PLYGROUND, "solve", "connect4", "--with", "engine", "--batch", str(path)]
    began = time.perf_counter()
    done = subprocess.run([*command, "--format", "json"], check=True, capture_output=True)
    seconds = time.perf_counter() - began
    reported = sum(solution["seconds"] for solution in json.loads(done.stdout))
    measured = f"{seconds:.1f} s, of which it reports {reported:.1f} s"
    return Figure("solve --batch on L1_R2", measured, "within a fifth", seconds < 1.2 * reported)


def _random_lines() -> list[str]:
    """Seeded lines of random moves, after which the game goes on."""
    game, rng, lines = load_game("connect4"), random.Random(12), list[str]()
    while len(lines) < _RANDOM_POSITIONS:
        position, line = game.start(), ""
        while len(line) < _RANDOM_PLIES and position.moves():
            move = rng.choice(position.moves())
            position, line = position.play(move), f"{line}{move}"
        if position.moves() and line not in lines:
            lines.append(line)
    return lines


def _connect_four(name: str, cases: Mapping[str, int | None]) -> Iterator[Figure]:
    """`cases` has each line's published score. Where there is none, the solvers must agree."""
    solvers = [
        _our_solver(1),
        *[_bitbully()] * (name in _TIMES_BITBULLY),
        *[_our_solver(2)] * (name == "L1_R2"),
    ]
    # The solvers take turns at each position, so that load on the machine slows them alike.
    results = [[solve(moves) for solve in solvers] for moves in cases]
    right = sum(
        len({known, *(score for score, _ in row)} - {None}) == 1
        for row, known in zip(results, cases.values(), strict=True)
    )
    ours, *others = (sum(seconds for _, seconds in column) for column in zip(*results, strict=True))
    yield Figure(
        f"Connect Four after {name}" if name == _RANDOM_SET else f"Pons' {name}",
        f"{right} of {len(cases)} right, in {ours:.2f} s",
        "all",
        right == len(cases),
    )
    if others:
        ratio, target = others[0] / ours, _TIMES_BITBULLY[name]
        measured = f"{others[0]:.2f} s: {ratio:.2f} times as fast"
        yield Figure("beside BitBully", measured, f"{target:g}", ratio >= target)
    if others[1:]:
        ratio = ours / others[1]
        yield Figure(
            "with two threads", f"{others[1]:.2f} s: {ratio:.2f} times as fast", "1.4", ratio >= 1.4
        )


@functools.cache
def _our_solver(threads: int) -> Callable[[str], Timed]:
    game = load_game("connect4")
    engine = EngineAgent(threads=threads).engine_for(game)
    return lambda moves: _solved(
        engine, functools.reduce(lambda p, m: p.play(int(m)), moves, game.start())
    )


@functools.cache
def _bitbully() -> Callable[[str], Timed]:
    solver = bitbully_core.BitBullyCore()

    def solve(moves: str) -> Timed:
        (board := bitbully_core.BoardCore()).setBoard([int(move) - 1 for move in moves])
        solver.resetTranspositionTable()
        began = time.perf_counter()
        return solver.mtdf(board, 0), time.perf_counter() - began

    return solve


def _solved(engine: Engine, position: Any) -> Timed:
    engine.clear()
    began = time.perf_counter()
    return margin_of(engine.solve(position)), time.perf_counter() - began


def _othello(path: Path) -> Iterator[Figure]:
    game, rows = load_game("othello"), list(csv.DictReader(path.read_text().splitlines()))
    engine = EngineAgent().engine_for(game)
    solved = {
        row["id"]: _solved(engine, game.restore(f"{row['board']} {row['side']}")) for row in rows
    }
    right, seconds = sum(solved[row["id"]][0] == int(row["score"]) for row in rows), solved["40"][1]
    measured = f"{right} of {len(rows)} right; number 40 in {seconds:.2f} s"
    yield Figure(
        "The FFO endgames", measured, "all, and within 5 s", right == len(rows) and seconds < 5
    )


def _fixed_depths() -> Iterator[Figure]:
    for name, (their_name, depths) in _DEPTHS.items():
        for depth in depths:
            ours, theirs = _fixed_depth(name, their_name, depth)
            work, ratio = f"{name} to depth {depth}, beside OpenSpiel", theirs / ours
            measured = f"{1000 * ours:.1f} ms against {theirs:.2f} s: {ratio:,.0f} times as fast"
            yield Figure(work, measured, "100", ratio >= 100)


def _fixed_depth(name: str, their_name: str, depth: int) -> tuple[float, float]:
    """Both have the same evaluation. The time that the peer spends on it is not counted."""
    game, peer, evaluating = load_game(name), pyspiel.load_game(their_name), 0.0

    @functools.lru_cache(maxsize=100)
    def position_after(actions: tuple[int, ...]) -> Any:
        if not actions:
            return game.start()
        return position_after(actions[:-1]).play(actions[-1] + (name == "connect4"))

    def evaluate(state: Any) -> float:
        nonlocal evaluating
        began = time.perf_counter()
        value = game.evaluate(position_after(tuple(state.history()))) / 10_000
        evaluating += time.perf_counter() - began
        return value

    began = time.perf_counter()
    alpha_beta_search(peer, value_function=evaluate, maximum_depth=depth)
    theirs = time.perf_counter() - began - evaluating

    (engine := EngineAgent().engine_for(game)).clear()
    began = time.perf_counter()
    engine.choose(game.start(), game.start().moves(), Budget(depth))
    return time.perf_counter() - began, theirs
