"""The share of moves that give up a win or a draw on Pons' Connect Four sets, by BitBully's solver.

PLYGROUND_REFERENCE_DATA names a folder with the sets, as connect4/Test_*.
"""

import os
import shlex
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from bitbully import bitbully_core
from bitbully_databases import BitBullyDatabases

from benchmarks.commands import ask, scratch
from benchmarks.figures import Figure
from plyground_agents import MatchInfo, turn_after
from plyground_agents.builtin import built_in
from plyground_agents.search.models.files import SHIPPED_FOLDER, read_model_file
from plyground_games import load_game

# Percentages read off the plot in AlphaZero.jl's tutorial, at 600 simulations a move.
_ALPHAZERO = {"L1_R2": 2.1, "L2_R2": 2.8, "L1_R3": 7.5}
_MOST_MINUTES = 20

_Scores = dict[str, list[int]]  # For each line of moves, the exact score of each column.


def measure() -> Iterator[Figure]:
    if not (folder := os.environ.get("PLYGROUND_REFERENCE_DATA")):
        yield Figure("Mistakes", "not measured", "set PLYGROUND_REFERENCE_DATA", False)
        return
    sets = {name: _scores(Path(folder, f"connect4/Test_{name}")) for name in _ALPHAZERO}
    for name, scores in sets.items():
        work, measured, _ = _mistakes("engine:nodes=600", name, scores)
        yield Figure(work, measured)
    yield from _against_alphazero("learned", sets)
    with scratch() as work_folder:
        _, *words = shlex.split(read_model_file(SHIPPED_FOLDER / "connect4.json").command)
        began = time.perf_counter()
        trained = ask(work_folder, *words)
        minutes = (time.perf_counter() - began) / 60
        target = f"under {_MOST_MINUTES}"
        yield Figure(shlex.join(words), f"{minutes:.1f} minutes", target, minutes < _MOST_MINUTES)
        yield from _against_alphazero(str(work_folder / trained["model"]), sets)


def _against_alphazero(model: str, sets: dict[str, _Scores]) -> Iterator[Figure]:
    for name, peer in _ALPHAZERO.items():
        work, measured, percent = _mistakes(f"engine:nodes=600,eval={model}", name, sets[name])
        yield Figure(work, measured, f"under AlphaZero.jl's {peer}%", percent < peer)


def _scores(path: Path) -> _Scores:
    solver = bitbully_core.BitBullyCore(BitBullyDatabases.get_database_path("12-ply-dist"))
    scores = {}
    for moves, score in map(str.split, path.read_text().splitlines()):
        board = bitbully_core.BoardCore()
        board.setBoard([int(move) - 1 for move in moves])
        scores[moves] = solver.scoreMoves(board)
        if max(scores[moves]) != int(score):
            raise RuntimeError(f"BitBully and {path.name} disagree on {moves}.")
    return scores


def _mistakes(text: str, name: str, scores: _Scores) -> tuple[str, str, float]:
    """Ask a new agent for its move in each position. Return the work, the result and its share."""
    game, wrong = load_game("connect4"), 0
    for moves, exact in scores.items():
        agent, turn = built_in(text), turn_after(game, moves)
        agent.start(MatchInfo(game=game, game_spec=game.spec, seat=turn.seat, opponent="", seed=0))
        column = int(turn.text_of(agent.choose(turn)))
        wrong += int(np.sign(exact[column - 1]) < np.sign(max(exact)))
    percent = 100 * wrong / len(scores)
    measured = f"{percent:.1f}% wrong: {wrong} of {len(scores)} proven positions"
    return f"{text} on {name}", measured, percent
