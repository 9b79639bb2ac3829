import contextlib
import signal
import time

import pytest

from plyground.v1 import agents_pb2 as pb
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


@pytest.mark.posix_signals
def test_an_agent_that_was_cut_off_as_it_lost_is_told_that_it_lost(terminal):
    think = "print('thinking', flush=True)\nwhile not os.path.exists('go'): time.sleep(0.01)"
    terminal.write_agent("mine.py", f"{think}\nreturn 1")
    server = terminal.serve("-g", "coins", "-a", "random", "--rounds", 1, "--move-time", "1s")
    with contextlib.closing(Proxy(server.address)) as proxy:
        agent = terminal.start("agent", "mine.py", "--server", proxy.address)
        agent.wait_for("thinking")
        agent.process.send_signal(signal.SIGSTOP)
        proxy.cut()
        server.wait_for("Match 1, ")
        terminal.write("go", "")
        agent.process.send_signal(signal.SIGCONT)
        assert agent.wait_for(r"Match 1 against random: (\w+)")[1] == "lost"


def test_an_inquiry_shows_nobody_elses_match(terminal):
    server = terminal.serve("-g", "coins")
    server.wait_for("Started")
    first, second = begin_match(server.join("a"), server.join("b"))
    first.send(resign=pb.Resign(match_id=1))
    second.expect("match_end")
    outsider = server.join("c", games=["pig"])
    outsider.send(inquiry=pb.Inquiry(match_ids=[1]))
    assert outsider.expect("match_end") == pb.MatchEnd(match_id=1)
