"""Clocks under a whole referee, in fake time."""

from asyncio import sleep

import pytest

from plyground_games.outcomes import Reason, Result
from plyground_server.launch.process_trees import CpuTimes


async def test_a_move_just_in_time_counts_and_silence_loses_at_the_deadline(host):
    first, second = await host.begin(move_time=2)
    await first.move(after=1.98)
    await second.turn()
    await sleep(1.98)
    assert not second.inbox
    await sleep(0.04)
    assert second.inbox
    outcome = await second.outcome()
    assert (outcome.result, outcome.reason) == (Result.FIRST_WINS, Reason.TIMEOUT)
    assert [move.seconds for move in host.attempts[0].moves] == [pytest.approx(1.98, abs=0.01)]


async def test_a_late_move_loses_once_and_never_lands_in_the_next_match(host):
    slow, other = await host.begin(move_time=1)
    missed = await slow.turn()
    assert (await slow.outcome()).reason is Reason.TIMEOUT
    await other.outcome()

    assert await host.get_ready(slow, other) == [other, slow]
    await other.move("1")
    turn = await slow.turn()
    slow.answer(missed, "1")
    slow.answer(turn, "2")
    slow.answer(turn, "3")  # The same turn, answered twice.
    assert (await other.turn()).new_moves == ["1", "2"]
    assert [(attempt.id, attempt.moves) for attempt in host.attempts] == [(missed.match_id, [])]


async def test_a_match_clock_runs_down_and_gains_its_increment(host):
    first, second = await host.begin(match_time=5, increment=1, move_time=4)
    await first.move(after=3.5)
    await second.move()
    turn = await first.move(after=2)
    assert (turn.seconds_left, turn.match_seconds_left) == pytest.approx((2.5, 2.5), abs=0.02)
    turn = await second.move()
    assert (turn.seconds_left, turn.match_seconds_left) == pytest.approx((4, 6), abs=0.02)
    await first.turn()
    await sleep(1.6)
    assert first.inbox[0].outcome.reason is Reason.TIMEOUT


async def test_a_stall_of_the_referee_is_charged_to_nobody(host, caplog):
    first, second = await host.begin(match_time=1)
    turn = await first.turn()
    host.stall(60)
    first.answer(turn)  # Before the heartbeat has noticed the stall.
    await second.move(after=0.5)
    assert (await first.turn()).match_seconds_left == pytest.approx(1, abs=0.02)
    assert (await first.outcome()).reason is Reason.TIMEOUT  # Its own doing.
    real_times = [seat.turn_seconds for seat in host.attempts[0].seats]
    assert real_times == pytest.approx([61, 0.5], abs=0.05)  # For the warning about pondering.
    assert "stalled for 60.0 s" in caplog.text


async def test_a_timer_that_fires_in_a_stall_does_not_end_the_turn(host):
    first, second = await host.begin(move_time=1)
    host.stall(5)
    await first.move(after=0.9)
    await second.turn()


@pytest.mark.parametrize(
    ("times", "deadline"),
    [
        (CpuTimes(0.1, waiting_seconds=0, busiest_seconds=0.1), 1),
        (CpuTimes(0.1, waiting_seconds=0.5, busiest_seconds=0.1), 1.75),
        (CpuTimes(0, waiting_seconds=99, busiest_seconds=0), 1.5),
        (CpuTimes(4, waiting_seconds=0.7, busiest_seconds=0.3), 1),
    ],
    ids=["no wait", "a wait", "idle threads", "competing with itself"],
)
async def test_a_launched_agent_is_not_charged_for_waiting_for_a_cpu(host, times, deadline):
    first, _ = await host.begin(launched="ab", move_time=1)
    await first.turn()
    await sleep(0.1)
    first.session.process.times = times
    await sleep(deadline - 0.15)
    assert not first.inbox
    await sleep(0.1)
    assert first.inbox[0].outcome.reason is Reason.TIMEOUT


async def test_a_wait_for_a_cpu_is_not_taken_from_the_match_clock(host):
    first, second = await host.begin(launched="ab", match_time=10)
    turn = await first.turn()
    await sleep(3)
    first.session.process.times = CpuTimes(1, waiting_seconds=2, busiest_seconds=1)
    first.answer(turn)
    await second.move()
    assert (await first.turn()).match_seconds_left == pytest.approx(9, abs=0.02)


async def test_an_agent_that_is_still_thinking_for_an_ended_match_is_no_no_show(host):
    thinker, other = await host.begin(move_time=10, startup_time=1)
    await thinker.turn()
    other.resign()
    for agent in (thinker, other):
        await agent.outcome()
    await other.get_ready()
    await sleep(10.5)
    await thinker.get_ready()
    await other.turn()
