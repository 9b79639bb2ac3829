"""Whom a ladder pairs, and when it stops."""

import asyncio
import random
from collections import Counter

import pytest

from plyground_games import load_game
from plyground_games.outcomes import Outcome
from plyground_server.identity import Version
from plyground_server.queries.standings import read_leaderboard
from plyground_server.records import Progress, StoredResult
from plyground_server.referee import events
from plyground_server.schedule.kinds import new_schedule
from plyground_server.settings import TournamentSettings


class Run:
    """Agent N is 60 Elo stronger than agent N − 1."""

    def __init__(self, size, game="coins", **settings):
        self.settings = TournamentSettings.of(game=game, schedule="ladder", **settings)
        self.traits, self.rng, self.seconds = load_game(game).traits, random.Random(1), 0
        self.field = [Version(id, str(id), "1") for id in range(1, size + 1)]
        self.results, self.chosen = [], []
        self.restart()

    def restart(self):
        self.schedule = new_schedule(self.settings, self.traits, seconds_run=lambda: self.seconds)
        self.schedule.restore(Progress(self.field, results=self.results, chosen=self.chosen))

    def play(self, most=10**6, absent=()):
        """Return the fixtures that were played."""
        played = []
        while len(played) < most and (
            fixture := self.schedule.take(set(self.field) - set(absent), absent=absent)
        ):
            self.chosen += self.schedule.take_chosen()
            shown = [60 * int(v.agent) + self.rng.gauss(0, 200) for v in fixture.seated]
            self.results.append(StoredResult(fixture, Outcome.of(self.traits, shown)))
            self.schedule.note_result(self.results[-1])
            self.seconds += 1
            played.append(fixture)
        return played

    def enter(self, version):
        self.field.append(version)
        self.schedule.enter(version, [], is_reference=False)


def matches_of(fixtures):
    return Counter(int(version.agent) for fixture in fixtures for version in fixture.seated)


def mean_gap(fixtures):
    return sum(max(f.lineup) - min(f.lineup) for f in fixtures) / len(fixtures)


@pytest.mark.parametrize(("size", "seats"), [(2, 2), (5, 2), (30, 2), (3, 3), (25, 4)])
def test_each_agent_gets_about_its_share_in_whole_rotations_across_restarts(size, seats):
    run = Run(size, f"pig:seats={seats}", rounds=8)
    assert run.schedule.count() == 8 * size
    while run.play(most=7):
        run.restart()
    fixtures = [result.fixture for result in run.results]
    assert len(set(fixtures)) == len(fixtures) == seats * len(run.chosen)
    assert set(matches_of(fixtures).values()) <= {8 * seats, 9 * seats, 10 * seats}
    assert len(fixtures) <= 8 * size + 3 * seats
    assert not run.schedule.can_play(set(run.field))


@pytest.mark.parametrize("size", range(3, 20))
def test_two_rounds_link_every_agent_to_every_other(size):
    fixtures, linked = Run(size, rounds=2).play(), {1}
    for _ in range(size):
        linked.update(*(f.lineup for f in fixtures if linked.intersection(f.lineup)))
    assert len(linked) == size


def test_it_comes_to_pair_neighbours_unless_it_ranks_by_utility():
    assert mean_gap(Run(30, rounds=10).play()[-100:]) < 5
    mixed = Run(30, rounds=10, rank_by="utility").play()
    assert mean_gap(mixed[-100:]) > 8
    assert len({frozenset(fixture.lineup) for fixture in mixed}) > 0.97 * len(mixed) / 2


def test_a_focus_adds_half_as_many_matches_among_the_best():
    matches = matches_of(Run(30, rounds=10, focus=4).play())
    assert matches.total() == pytest.approx(1.5 * 30 * 20, abs=8)
    assert min(matches.values()) >= 20
    assert sum(matches[id] - 20 for id in range(23, 31)) > 0.9 * 300


def test_a_time_budget_ends_it_after_a_whole_rotation():
    assert len(Run(10, time_budget=101).play()) == 102


def test_a_newcomer_plays_first_and_a_new_version_starts_near_its_predecessor():
    run = Run(30, rounds=10, open=True)
    run.play(most=200)
    run.schedule.retire(run.field[28])
    run.enter(Version(31, "29", "2"))
    next_ones = run.play(most=8, absent=[run.field[28]])
    assert all(31 in fixture.lineup for fixture in next_ones)
    assert min(next_ones[0].lineup) > 22


def test_an_absent_agent_holds_nobody_up_and_gets_its_share_when_it_comes():
    run = Run(6, rounds=4, open=True)
    assert 1 not in matches_of(run.play(absent=run.field[:1]))
    assert not run.schedule.can_play(set(run.field[1:]))
    assert matches_of(late := run.play())[1] == len(late) == 8


def test_two_agents_that_are_free_together_do_not_only_play_each_other():
    """Each agent has one slot, and the two of one match are the only ones that it frees."""
    run, in_play, met = Run(12, rounds=5), [], Counter()
    while True:
        busy = {version for fixture in in_play for version in fixture.seated}
        if fixture := run.schedule.take(set(run.field) - busy):
            in_play.append(fixture)
            met[frozenset(fixture.lineup)] += 1
        elif in_play:
            ended = in_play.pop(0)
            run.schedule.note_result(StoredResult(ended, Outcome.of(run.traits, ended.lineup)))
        else:
            break
    assert met.total() >= 60
    assert max(met.values()) <= 4


@pytest.mark.parametrize("seed", [0, 3, 9])
def test_two_agents_whose_matches_end_in_turn_meet_as_often_as_any_two(seed):
    """Two matches run at once. Agents 1 and 2 have one slot each, and agent 3 is always free."""
    run, rng = Run(3, rounds=1000), random.Random(seed)
    now, ends, met = 0, {}, Counter()
    while met.total() < 120:
        busy = {version for fixture in ends for version in fixture.seated} - {run.field[2]}
        if len(ends) < 2 and (fixture := run.schedule.take(set(run.field) - busy)):
            ends[fixture] = now + rng.uniform(1, 1 + seed / 5)
            met[frozenset(fixture.lineup)] += 1
        else:
            ended = min(ends, key=ends.get)
            now = ends.pop(ended)
            run.schedule.note_result(StoredResult(ended, Outcome.of(run.traits, [0, 0])))
    assert met[frozenset([1, 2])] >= 30


async def resign_until_idle(host, agents, losers):
    """In each match, the agent that is first among `losers` resigns."""
    while not host.tournament.is_idle(host.referee.sessions.is_present):
        await asyncio.sleep(0.1)
        for agent in sorted(agents, key=lambda agent: losers.index(agent.name)):
            if any(isinstance(event, events.MatchStart) for event in agent.inbox):
                agent.inbox.clear()
                for match in list(agent.session.matches.values()):
                    for seat, session in enumerate(match.sessions):
                        if session is not agent.session and not match.has_ended:
                            match.ready(match.sessions[seat])
                agent.resign()


async def test_an_open_ladder_ranks_by_the_lower_end_and_hides_a_retired_version(host):
    await host.create(names="", schedule="ladder", rounds=3, open=True)
    agents = [await host.connect(name) for name in "abc"]
    await resign_until_idle(host, agents, "abc")
    played = len(host.attempts)
    await asyncio.sleep(60)
    assert len(host.attempts) == played >= 9

    await host.referee.withdraw("a")
    board = await host.referee.store.read(read_leaderboard)
    assert (board.matches, board.by_lower_end) == (played, True)
    assert [(row.place, row.agent) for row in board.standings] == [(1, "c"), (2, "b")]
    assert [row.worst_place for row in board.standings][1] == 2
    everyone = await host.referee.store.read(lambda s: read_leaderboard(s, with_retired=True))
    assert [row.elo for row in everyone.standings[:2]] == [row.elo for row in board.standings]
    assert everyone.standings[2].retired


async def test_a_pause_does_not_use_up_a_time_budget(host):
    await host.create(schedule="ladder", time_budget=50)
    await asyncio.sleep(10)
    await host.referee.pause(host.tournament.id)
    await asyncio.sleep(90)
    await host.referee.resume(host.tournament.id)
    await asyncio.sleep(5)
    assert host.tournament.seconds_run() == pytest.approx(15, abs=0.5)


async def test_in_a_knockout_no_stage_is_gained_by_withdrawing_beside_an_opponent(host):
    await host.create(names="abcd", schedule="knockout")
    for name in "da":
        await host.referee.withdraw(name)
    await host.referee.withdraw("c")
    board = await host.referee.store.read(read_leaderboard)
    assert {row.agent: row.place for row in board.standings} == {"b": 1, "a": 2, "c": 2, "d": 2}
