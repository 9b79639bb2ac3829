"""Agents that connect by themselves: reconnecting, no-shows and the admin's commands."""

from asyncio import sleep

import pytest

from plyground_common.errors import Denied, Dropped
from plyground_games import Mover
from plyground_games.outcomes import Reason, Result, Void
from plyground_server.records import State
from plyground_server.referee.events import MatchEnd, MatchStart
from plyground_server.referee.missed_results import send_missed_results
from plyground_server.referee.session import GRACE_SECONDS, SessionState


async def test_an_agent_that_returns_in_time_gets_its_turn_again_with_its_true_clock(host):
    first, second = await host.begin(match_time=60)
    await first.move("1")
    await second.move("2")
    before = await first.turn()
    first.drop()
    assert first.session.state is SessionState.RECONNECTING
    await sleep(GRACE_SECONDS - 1)
    back = await host.connect(first.name)
    assert (back.session, back.session.state) == (first.session, SessionState.CONNECTED)
    assert (await back.expect(MatchStart)).resumed
    await sleep(2)  # Beyond the end of the grace period.
    again = await back.move("3")
    assert (again.prompt, again.new_moves) == (before.prompt, ["1", "2"])
    assert again.match_seconds_left == pytest.approx(before.match_seconds_left - 9, abs=0.02)
    assert (await second.turn()).prompt.state == "15 second"


@pytest.mark.parametrize(
    ("move_time", "seconds"), [(2, 2), (300, GRACE_SECONDS)], ids=["its clock", "the grace period"]
)
async def test_it_loses_as_disconnected_when_either_runs_out(host, move_time, seconds):
    first, second = await host.begin(move_time=move_time)
    first.drop()
    await sleep(seconds - 0.1)
    assert not second.inbox
    await sleep(0.2)
    outcome = second.inbox[0].outcome
    assert (outcome.result, outcome.reason) == (Result.SECOND_WINS, Reason.DISCONNECTED)
    assert first.session.state is SessionState.CLOSED


async def test_an_agent_without_a_process_id_has_no_grace_period(host):
    await host.create()
    both = [await host.connect(name, process_id="") for name in "ab"]
    first, second = await host.get_ready(*both)
    first.drop()
    await sleep(0.1)
    assert second.inbox[0].outcome.reason is Reason.DISCONNECTED


async def test_a_newer_stream_takes_over_and_the_end_of_the_older_changes_nothing(host):
    first, second = await host.begin()
    newer = await host.connect(first.name)
    assert isinstance(first.refusal, Dropped)
    first.drop()
    await newer.expect(MatchStart)
    await newer.move()
    await second.turn()
    assert newer.session.state is SessionState.CONNECTED


async def test_an_agent_that_was_away_can_ask_how_its_match_ended(host):
    first, second = await host.begin(move_time=1)
    await first.move("2")
    second.drop()
    outcome = await first.outcome()
    back = await host.connect(second.name)
    await send_missed_results(host.referee, back.session, [1, 99])
    ends = [event for event in back.inbox if isinstance(event, MatchEnd)]
    assert ends == [MatchEnd(1, outcome, ["2"], new_movers=[Mover.FIRST]), MatchEnd(99)]


async def test_in_a_fixed_field_an_agent_that_never_comes_forfeits_after_the_startup_time(host):
    await host.create(startup_time=5)
    await host.connect("a")
    await sleep(4.9)
    assert not host.referee.dispatcher.matches
    await sleep(1)
    assert host.referee.dispatcher.matches


async def test_an_agent_that_never_says_ready_is_a_no_show_and_is_dropped(host):
    await host.create(startup_time=5)
    ready, silent = await host.connect("a"), await host.connect("b")
    await ready.get_ready()
    assert (await ready.outcome()).reason is Reason.NO_SHOW
    assert "did not say ready" in str(silent.refusal)
    await ready.get_ready()
    assert (await ready.outcome()).detail.endswith("was not connected.")
    await host.tournament.ended.wait()


async def test_an_open_tournament_waits_for_an_agent_that_sleeps_but_not_for_ever(host):
    await host.create(open=True, startup_time=1)
    awake, asleep = await host.connect("a"), await host.connect("b")
    await awake.get_ready()
    assert await awake.outcome() is None
    assert asleep.session.state is SessionState.CLOSED
    assert [type(attempt.ending) for attempt in host.attempts] == [Void]

    await host.connect("b")  # It is awake enough to connect, and still does not say ready.
    await awake.get_ready()
    assert (await awake.outcome()).reason is Reason.NO_SHOW


async def test_an_agent_that_leaves_an_open_tournament_before_a_match_begins_loses_nothing(host):
    await host.create(open=True)
    stays, leaves = await host.connect("a"), await host.connect("b")
    start = await stays.get_ready()
    leaves.drop()
    assert await stays.outcome() is None
    await host.connect("b")
    assert (await stays.expect(MatchStart)).seed == start.seed


async def test_a_pause_lets_matches_finish_and_counts_as_no_absence(host):
    first, second = await host.begin(startup_time=2)
    await host.referee.pause(host.tournament.id)
    first.resign()
    assert (await second.outcome()).reason is Reason.RESIGNED
    first.drop()
    await sleep(10)
    await host.referee.resume(host.tournament.id)
    await sleep(1.5)
    assert not second.inbox
    first, second = await host.get_ready(await host.connect(first.name), second)
    await first.turn()


async def test_cancelling_voids_the_match_in_play(host):
    _, second = await host.begin()
    await host.referee.cancel(host.tournament.id)
    assert await second.outcome() is None
    assert host.tournament.state is State.CANCELLED


async def test_withdrawing_an_agent_ends_its_stream_and_voids_its_match(host):
    first, second = await host.begin()
    assert await host.referee.withdraw(first.name) == [host.tournament.id]
    assert isinstance(first.refusal, Denied)
    assert await second.outcome() is None
    with pytest.raises(Dropped, match="no more use"):
        host.referee.sessions.connect(first.session, first, [])


async def test_spectators_see_the_moves_and_the_thinking_time(host):
    first, _ = await host.begin()
    await first.move("2")
    await sleep(3)
    dispatcher = host.referee.dispatcher
    (listed,), shown = dispatcher.live_matches(10), dispatcher.live_match(1)
    assert (listed.moves, listed.plies, [move.text for move in shown.moves]) == ([], 1, ["2"])
    assert shown.thinking_seconds == pytest.approx(3, abs=0.01)
    assert dispatcher.live_match(2) is None
