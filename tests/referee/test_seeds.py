"""What a tournament's seed decides: openings, dice and agents' seeds."""

import math
from types import SimpleNamespace

import pytest

from plyground_games import SEATS, Mover, load_game
from plyground_games.clock import Clock
from plyground_games.match import Match
from plyground_games.match_rules import MatchRules
from plyground_server.identity import Version
from plyground_server.records import Fixture
from plyground_server.schedule.seeds import Seed, Seeding, TournamentSeeds
from plyground_server.settings import Hypotheses, TournamentSettings

ANN, BO, REFERENCE = (Version(id, name, "1") for id, name in enumerate(["ann", "bo", "greedy"]))
HIDDEN = SimpleNamespace(traits=SimpleNamespace(hidden_information=True))
BOOK = [f"{one} {two}" for one in "1234567" for two in "1234567"]


def seeds_of(game="pig", references=(), seed="a", seeding=Seeding.SHARED, rules=None, **settings):
    keyed = Seed(Seed.from_text(seed).secret, seeding)
    return TournamentSeeds(
        keyed, rules or load_game(game), TournamentSettings.of(game=game, **settings), references
    )


def drawn(seeds, round, *seated):
    """A match's first roll, and both seats' seeds."""
    match = Fixture(round, seated)
    return seeds.dice(match)(0).random(), [seeds.agent_seed(match, seat) for seat in SEATS]


def test_luck_follows_names_and_rounds_and_not_ids():
    seeds = seeds_of()
    assert drawn(seeds, 1, ANN, BO) == drawn(
        seeds, 1, Version(7, "ann", "2"), Version(3, "bo", "2")
    )
    for other in [(2, ANN, BO), (1, ANN, REFERENCE)]:
        assert all(map(lambda a, b: a != b, drawn(seeds, 1, ANN, BO), drawn(seeds, *other)))


@pytest.mark.parametrize("rules", [None, HIDDEN])
def test_a_gauntlets_entrants_all_have_the_same_luck(rules):
    seeds = seeds_of(references={REFERENCE}, rules=rules)
    assert drawn(seeds, 1, ANN, REFERENCE) == drawn(seeds, 1, BO, REFERENCE)
    assert drawn(seeds, 1, REFERENCE, ANN) == drawn(seeds, 1, REFERENCE, BO)


def test_a_rotation_of_three_shares_its_dice_but_no_seat_its_seed():
    seeds, group = seeds_of("pig:seats=3"), (ANN, BO, REFERENCE)
    rolls, own = zip(*(drawn(seeds, 1, *group[n:], *group[:n]) for n in range(3)), strict=True)
    assert len(set(rolls)) == 1
    assert len({seed for pair in own for seed in pair}) == 6


def test_no_match_gives_away_a_hidden_deal():
    seeds = seeds_of(rules=HIDDEN)
    assert drawn(seeds, 1, ANN, BO)[0] != drawn(seeds, 1, BO, ANN)[0]
    seeds = seeds_of(rules=HIDDEN, references={REFERENCE}, open=True)
    assert drawn(seeds, 1, ANN, REFERENCE)[0] != drawn(seeds, 1, BO, REFERENCE)[0]


def goes_at_pig(seeds, fixture, rolls_of):
    """Each go's rolls, when each seat rolls so often and then holds."""
    endless = Clock(math.inf, math.inf, 0)
    match = Match(
        seeds.game, MatchRules(seeds.game, dice=seeds.dice(fixture)), endless, math.inf, lambda: 0.0
    )
    for seat in SEATS:
        match.ready(seat)
    goes, seat = [], None
    while match.prompts and len(goes) < 8:
        (prompt,) = match.prompts.values()
        if prompt.seat is not seat:
            goes.append([])
        seat = prompt.seat
        move = "roll" if len(goes[-1]) < rolls_of[seat] else "hold"
        match.reply(seat, prompt.number, move, None, 0.0)
        goes[-1] += [match.moves[-1].text] if match.moves[-1].mover is Mover.CHANCE else []
    return goes


def test_a_pairs_matches_roll_alike_in_each_go_however_earlier_goes_went():
    seeds = seeds_of()
    one = goes_at_pig(seeds, Fixture(1, (ANN, BO)), rolls_of=(1, 3))
    other = goes_at_pig(seeds, Fixture(1, (BO, ANN)), rolls_of=(3, 1))
    assert one != other
    assert [go[0] for go in one] == [go[0] for go in other]
    assert len({go[0] for go in one}) > 2


def openings_of(rounds, **more):
    seeds = seeds_of("connect4", openings=BOOK, rounds=rounds, **more)
    return [tuple(seeds.opening(round)) for round in range(1, rounds + 1)]


def test_a_few_rounds_draw_from_the_whole_book_by_the_seed():
    in_order = openings_of(len(BOOK))
    assert in_order == sorted(in_order)
    assert openings_of(5, seeding=Seeding.BY_MATCH) == in_order[:5]
    assert openings_of(5) == openings_of(5)
    draws = [openings_of(5, seed=str(seed)) for seed in range(100)]
    assert all(len(set(draw)) == 5 for draw in draws)
    assert {opening for draw in draws for opening in draw} == set(in_order)
    assert openings_of(60, test=Hypotheses())[:5] != in_order[:5]  # It may stop at any round.
