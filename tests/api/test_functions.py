"""The Python API, called as a script or a notebook would call it."""

import asyncio
import dataclasses
import gc
import signal
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

import pandas
import pytest

import plyground
from plyground_agents import Agent
from support.documents import shell
from support.processes import live_children
from support.terminal import Background, by_fixture, wait_until

COINS = "coins:n=9"


def leaves_one_over_a_multiple_of_four(turn):
    return (turn.position.coins - 1) % 4 or 1


class Perfect(Agent):
    games = ("coins",)

    def choose(self, turn):
        return leaves_one_over_a_multiple_of_four(turn)


class Takes(Agent):
    def __init__(self, most):
        self.most = most
        self.has_played = False

    def start(self, match):
        assert not self.has_played, "each match must get a copy of its own"
        self.has_played = True

    def choose(self, turn):
        return min(self.most, turn.position.coins)


class Broken(Agent):
    def choose(self, turn):
        print("thinking")
        return 1 / 0


@pytest.fixture(autouse=True)
def in_its_folder(terminal, monkeypatch):
    monkeypatch.chdir(terminal.folder)


@pytest.mark.posix_signals
def test_importing_it_loads_and_changes_nothing():
    code = """if True:
        import gc, resource, signal, sys
        def state():
            handlers = [signal.getsignal(number) for number in signal.Signals]
            return handlers, gc.get_threshold(), gc.get_freeze_count(), resource.getrlimit(7)
        before, loaded = state(), set(sys.modules)
        import plyground
        assert {name for name in set(sys.modules) - loaded if "plyground" in name} == {"plyground"}
        plyground.run
        assert state() == before
    """
    subprocess.run([sys.executable, "-c", code], check=True)


def test_classes_files_and_built_ins_play_as_on_the_command_line(terminal):
    terminal.write_agent("mine.py")
    handlers = signal.getsignal(signal.SIGINT), signal.getsignal(signal.SIGTERM), gc.get_threshold()
    agents = [Perfect, Path("mine.py"), "alphabeta:depth=2"]
    result = plyground.run(COINS, agents, rounds=2, seed="1", opening_plies=0)

    frame = pandas.DataFrame(result.standings).set_index("agent")
    assert set(frame.index) == {"Perfect", "mine", "alphabeta:depth=2"}
    assert frame.wins.sum() == len(result.matches) == 12
    assert all(m.result == "0-1" for m in result.matches if m.second == "Perfect")
    assert "Perfect (first)" in result.matches[0]._repr_html_()
    assert "Perfect" in result._repr_html_()
    assert "Perfect" in repr(result)
    assert len(result.cross_table.cells()) == 6
    assert not Path("plyground.db").exists()
    now = signal.getsignal(signal.SIGINT), signal.getsignal(signal.SIGTERM), gc.get_threshold()
    assert now == handlers

    terminal.write_agent("Perfect.py", "return (turn.position.coins - 1) % 4 or 1")
    options = ["--rounds", 2, "--seed", 1, "--opening-plies", 0]
    terminal.run("run", "-g", COINS, "-a", "Perfect.py", *agents[1:], *options)
    ours = by_fixture(map(dataclasses.asdict, result.matches))
    assert ours == by_fixture(terminal.read("matches"))


@pytest.mark.slow
def test_it_works_inside_a_running_event_loop_and_keeps_results_in_a_db(terminal):
    async def cell():
        agents = {"one": Takes(1), "Takes: most=3": Takes(3)}
        return plyground.run(COINS, agents, rounds=2, opening_plies=0, db=Path(terminal.db))

    result = asyncio.run(cell())
    assert {match.reason for match in result.matches} == {"rules"}
    assert next(m.moves for m in result.matches if m.first == "one") == ["1", "3", "1", "3", "1"]
    stored = plyground.open(terminal.db)
    assert stored.leaderboard() == result.leaderboard
    assert dataclasses.asdict(stored.leaderboard()) == terminal.read("leaderboard")
    assert stored.match(1) == stored.matches(agent="one")[0]
    assert [tournament.game for tournament in stored.tournaments()] == [COINS]
    assert stored.leaderboard(anchor="one=0").standings != result.standings

    served = plyground.open(server=terminal.serve().address)
    assert served.leaderboard() == result.leaderboard
    assert served.matches() == result.matches
    assert "Takes: most=3" in {row.agent for row in result.standings}
    with pytest.raises(plyground.PlygroundError, match="tournament should be a valid integer"):
        served.leaderboard(COINS)


def test_a_crash_is_reported_and_its_logs_last_as_long_as_the_result(capsys, monkeypatch, tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    result = plyground.run(COINS, [Broken, "random"], rounds=1)
    assert "Broken forfeited 2 matches (crash): ZeroDivisionError" in capsys.readouterr().err
    (log,) = result.logs(result.matches[0])
    assert log.output == "thinking\n"
    assert "return 1 / 0" in log.traceback
    del result
    assert not list(scratch.iterdir())


@pytest.mark.slow
def test_compare_and_check_infer_the_game():
    comparison = plyground.compare(Perfect, "random", rounds=2, seed=1)
    assert (comparison.agent, comparison.game, comparison.matches) == ("Perfect", "coins", 4)
    assert repr(comparison) == comparison.sentence
    assert plyground.check(Perfect, rounds=1).ok
    found = plyground.check(Broken, game="tictactoe")
    assert (found.ok, found.problem) == (False, "crash")
    assert not found
    assert "ZeroDivisionError" in repr(found)
    assert plyground.check(game=COINS).ok


def test_solutions_and_trees_display():
    assert plyground.solve("tictactoe", moves=["b2", "b1"]).value == 1
    assert "<svg" in plyground.tree("tree:[[3,12],[2,4]]")._repr_svg_()


class Locked(Broken):
    lock = threading.Lock()


@pytest.mark.parametrize(
    ("arguments", "settings", "message"),
    [
        (
            (COINS, ["random", "greedy"]),
            {"round": 2},
            "Unknown setting 'round'. Did you mean rounds",
        ),
        ((COINS, ["random", "greedy"]), {"rounds": True}, "rounds should be a valid integer"),
        ((COINS, ["random", "greedy"]), {"move_time": "soon"}, "not a length of time"),
        ((COINS, "random"), {}, "Give agents as a list"),
        ((COINS, [len, "random"]), {}, "is not an agent"),
        ((COINS, [Agent, "random"]), {}, "needs a method `choose"),
        ((COINS, [Locked, "random"]), {}, "Locked cannot be sent .*lock"),
        (("connect4", [Perfect, "random"]), {}, "Perfect cannot play connect4"),
        ((None, ["greedy", "random"]), {}, "Name a game with `game=`"),
        ((COINS, {"a=b": "random", "c": "random"}), {}, "Leave the : or = out"),
        ((COINS, ["random", "greedy"]), {"tournament": 1}, "needs `submissions=`"),
    ],
)
def test_a_mistake_is_named(arguments, settings, message):
    with pytest.raises(plyground.PlygroundError, match=message):
        plyground.run(*arguments, **settings)


def test_opening_a_missing_database_makes_none():
    with pytest.raises(plyground.PlygroundError, match=r"missing\.db"):
        plyground.open("missing.db")
    assert not Path("missing.db").exists()


CACHING_SCRIPT = """
    import functools, sys
    sys.path.append("lib")
    import far, loose.helper, plyground
    from plyground_agents import Agent

    @functools.cache
    def wins(coins):
        return coins == 0 or any(not wins(coins - take) for take in far.takes(coins))

    class Mine(Agent):
        @functools.cached_property
        def otherwise(self):
            return loose.helper.one()

        @functools.lru_cache(maxsize=9)
        def best(self, coins):
            return next((take for take in far.takes(coins) if not wins(coins - take)), None)

        def choose(self, turn):
            return self.best(turn.position.coins) or self.otherwise

    result = plyground.run("coins:n=9", [Mine, "random"], rounds=1, opening_plies=0, sandbox=True)
    print({match.reason.value for match in result.matches})
    print([match.result.value for match in result.matches if match.second == "Mine"])
"""


@pytest.mark.slow
def test_a_class_takes_its_cached_functions_and_own_modules_into_the_sandbox(terminal):
    terminal.write(
        "lib/far.py",
        "import functools\n@functools.cache\ndef takes(coins): return range(1, min(coins, 3) + 1)",
    )
    terminal.write("loose/helper.py", "def one(): return 1")
    terminal.write("script.py", CACHING_SCRIPT)
    assert shell("python script.py 2>&1", terminal.folder).endswith("{'rules'}\n['0-1']\n")


INTERRUPTED_SCRIPT = """
    import plyground, sys
    from helper import first_move
    from plyground_agents import Agent

    class Mine(Agent):
        def choose(self, turn):
            return first_move(turn)

    try:
        plyground.run(sys.argv[1], [Mine, "random"], rounds=10_000)
    except KeyboardInterrupt:
        print("stopped", flush=True)
    again = plyground.run("coins", [Mine, "random"], rounds=1)
    print(*(match.reason for match in again.matches))
    input()
"""
ENDLESS_RULES = """
    import dataclasses, os
    from plyground_games.coins import Coins

    @dataclasses.dataclass(frozen=True)
    class Endless(Coins):
        name = "endless"

        def view(self, position, seat):
            print("stuck", flush=True)
            while True:
                pass
"""


@pytest.mark.slow
@pytest.mark.parametrize(("game", "sign"), [("coins", "of 20,000"), ("endless.py", "stuck")])
@pytest.mark.posix_signals
def test_a_script_can_be_interrupted_and_then_run_again(terminal, game, sign):
    terminal.write("helper.py", "def first_move(turn):\n    return turn.moves[0]\n")
    terminal.write("endless.py", ENDLESS_RULES)
    command = [sys.executable, terminal.write("script.py", INTERRUPTED_SCRIPT), game]
    script = Background(command, terminal.folder, stdin=subprocess.PIPE)
    try:
        script.wait_for(sign)
        script.process.send_signal(signal.SIGINT)
        script.wait_for("(?s)stopped.*rules rules")
        assert "Traceback" not in script.output
        assert "resume" not in script.output
        wait_until(lambda: not live_children(script.process.pid))
    finally:
        script.process.stdin.close()
        script.stop()
