"""Agents that the referee starts: their limits, their output, and their machines' faults."""

import asyncio
import os
import sys
from asyncio import sleep

import pytest

from plyground_games.outcomes import Reason
from plyground_server.launch.machine import Exit
from plyground_server.launch.output import Output, OutputPipe
from plyground_server.launch.process_trees import Usage
from plyground_server.referee.session import SessionState
from plyground_server.referee.tournament import MAX_ATTEMPTS


async def test_the_wait_for_a_machine_is_not_start_up_time(host):
    host.machine.seconds_to_start = 5
    first, _ = await host.begin(launched="ab", startup_time=1)
    await first.turn()


async def test_a_process_that_never_connects_is_a_no_show_and_is_killed(host):
    await host.create(launched="b", startup_time=2)
    remote = await host.connect("a")
    await remote.get_ready()
    assert (await remote.outcome()).reason is Reason.NO_SHOW
    assert host.machine.unconnected[0].exit.result() == Exit(-9)


@pytest.mark.parametrize(
    ("usage", "reason"), [(Usage(1.1, 0), Reason.TIMEOUT), (Usage(0, 2**32), Reason.MEMORY)]
)
async def test_a_process_over_a_limit_forfeits_and_is_killed(host, usage, reason):
    first, second = await host.begin(launched="ab", cpu_time=1)
    second.session.process.usage = usage
    await first.turn()
    outcome = await first.outcome()
    assert (outcome.reason, outcome.forfeiters) == (reason, (1,))
    assert second.session.process.exit.done()


async def test_after_a_timeout_only_the_late_agent_gets_a_new_process(host):
    late, other = await host.begin(launched="ab", move_time=1)
    late.session.process.output.add(b"thinking")
    await other.outcome()
    assert host.attempts[0].seats[0].output == "thinking"
    assert (late.session.state, other.session.state) == (
        SessionState.CLOSED,
        SessionState.CONNECTED,
    )
    assert (await host.connect_launched()).name == late.name


async def test_an_idle_process_is_stopped_after_a_while(host):
    first, second = await host.begin(launched="ab")
    await host.referee.pause(host.tournament.id)
    first.resign()
    await sleep(19)
    assert not second.is_closed
    await sleep(2)
    assert second.is_closed


async def test_a_forfeit_on_a_faulty_machine_is_void_and_is_retried_a_few_times(host):
    await host.create(launched="b")
    remote = await host.connect("a")
    for _ in range(2 * MAX_ATTEMPTS):
        process = (await host.connect_launched()).session.process
        process.machine_fault = "The disk is full"
        process.exit.set_result(Exit(1))
    await host.tournament.ended.wait()
    assert {attempt.ending.cause for attempt in host.attempts} == {"The disk is full."}
    assert (host.tournament.given_up, remote.inbox[-1].outcome) == (2, None)


@pytest.mark.parametrize("stalled_in_the_match", [True, False])
async def test_a_timeout_stands_only_if_the_node_did_not_stall(host, stalled_in_the_match):
    first, second = await host.begin(launched="ab", move_time=1)
    process = first.session.process
    process.reports_late = True
    process.stalled_at = process.started_at + (0.5 if stalled_in_the_match else -0.5)
    assert (await second.outcome() is None) == stalled_in_the_match


async def test_a_reference_that_crashes_gives_no_win(host):
    both = await host.begin(launched="ab", references="b")
    reference = next(agent for agent in both if agent.name == "b")
    reference.session.process.exit.set_result(Exit(1))
    await sleep(0.1)
    assert host.attempts[0].ending.cause == "The reference exited with status 1."


@pytest.mark.skipif(sys.platform == "win32", reason="it has no such pipes")
def test_a_pipe_can_be_read_without_waiting_for_the_loop():
    async def read():
        output, at_end = Output(), asyncio.Event()
        pipe = OutputPipe(output, at_end)
        os.write(pipe.writer, b"just now")
        pipe.read()
        assert output.take() == "just now"
        os.write(pipe.writer, b"at exit")
        os.close(pipe.writer)
        await at_end.wait()
        assert output.take() == "at exit"

    asyncio.run(read())
