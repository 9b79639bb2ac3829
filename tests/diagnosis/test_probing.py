"""An agent is watched in its own process, within limits, and its record is not trusted."""

import concurrent.futures
import contextlib
import math
import sys

import psutil
import pytest

from plyground_agents import Agent
from plyground_agents.analysis.diagnosis.log import Log
from plyground_agents.analysis.diagnosis.standards import read_standard
from plyground_agents.spec.parsing import parse_path
from plyground_agents.watching.probes import Probe, Step
from plyground_agents.watching.watcher import watch
from plyground_app.hosting.confinement import Confinement, trust_for
from plyground_app.hosting.settings import SandboxSettings
from plyground_app.probing import prober
from plyground_app.probing.asking import asking, watchable_program
from plyground_app.probing.checks import examine_in_time
from plyground_app.probing.observations import DEEPEST, read_observation
from plyground_common.errors import Refusal
from plyground_games import load_game
from plyground_sandbox.availability import why_unavailable
from plyground_server.settings import Limits
from support.outside import lack
from support.processes import is_alive
from support.terminal import wait_until

GAME = load_game("tictactoe")
COUNTING = "import random\nrng, turns = random.Random(), []"
# The agent runs the line of ACTIONS whose index is the number of moves that have been played.
ACTING = """
turns.append(turn)
exec(ACTIONS[len(turn.history)])
turn.position.play(turn.moves[1])
turn.report = Report(nodes=len(turns), depth=os.getppid())
return turn.moves[0]
"""


def after(plies):
    position, moves = GAME.start(), []
    for _ in range(plies):
        text, move = next(iter(GAME.moves_by_text(position).items()))
        position, moves = position.play(move), [*moves, text]
    return Probe(moves=moves)


@contextlib.contextmanager
def acting(terminal, actions, confinement=None, limits=None):
    path = terminal.write_agent("mine.py", ACTING, f"{COUNTING}\nACTIONS = {actions!r}")
    trust = trust_for(SandboxSettings())
    program = watchable_program(parse_path(path), confinement or Confinement(), trust)
    with asking("mine", program, GAME, trust, limits or Limits()) as ask:
        yield ask


def test_each_probe_reaches_a_fresh_agent_whatever_the_last_one_did(terminal, monkeypatch, capfd):
    actions = ["print('x' * 10**6)", "1 / 0", "os._exit(3)", "big = b'x' * 2**28; time.sleep(60)"]
    actions += ["time.sleep(60)"]
    with acting(terminal, actions, limits=Limits(memory=2**27)) as ask:
        first, second = ask(after(0)), ask(after(0))
        assert first.plays[0][:2] == (0, 1)
        assert first.report.nodes == second.report.nodes == 1
        if sys.platform == "linux":  # Both are forks of one template, despite its generator.
            assert first.report.depth == second.report.depth
        assert "ZeroDivisionError" in ask(after(1)).failure
        assert ask(after(2)).failure == "The agent's process exited with status 3."
        assert ask(after(3)).failure == "The agent used over 128 MB of memory."
        assert ask(after(0)).move == first.move

        monkeypatch.setattr(prober, "PROBE_SECONDS", 0.3)
        assert ask(after(4)).failure == "The agent took over 0.3 s for one move."
        monkeypatch.setattr(prober, "CHECK_SECONDS", 0.2)
        finding = examine_in_time(GAME, read_standard("minimax:depth=1", GAME), ask)
        assert "over 0.2 s in all" in finding.fault.detail
    assert capfd.readouterr() == ("", "")


def test_a_submission_is_watched_in_the_sandbox_and_unaided(terminal):
    if reason := why_unavailable():
        lack(reason)
    secret = terminal.write("secret.txt", "answers")
    actions = ["", f"open({str(secret)!r})", "import plyground_agents.search"]
    confinement = Confinement(is_unaided=True).for_submissions(SandboxSettings())
    with acting(terminal, actions, confinement) as ask:
        assert ask(after(0)).plays
        assert "PermissionError" in ask(after(1)).failure
        assert "withheld" in ask(after(2)).failure


def test_code_for_a_container_is_not_run_outside_one(terminal):
    with pytest.raises(Refusal, match="container"), acting(terminal, [], Confinement("sha256:1")):
        pass


def test_without_forks_each_probe_has_its_own_runner(terminal):
    terminal.write("site/sitecustomize.py", "import sys, plyground_agents\nsys.platform = 'other'")
    confinement = Confinement(variables={"PYTHONPATH": str(terminal.folder / "site")})
    with acting(terminal, ["assert sys.platform == 'other'"], confinement) as ask:
        assert [ask(after(0)).report.nodes for _ in range(2)] == [1, 1]


def test_the_end_of_the_block_ends_a_probe_and_all_its_processes(terminal):
    pid_file = terminal.folder / "pid"
    action = (
        "import pathlib, subprocess\n"
        "child = subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(60)'])\n"
        f"pathlib.Path({str(pid_file)!r}).write_text(str(child.pid))\n"
        "time.sleep(60)"
    )
    before = set(psutil.Process().children(recursive=True))
    with concurrent.futures.ThreadPoolExecutor(1) as thread, acting(terminal, [action]) as ask:
        pending = thread.submit(ask, after(0))
        child = int(wait_until(lambda: pid_file.exists() and pid_file.read_text()))
        started = {process.pid for process in set(psutil.Process().children(True)) - before}
    assert child in started
    assert not any(map(is_alive, started))
    with pytest.raises(concurrent.futures.CancelledError):
        pending.result()


def test_each_usual_clock_stands_still_until_the_time_is_up(terminal):
    imports = """
    import datetime, timeit
    from datetime import datetime as Moment
    from time import perf_counter as now
    from timeit import default_timer as timer
    def read():
        moments = [datetime.datetime.now().timestamp(), Moment.now().timestamp()]
        return [now(), timer(), timeit.default_timer(), time.time_ns() / 1e9, *moments]
    """
    choose = """
    first, child, second = read(), turn.position.play(turn.moves[0]), read()
    child.play(child.moves()[0])
    for start, in_time, late in zip(first, second, read()):
        assert 0 < in_time - start < 1e-4 and late - start > 3600
    return turn.moves[0]
    """
    path, trust = terminal.write_agent("mine.py", choose, imports), trust_for(SandboxSettings())
    program = watchable_program(parse_path(path), Confinement(), trust)
    with asking("mine", program, GAME, trust) as ask:
        assert ask(Probe(depth=1)).failure == ""


def test_a_search_in_parallel_is_not_seen_in_part(terminal):
    pool = "import concurrent.futures as f\nwith f.{}PoolExecutor(1) as pool: pool.submit({})"
    actions = [
        pool.format("Thread", "turn.position.play, turn.moves[0]"),
        pool.format("Process", "int"),
        pool.format("Thread", "int"),
    ]
    with acting(terminal, actions) as ask:
        seen = [ask(after(plies)) for plies in range(3)]
    assert [(each.failure, len(each.plays)) for each in seen] == [("", 0), ("", 0), ("", 1)]


def test_an_evaluation_that_is_kept_from_the_start_and_a_value_in_a_dict_are_seen():
    class Keeper(Agent):
        def start(self, match):
            self.evaluate = match.game.evaluate

        def choose(self, turn):
            self.search(turn.position.play(turn.moves[0]))
            return turn.moves[0]

        def search(self, position):
            return {"score": self.evaluate(position), "move": None}

    seen = watch(Keeper, GAME, Probe(scale=10, records_values=True))
    assert (Step.EVALUATE, 1) in seen.steps
    assert seen.values == [(1, 30)]


SOUND = {"plays": [[0, 8, 0]], "call_stacks": [["search"]], "steps": [[0, 1]], "move": "a1"}


@pytest.mark.parametrize(
    "spoiled",
    [
        {"plays": [[1, 0, 0]]},
        {"plays": [[-1, 0, 0]]},
        {"plays": [[0, 9, 0]]},
        {"plays": [[0, -2, 0]]},
        {"plays": [[0, 0, 1]]},
        {"plays": [[0, 0.5, 0]]},
        {"plays": [[node, 0, 0] for node in range(10)]},  # Beyond the end of the game.
        {"plays": [[node, -1, 0] for node in range(DEEPEST + 1)]},
        {"plays": [[0, 0, 0]] * 301},
        {"steps": [[0, 2]]},
        {"steps": [[7, 1]]},
        {"steps_in_time": 2},
        {"values": [[-1, 0.0]]},
        {"values": [[1, 10**400]]},
        {"move": ["a1"]},
        {"report": {"nodes": -1}},
    ],
)
def test_a_spoiled_record_is_a_failure(spoiled):
    seen = read_observation({"observation": SOUND | spoiled}, GAME, Probe(most_steps=300))
    assert seen.failure
    assert not Log(GAME, GAME.start(), seen).root.children


def test_only_values_that_are_numbers_are_kept():
    values = {"values": [[0, math.nan], [1, math.inf]], "report": {"value": math.nan}}
    seen = read_observation({"observation": SOUND | values}, GAME, Probe())
    assert (seen.failure, seen.values, seen.report) == ("", [(1, math.inf)], None)
