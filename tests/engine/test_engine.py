"""The compiled engine, held to the plain rules and to plain searches."""

import csv
import functools
import shutil
import signal
import subprocess
import sys

import numba
import numpy
import psutil
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from plyground_agents.engine.engine import Engine
from plyground_agents.engine.layout import SOLVED, WEIGHT_SCALE, WIN, margin_of, value_of
from plyground_agents.engine.rules import compile_rules
from plyground_agents.engine.traps import TrapFinder
from plyground_agents.search import Budget
from plyground_games import Mover, load_game
from support.outside import ROOT, reference_file
from support.own_game import Numbers
from support.positions import random_match
from support.terminal import reasons, wait_until

pytestmark = pytest.mark.slow  # They compile the engine.

# They are not shrunk: a seed has no smaller form, and each try may compile.
SEEDS = st.integers(0, 2**32)


@functools.cache
def engine_of(game, threads=1):
    """With a table so small that entries are often replaced."""
    return Engine(game, 2**16, threads)


def sign(position):
    return 1 if position.mover() is Mover.FIRST else -1


def minimax(game, position, depth, known):
    """The first seat's value on the engine's scale, going on while a capture is forced."""
    if not position.moves():
        return value_of(int(game.score(position)))
    if depth <= 0 and getattr(position, "is_quiet", lambda: True)():
        return round(WEIGHT_SCALE * game.evaluate(position))
    if (position, depth) not in known:
        values = [minimax(game, position.play(m), depth - 1, known) for m in position.moves()]
        known[position, depth] = max(values) if sign(position) > 0 else min(values)
    return known[position, depth]


@numba.njit
def describe(position):
    children = [position.play(move) for move in position.moves()]
    return position.mover(), position.moves(), children, position.features(), position.utilities()


@pytest.mark.parametrize("name", ["connect4", "othello", "checkers"])
@settings(phases=[Phase.generate], max_examples=20)
@given(seed=SEEDS)
def test_compiled_rules_do_as_the_plain_ones_do(name, seed):
    game = load_game(name)
    compile_rules(game)
    for position in random_match(game, seed):
        assert describe(position) == describe.py_func(position)


@pytest.mark.parametrize(
    ("game", "left"),
    [
        (load_game("connect4:width=5,height=5"), 12),
        (load_game("connect4"), 13),
        (load_game("othello"), 7),
        (Numbers(), 14),
    ],
    ids=["an odd height", "connect4", "othello", "a user's game"],
)
@settings(phases=[Phase.generate], max_examples=25)
@given(seed=SEEDS, threads=st.sampled_from([1, 3]))
def test_solved_values_and_best_moves_are_minimaxs(game, left, seed, threads):
    def is_near_the_end(p):
        return p.moves() and getattr(p, "plies_left", lambda: 0)() <= left

    matches = (random_match(game, seed + n) for n in range(10**6))
    position = next(p for match in matches for p in match[seed % 5 :] if is_near_the_end(p))
    engine, known = engine_of(game, threads), {}
    true = {
        m: sign(position) * minimax(game, position.play(m), 99, known) for m in position.moves()
    }
    found = engine.choose(position, position.moves(), Budget())
    assert found.is_exact
    assert (found.value > 0, true[found.move] > 0) == (max(true.values()) > 0,) * 2
    assert engine.solve(position) == max(true.values())
    assert {m: engine.search_move(position, m, SOLVED).value for m in true} == true


@pytest.mark.parametrize(("name", "depth"), [("othello", 3), ("checkers", 4)])
@settings(phases=[Phase.generate], max_examples=40)
@given(seed=SEEDS, ply=st.integers(0, 40))
def test_values_at_a_fixed_depth_are_minimaxs(name, depth, seed, ply):
    game = load_game(name)
    position, engine = random_match(game, seed)[:-1][: ply + 1][-1], engine_of(game)
    engine.clear()
    found = engine.choose(position, position.moves(), Budget(depth))
    assert found.value == sign(position) * minimax(game, position, depth, {})
    assert abs(found.value) < WIN or found.is_exact


def test_the_search_is_as_it_was():
    """A change to these is a change in how the engine plays. Make it only on purpose."""
    nodes = []
    for name in ("connect4", "othello", "checkers"):
        game = load_game(name)
        engine = Engine(game, 2**24)
        engine.choose(game.start(), game.start().moves(), Budget(10))
        nodes.append(engine.last_counts.nodes)
    assert nodes == [32301, 42408, 28279]


@pytest.mark.parametrize("name", ["L3_R1", "L2_R1", "L2_R2", "L1_R1", "L1_R2"])
def test_pons_scores(name):
    game = load_game("connect4")
    engine = Engine(game, 2**24)
    for line in reference_file(f"connect4/Test_{name}").read_text().splitlines()[:40]:
        moves, score = line.split()
        position = functools.reduce(lambda p, move: p.play(int(move)), moves, game.start())
        assert margin_of(engine.solve(position)) == int(score)


def test_the_ffo_endgames(terminal):
    for row in list(csv.DictReader(reference_file("othello/ffo.csv").read_text().splitlines()))[
        :19
    ]:
        solved = terminal.here(
            "solve", "othello", "--with", "engine", "--position", f"{row['board']} {row['side']}"
        )
        assert (solved["score"], solved["exact"]) == (int(row["score"]), True)
        assert sorted(solved["best_moves"]) == sorted(row["best_moves"].lower().split())
        assert len(solved["line"]) >= int(row["empties"]) - 2


def test_editing_the_rules_never_runs_stale_code_and_a_damaged_cache_is_mended(
    terminal, monkeypatch
):
    monkeypatch.setenv("XDG_CACHE_HOME", str(terminal.folder / "cache"))
    rules = terminal.folder / "rules.py"
    shutil.copy(ROOT / "tests/support/own_game.py", rules)
    script = """if True:
        from rules import Numbers
        from plyground_agents.engine import engine, layout, loading
        game = Numbers()
        margin = layout.margin_of(engine.Engine(game, 2**16).solve(game.start()))
        print(margin, loading.kernel_for(game).search.stats.cache_hits.total())
    """

    def solve():
        printed = subprocess.check_output([sys.executable, "-B", "-c", script], cwd=terminal.folder)
        return tuple(map(int, printed.split()))

    before, _ = solve()
    assert solve() == (before, 1)
    rules.write_text(rules.read_text().replace("number * 7 % 5 - 1", "(number * 7 % 5 - 1) * 2"))
    assert solve()[0] == 2 * before != 0

    for file in terminal.folder.glob("cache/**/*.nb?"):
        file.write_bytes(file.read_bytes()[:100])
    assert solve() == (2 * before, 0)


def test_it_beats_alphabeta_within_a_quick_clock(terminal):
    matches = terminal.duel(
        "engine:nodes=50000,threads=2",
        "--move-time",
        "1s",
        "--seed",
        1,
        game="connect4",
        rival="alphabeta:depth=1",
    )
    assert reasons(matches) == ["rules"] * 2
    assert terminal.read("leaderboard")["standings"][0]["agent"].startswith("engine")


@pytest.mark.posix_signals
def test_ctrl_c_stops_a_solve_that_would_take_for_ever(terminal):
    engine_of(load_game("othello"))
    solving = terminal.start("solve", "othello", "--with", "engine")
    wait_until(lambda: sum(psutil.Process(solving.process.pid).cpu_times()[:2]) > 4)
    solving.process.send_signal(signal.SIGINT)
    assert solving.process.wait(5) == 130
    assert "Traceback" not in solving.output


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("run -g pig -a engine random", "no chance"),
        ("solve tictactoe --with engine", "not written to be compiled"),
        ("solve connect4:width=9,height=9 --with engine", "not written to be compiled"),
        ("solve connect4 --with engine:table=5", "not a size"),
        ("tree connect4 --with engine", "cannot be traced"),
    ],
)
def test_what_it_cannot_do_is_refused(terminal, words, message):
    assert message in terminal.refused(*words.split())


def test_when_it_cannot_win_it_keeps_its_result_and_sets_traps():
    game, saved = load_game("connect4"), {"plain": 0, "traps": 0}
    engine, rival = Engine(game, 2**24), Engine(game, 2**17)
    trap_finder = TrapFinder(game, engine)

    def result_after(position, move):
        return numpy.sign(engine.search_move(position, move, SOLVED).value)

    for line in reference_file("connect4/Test_L2_R2").read_text().splitlines()[:60]:
        position = functools.reduce(lambda p, m: p.play(int(m)), line.split()[0], game.start())
        best = engine.choose(position, position.moves(), Budget())
        trap, _ = trap_finder.choose(position, position.moves(), best, Budget())
        assert result_after(position, trap) == numpy.sign(best.value)
        for name, move in {"plain": best.move, "traps": trap}.items():
            rival.clear()
            reply = rival.choose(after := position.play(move), after.moves(), Budget(5))
            saved[name] += result_after(after, reply.move) < -numpy.sign(best.value)
    assert saved["traps"] > saved["plain"]


def test_a_margin_that_is_only_a_bound_is_marked_and_a_line_is_whole(terminal):
    game = ["solve", "checkers", "--with"]
    won = terminal.here(*game, "engine", "--position", "B:WK32:BK1,K23,K24")
    assert (won["exact"], won["score_exact"], won["line"][-1]) == (True, False, "23x32")
    opening = terminal.here(*game, "engine:nodes=100000")
    assert len(opening["line"]) >= opening["depth"]
