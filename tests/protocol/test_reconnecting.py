import contextlib
import time

import pytest

from plyground.v1 import match_pb2
from support.proxy import Proxy
from support.raw_agent import begin_match
from support.terminal import reasons, wait_until


def mid_turn(terminal, *options):
    server = terminal.serve("-g", "coins", *options)
    server.wait_for("Started")
    first, second = begin_match(*(server.join(name, process_id=name) for name in "ab"))
    first.answer(first.expect("turn"), "1")
    second.answer(second.expect("turn"), "2")
    return first, second, first.expect("turn")


def test_within_the_grace_period_it_gets_the_position_and_its_true_clock(terminal):
    first, second, before = mid_turn(terminal, "--match-time", "1m")
    dropped_at = time.monotonic()
    first.drop()
    away = time.monotonic() - dropped_at
    first.open(process_id=first.name)
    first.expect("welcome")
    assert first.expect("match_start").resumed
    again = first.expect("turn")
    assert (again.number, again.state, again.new_moves) == (3, before.state, ["1", "2"])
    assert again.match_seconds_left < before.match_seconds_left - away
    first.answer(again, "3")
    assert second.expect("turn").state == "15 second"


@pytest.mark.slow
@pytest.mark.parametrize("move_time", ["2s", "5m"], ids=["its clock", "the grace period"])
def test_it_loses_as_disconnected_when_either_runs_out(terminal, move_time):
    first, second, _ = mid_turn(terminal, "--move-time", move_time)
    first.drop()
    outcome = second.expect("match_end").outcome
    assert outcome.reason == match_pb2.REASON_DISCONNECTED
    assert outcome.result == match_pb2.RESULT_SECOND_WINS


def test_the_sdk_reconnects_during_a_think_and_does_not_think_twice(terminal):
    choose = """
        print("thinking on turn", turn.number, flush=True)
        while not os.path.exists("go"):
            time.sleep(0.01)
        return 1
    """
    terminal.write_agent("mine.py", choose)
    server = terminal.serve("-g", "coins:n=4", "-a", "random", "--rounds", 1, "--move-time", "1m")
    with contextlib.closing(Proxy(server.address)) as proxy:
        agent = terminal.start("agent", "mine.py", "--server", proxy.address)
        agent.wait_for("thinking")
        proxy.cut()
        agent.wait_for("Reconnecting")
        wait_until(lambda: proxy.is_in_use)
        terminal.write("go", "")
        server.wait_for("coins:n=4, 2 matches")
    assert reasons(terminal.read("matches")) == ["rules"] * 2
    assert agent.output.count("thinking on turn 1") == 1
