"""A limit on CPU time alone, and the time of a move that timed out."""

import time

import pytest

from plyground_agents import Agent, turn_after
from plyground_agents.asking import ask_for_move
from plyground_server.settings import TournamentSettings
from support.classes import agent_that


def test_cpu_time_alone_limits_no_move_but_bounds_the_match(terminal):
    clock = TournamentSettings.of(game="coins", cpu_time="180s").clock
    assert (clock.per_move, clock.allowance) == (float("inf"), 370)
    assert TournamentSettings.of(game="coins", cpu_time="180s", move_time="1s").match_time is None
    options = ["-g", "coins", "-a", "random", "greedy", "--cpu-time", "180s", "--dry-run"]
    assert terminal.read("run", *options)["longest_match_seconds"] == 30 + 2 * 370


def test_the_time_left_is_no_more_than_the_cpu_time_left():
    class Looking(Agent):
        def choose(self, turn):
            assert turn.time_left <= 5
            return turn.moves[0]

    turn = turn_after("coins", [], move_time=370)
    turn.cpu_time_left = 5
    ask_for_move(Looking(), turn, time.process_time())


@pytest.mark.slow
def test_a_move_that_timed_out_is_the_slowest(terminal):
    terminal.write("class/5001.py", agent_that("time.sleep(60)", before="import time"))
    run = ["run", "-g", "coins:n=5", "--submissions", "class", "--reference", "random"]
    (mark,) = terminal.json(*run, "--move-time", "200ms", "--rounds", 1, "--no-sandbox")["marks"]
    assert (mark["forfeits"]["timeout"], mark["slowest_move_seconds"]) == (2, 0.2)
