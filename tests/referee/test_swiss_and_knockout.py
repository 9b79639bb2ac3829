"""Swiss and knockout keep their rules for any field, any results and any restart."""

import math
import random
from collections import Counter, defaultdict

import pytest

from plyground_common.errors import Refusal
from plyground_games import Traits
from plyground_games.outcomes import Outcome
from plyground_server.fields import check_field
from plyground_server.identity import Version
from plyground_server.records import Progress, StoredResult
from plyground_server.schedule.bracket import TIE_BREAKS, Bracket, fits
from plyground_server.schedule.kinds import count_matches, new_schedule
from plyground_server.schedule.swiss_table import SwissTable, most_rounds, usual_rounds
from plyground_server.settings import TournamentSettings

SIZES = range(2, 66)


class Run:
    """Plays a schedule to its end. `strength` gives each seat's utility in a fixture."""

    def __init__(self, kind, size, rounds, seats=2):
        game = f"pig:seats={seats}"
        self.settings = TournamentSettings.of(game=game, schedule=kind, rounds=rounds)
        self.traits = Traits(max_moves=1, seats=seats)
        self.field = [Version(id, f"agent{id:02}", "1") for id in range(1, size + 1)]
        self.results, self.chosen, self.retired = [], [], set()
        self.restart()

    def restart(self):
        self.schedule = new_schedule(self.settings, self.traits, seed=1)
        progress = Progress(self.field, self.retired, results=self.results, chosen=self.chosen)
        self.schedule.restore(progress)

    def play(self, strength, after_each=lambda: None):
        while fixture := self.schedule.take(set(self.field) - self.retired):
            self.chosen += self.schedule.take_chosen()
            utilities = [strength(id, fixture) for id in fixture.lineup]
            self.results.append(StoredResult(fixture, Outcome.of(self.traits, utilities)))
            self.schedule.note_result(self.results[-1])
            after_each()
        self.chosen += self.schedule.take_chosen()
        assert not self.schedule.count()
        return self

    def withdraw(self, version):
        self.retired.add(version)
        self.schedule.retire(version)

    def scored(self, scorer):
        for fixture, outcome, _ in self.results:
            scorer.add_match(fixture.round, fixture.lineup, outcome.places)
        return scorer

    def table(self):
        table = SwissTable(self.traits.seats)
        for group in self.chosen:
            table.add_group(group.round, group.lineup)
        return self.scored(table)

    def stages(self):
        ids = [version.id for version in self.field]
        bracket = self.scored(Bracket(ids, self.traits.seats, self.settings.rounds))
        bracket.settle({version.id for version in self.retired})
        return bracket.stages()


def by_luck(id, fixture):
    return random.Random(hash((id, fixture.round, fixture.lineup))).randrange(3)


def by_seed(id, fixture):
    return -id


@pytest.mark.parametrize("size", SIZES)
def test_swiss_pairs_everyone_once_a_round_with_no_rematch_and_fair_byes(size):
    longest = most_rounds(size, 2) if size <= 20 else (size + 1) // 2 if size % 8 == 1 else 1
    for rounds in {usual_rounds(size, 2), longest}:
        run = Run("swiss", size, rounds).play(by_luck)
        by_round = defaultdict(list)
        for group in run.chosen:
            by_round[group.round] += group.lineup
        assert {r: sorted(ids) for r, ids in by_round.items()} == {
            r: list(range(1, size + 1)) for r in range(1, rounds + 1)
        }
        assert set(Counter(frozenset(group.lineup) for group in run.chosen).values()) == {1}
        assert sum(len(group.lineup) == 1 for group in run.chosen) == rounds * (size % 2)
        assert len({result.fixture for result in run.results}) == len(run.results)
        assert len(run.results) == count_matches(run.settings, 2, size, None)


def test_swiss_pairs_equal_points_and_gives_the_bye_to_the_lowest():
    run = Run("swiss", 16, 4).play(by_seed)
    points = Counter(row.points for row in run.table().rows(()).values())
    assert points == {8: 1, 6: 4, 4: 6, 2: 4, 0: 1}

    run = Run("swiss", 17, 2).play(by_seed)
    first, second = run.table().stages(())
    after_one = {id: p for tie in first for id, p in zip(tie.version_ids, tie.points, strict=True)}
    assert [after_one[tie.version_ids[0]] for tie in second if tie.note == "bye"] == [0]


def test_swiss_tie_breaks_are_as_worked_out_by_hand():
    table, win, draw, loss = SwissTable(2), (1, 2), (1, 1), (2, 1)
    rounds = [[(1, 2, win, loss), (3, 4, win, draw)], [(1, 3, win, win), (2, 4, win, loss)]]
    for round, pairs in enumerate(rounds, 1):
        for one, other, there, back in pairs:
            table.add_group(round, (one, other))
            table.add_match(round, (one, other), there)
            table.add_match(round, (other, one), back)
    table.add_group(2, (5,))
    assert table.rows(()) == {
        1: (3, 2 + 2.5, 2 + 2.5 / 2),
        2: (2, 3 + 0.5, 0.5),
        3: (2.5, 0.5 + 3, 0.5 * 0.75 + 3 / 2),
        4: (0.5, 2.5 + 2, 2.5 / 4),
        5: (2, 2, 2),
    }


@pytest.mark.parametrize(("size", "seats"), [(3, 3), (10, 3), (17, 4), (27, 3)])
def test_swiss_with_more_seats_shares_its_byes_and_avoids_rematches(size, seats):
    run = Run("swiss", size, 2, seats).play(by_luck)
    assert Counter(id for group in run.chosen for id in group.lineup) == dict.fromkeys(
        range(1, size + 1), 2
    )
    assert max(run.table().byes.values(), default=0) <= 1
    groups = [frozenset(group.lineup) for group in run.chosen]
    assert size == seats or len(set(groups)) == len(groups)


@pytest.mark.parametrize("size", SIZES)
def test_a_knockout_gives_byes_to_the_best_seeds_who_meet_as_late_as_they_can(size):
    run = Run("knockout", size, 1).play(by_seed)
    stages = run.stages()
    assert len(stages) == math.ceil(math.log2(size))
    byes = sorted(tie.winner for tie in stages[0] if tie.note == "bye")
    assert byes == list(range(1, 2 ** len(stages) - size + 1))
    for ties in stages:
        assert sorted(tie.winner for tie in ties) == list(range(1, len(ties) + 1))
        assert {sum(t.version_ids) for t in ties if t.note != "bye"} == {2 * len(ties) + 1}
    assert len(run.results) == 2 * (size - 1) == count_matches(run.settings, 2, size, None)


@pytest.mark.parametrize("seats", [2, 3, 4])
def test_in_any_knockout_each_tie_goes_to_its_leader_within_its_tie_breaks(seats):
    for size in (size for size in SIZES if fits(size, seats)):
        run = Run("knockout", size, 2, seats).play(by_luck)
        stages = run.stages()
        assert sorted(id for tie in stages[0] for id in tie.version_ids) == [*range(1, size + 1)]
        for earlier, later in zip(stages, stages[1:], strict=False):  # noqa: RUF007
            assert [t.winner for t in earlier] == [id for t in later for id in t.version_ids]
        ties = [tie for stage in stages for tie in stage if tie.note != "bye"]
        assert sum(tie.matches for tie in ties) == len(run.results)
        for tie in ties:
            points = dict(zip(tie.version_ids, tie.points, strict=True))
            leaders = [id for id in points if points[id] == max(tie.points)]
            assert tie.winner == min(leaders)
            assert 2 * seats <= tie.matches <= (2 + TIE_BREAKS) * seats
            assert len(leaders) == 1 or tie.matches == (2 + TIE_BREAKS) * seats


def test_a_tie_that_stays_level_goes_to_the_better_seed():
    ((tie,),) = Run("knockout", 2, 1).play(lambda *_: 0).stages()
    assert (tie.winner, tie.note, tie.matches) == (1, "seeding", 2 * (1 + TIE_BREAKS))


@pytest.mark.parametrize("kind", ["swiss", "knockout"])
@pytest.mark.parametrize(("size", "seats"), [(2, 2), (7, 2), (12, 2), (9, 3)])
def test_a_restart_after_every_match_changes_nothing(kind, size, seats):
    unbroken = Run(kind, size, min(size - 1, 5), seats).play(by_luck)
    broken = Run(kind, size, min(size - 1, 5), seats)
    broken.play(by_luck, broken.restart)
    assert (broken.chosen, broken.results) == (unbroken.chosen, unbroken.results)


@pytest.mark.parametrize("kind", ["swiss", "knockout"])
@pytest.mark.parametrize("after", range(1, 12, 2))
def test_a_withdrawal_at_any_moment_lets_the_rest_finish(kind, after):
    run = Run(kind, 8, 3 if kind == "swiss" else 1)

    def withdraw_the_best():
        if len(run.results) == after:
            run.withdraw(run.field[0])
        elif len(run.results) > after:
            run.restart()

    run.play(by_seed, withdraw_the_best)
    assert not any(1 in result.fixture.lineup for result in run.results[after:])
    if kind == "knockout":
        assert run.stages()[-1][0].winner == 2
    else:
        stages = run.table().stages({1})
        assert [all(tie.is_over for tie in ties) for ties in stages] == [True] * 3


@pytest.mark.parametrize(
    ("values", "agents", "message"),
    [
        ({"schedule": "swiss", "rounds": 4}, 4, "at most 3 Swiss rounds without a rematch"),
        ({"schedule": "knockout", "game": "pig:seats=3"}, 6, "Add --top 5"),
        ({"schedule": "swiss", "game": "dilemma"}, 4, "Add --rank-by elo"),
        ({"schedule": "knockout", "open": True}, 4, "cannot be open"),
        ({"focus": 8}, 4, "are for a ladder"),
    ],
)
def test_what_cannot_be_played_is_refused_with_what_can(values, agents, message):
    names = [str(number) for number in range(agents)]
    with pytest.raises(Refusal, match=message):
        check_field(TournamentSettings.of(**{"game": "coins"} | values), names)
