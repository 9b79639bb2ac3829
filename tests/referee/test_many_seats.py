"""Matches of more than two seats, and moves that are made at once, under the referee."""

import asyncio
import math
import random
from dataclasses import dataclass, replace

import pytest

from plyground_app.tournaments.settings import PlanSettings
from plyground_common.errors import Refusal, WrongState
from plyground_games import Mover
from plyground_games.clock import Clock
from plyground_games.dilemma import Dilemma
from plyground_games.match import Match
from plyground_games.match_rules import MatchRules
from plyground_games.outcomes import Reason, Result
from plyground_games.pig import Pig
from plyground_server.referee import events
from plyground_server.referee.welcomes import check_seats, welcome_for

TRON = {"game": "tron:seats=3", "opening_plies": 0, "move_time": 1}


async def play_on(agents):
    """Answer each turn with its first legal move, and return the outcome."""
    while not isinstance((await agents[0].peek()), events.MatchEnd):
        for agent in agents:
            turn = await agent.turn()
            agent.answer(turn, next(iter(turn.prompt.legal)))
    return await agents[0].outcome()


async def test_seats_that_move_at_once_each_have_their_own_clock(host):
    first, second = await host.begin(game="dilemma", match_time=10)
    await second.move("D", after=1)
    await first.move("C", after=2)
    turns = [await first.turn(), await second.turn()]
    assert [turn.match_seconds_left for turn in turns] == pytest.approx([7, 9], abs=0.05)
    assert [turn.new_moves for turn in turns] == [["C", "D"]] * 2


async def test_nobody_hears_of_an_illegal_move_until_all_have_answered(host):
    first, second = await host.begin(game="dilemma", move_time=5)
    await first.move("X")
    turn = await second.turn()
    await asyncio.sleep(3)
    assert not second.inbox
    assert host.referee.dispatcher.live_match(turn.match_id).plies == 0
    second.answer(turn, "Y")
    assert (await first.outcome()).result is Result.BOTH_FORFEIT


async def test_the_others_play_on_after_a_timeout_and_the_late_process_is_killed(host):
    late, *others = await host.begin(names="abc", launched="abc", **TRON)
    await late.turn()
    for agent in others:
        await agent.move("up")
    assert (await others[0].peek()).new_moves == ["forfeit", "up", "up"]
    assert late.session.process.exit.done()
    outcome = await play_on(others)
    assert outcome.seats[0] == (-1, 3, Reason.TIMEOUT, 0)
    assert [seat.reason for seat in outcome.seats[1:]] == [Reason.RULES] * 2


async def test_a_match_begins_without_a_seat_that_never_gets_ready(host):
    await host.create(names="abc", **TRON)
    absent, *others = [await host.connect(name) for name in "abc"]
    outcome = await play_on(await host.get_ready(*others))
    seat = (await absent.expect(events.MatchStart)).seat
    assert (outcome.seats[seat].reason, outcome.places[seat]) == (Reason.NO_SHOW, 3)
    assert len(host.attempts[0].moves) > 3


async def test_a_launched_reference_fills_the_other_seats_with_a_process_each(host):
    await host.create(launched="b", references="b", **TRON)
    entrant = await host.connect("a")
    copies = [await host.connect_launched() for _ in range(2)]
    start = await entrant.expect(events.MatchStart)
    assert sorted(start.agents) == ["a", "b", "b"]
    assert len({start.seat, *[(await copy.get_ready()).seat for copy in copies]}) == 3


async def test_a_reference_that_connects_by_itself_cannot_fill_two_seats(host):
    with pytest.raises(Refusal, match="Name 2 references"):
        await host.create(references="b", **TRON)


async def test_an_agent_that_knows_only_two_seats_is_never_seated_and_is_told_why(host):
    why = "has 3 seats, and c has not said that it understands more than 2"
    with pytest.raises(Refusal, match=why):
        await host.create(names="abc", max_seats={"c": 2}, **TRON)
    waiting = await host.connect("c", max_seats=2)
    await host.create(names="ab", open=True, **TRON)
    assert why in str(waiting.refusal)
    with pytest.raises(WrongState, match=why):
        await host.connect("c", max_seats=2)

    tron = host.tournament
    await host.create(names="ab", open=True)
    version = await host.referee.admit("c", "1", [], 2)
    check_seats(version, host.referee.tournaments.values())
    welcome = welcome_for(version, host.referee.tournaments.values())
    assert (welcome.tournament_ids, why in welcome.notes[0]) == ([host.tournament.id], True)
    assert not tron.versions_of("c")


@dataclass(frozen=True)
class PigWithStandIns(Pig):
    @property
    def traits(self):
        return replace(super().traits, removes_forfeiters=False)


def played_for_the_first_seat(seed):
    dice, no_limit = random.Random(1), Clock(math.inf, math.inf, 0)
    game = PigWithStandIns(goal=30, seats=3)
    match = Match(game, MatchRules(game, list, lambda _: dice, seed), no_limit, 1, lambda: 0.0)
    match.forfeit(Mover.FIRST, Reason.CRASH, "crashed")
    for seat in game.traits.all_seats:
        match.ready(seat)
    while match.prompts:
        ((seat, prompt),) = match.prompts.items()
        assert seat is not Mover.FIRST
        match.reply(seat, prompt.number, "hold", None, 0.0)
    # Its stand-in was the only one to score, and it is last all the same.
    assert match.ending.places == (3, 1, 1)
    return [move.text for move in match.moves if move.mover is Mover.FIRST]


def test_random_moves_from_the_seed_are_played_for_a_seat_that_the_game_does_not_remove():
    assert played_for_the_first_seat(1) == played_for_the_first_seat(1)
    assert played_for_the_first_seat(1) != played_for_the_first_seat(2)


@dataclass(frozen=True)
class DilemmaWithAWrongRange(Dilemma):
    @property
    def traits(self):
        return replace(super().traits, min_utility=1)


@pytest.mark.parametrize("is_by_utility", [False, True])
def test_where_a_forfeit_would_earn_more_than_play_the_rules_are_at_fault(is_by_utility):
    game, no_limit = DilemmaWithAWrongRange(rounds=1), Clock(math.inf, math.inf, 0)
    match = Match(game, MatchRules(game), no_limit, 1, lambda: 0.0, checks_lowest=is_by_utility)
    for seat in game.traits.all_seats:
        match.ready(seat)
    for seat, move in zip(game.traits.all_seats, "CD", strict=True):
        match.reply(seat, 1, move, None, 0.0)
    assert ("lower the min_utility" in getattr(match.ending, "cause", "")) == is_by_utility


@pytest.mark.parametrize(("agents", "is_open"), [(2, True), (3, False)])
def test_a_server_waits_for_more_agents_if_too_few_are_named(agents, is_open):
    settings = PlanSettings.of(game="pig:seats=3", agents=["random"] * agents)
    assert settings.with_default_openness().open == is_open
