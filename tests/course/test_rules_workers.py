"""Own rules run in worker processes, where they may be slow, stuck or fatal."""

import asyncio
import math
import os
import shutil
from functools import partial

import psutil
import pytest
from tests.support.pairs import APPLY, write_rules
from tests.support.terminal import reasons, wait_until

from plyground_app.inputs.game_files import open_game
from plyground_games import Mover
from plyground_games.clock import Clock
from plyground_games.faults import RulesFault
from plyground_games.kept_rules import rules_folder
from plyground_games.match import Match
from plyground_games.match_rules import MatchRules, Request
from plyground_games.outcomes import Reason
from plyground_server.referee import rules_processes
from plyground_server.referee.clock import RefereeClock
from plyground_server.tasks import Tasks


def game_that_draws(terminal, *lines):
    body = "".join(f"        {line}\n" for line in lines)
    return open_game(write_rules(terminal, APPLY, f"    def draw(self, board):\n{body}\n{APPLY}"))


def first_results(games, afterwards=lambda results: None):
    """Start a match of each game at once, and return what the rules first say in each."""

    async def start_matches():
        async with Tasks() as tasks:
            clock = RefereeClock(asyncio.get_running_loop())
            tasks.start(clock.run())
            pool, rulings = rules_processes.RulesProcesses(tasks), []
            workers = [
                pool.assign(id, game, partial(MatchRules, game), clock)
                for id, game in enumerate(games)
            ]
            for id, worker in enumerate(workers):
                rulings.append(clock.loop.create_future())
                worker.ask(id, Request({}, {}), rulings[id].set_result)
            results = [(await ruling).result for ruling in rulings]
            for id, worker in enumerate(workers):
                worker.release(id)
            await asyncio.to_thread(afterwards, results)
            return results

    return asyncio.run(start_matches())


def test_a_crash_is_blamed_on_one_match_and_spares_other_games(terminal, monkeypatch):
    monkeypatch.setattr(rules_processes, "_MOST_WORKERS", 1)
    fatal, sound = game_that_draws(terminal, "os._exit(7)"), game_that_draws(terminal, "return 'x'")
    culprit, bystander, (prompt,) = first_results([fatal, fatal, sound])
    assert isinstance(culprit, RulesFault)
    assert not isinstance(bystander, RulesFault)
    assert not bystander.may_recur
    assert prompt.view == "x"


def test_a_worker_needs_no_kept_copy_and_ends_once_it_is_idle(terminal, monkeypatch):
    monkeypatch.setattr(rules_processes, "_IDLE_SECONDS", 0.01)
    game = game_that_draws(terminal, "class Local(str): pass", "return Local(os.getpid())")
    shutil.rmtree(rules_folder() / game.name)

    def wait_for_exit(results):
        pid = int(results[0][0].view)
        assert pid != os.getpid()
        wait_until(lambda: not psutil.pid_exists(pid))

    first_results([game], wait_for_exit)


@pytest.mark.parametrize("view", ["None", "chr(0xD800)"])
def test_a_view_that_cannot_be_sent_is_a_fault_of_the_rules(terminal, view):
    (fault,) = first_results([game_that_draws(terminal, f"return {view}")])
    assert "that is not text" in fault.cause


def test_a_forfeit_waits_for_the_ruling_on_a_move_that_came_first(terminal):
    game = open_game(write_rules(terminal))
    for moves, reason in ((["0,1", "2,3", "4,5"], Reason.RULES), (["0,1"], Reason.CRASH)):
        rules, now = MatchRules(game), [0.0]
        match = Match(game, None, Clock(1, math.inf, 0), 1, lambda now=now: now[0])
        match.ready(Mover.FIRST)
        request = match.ready(Mover.SECOND)
        for text in moves:
            assert isinstance(request, Request)
            assert not match.deadlines
            now[0] += 60  # The rules are slow.
            (prompt,) = match.resume(rules.rule(request))
            request = match.reply(prompt.seat, prompt.number, text, None, now[0] + 0.5)
        assert match.forfeit(Mover.FIRST, Reason.CRASH, "crashed") is None
        assert match.resume(rules.rule(request)).reason is reason
        assert [move.seconds for move in match.moves] == [0.5] * len(moves)


@pytest.mark.slow
def test_other_matches_go_on_while_the_rules_of_one_are_stuck(terminal):
    """The first call to the rules waits until a whole other match has been stored."""
    claim, release = terminal.folder / "claim", terminal.folder / "release"
    wait = f"""\
        try:
            os.mkdir({str(claim)!r})
            while not os.path.exists({str(release)!r}):
                pass
        except FileExistsError:
            print("Rules may print.")
"""
    draw = f"    def draw(self, board):\n{wait}        return str(board)\n\n"
    write_rules(terminal, APPLY, draw + APPLY)
    agents = ["-a", "a=random", "b=random", "c=random", "d=random"]
    running = terminal.start("run", "-g", "pairs.py", *agents, "--rounds", 1, "--concurrency", 2)
    wait_until(claim.exists)
    wait_until(lambda: terminal.read("matches"))
    release.touch()
    assert running.wait() == 0
    assert reasons(terminal.read("matches")) == ["rules"] * 12


@pytest.mark.slow
def test_rules_that_kill_their_process_void_their_matches(terminal):
    write_rules(terminal, APPLY, "    def draw(self, board):\n        os._exit(7)\n\n" + APPLY)
    words = ["run", "-g", "pairs.py", "-a", "random", "random", "--rounds", 1]
    assert "ran the rules ended with status 7" in terminal.run(*words, status=1).stderr
    assert terminal.read("matches") == []
