"""A user's game is encoded by its own methods, or by what can be derived from its rules."""

from dataclasses import dataclass
from typing import NamedTuple

import pytest

from plyground_agents import turn_after
from plyground_agents.adapters.encodings import encoding_of
from plyground_games import Game, Mover, SpecError, Traits
from plyground_games.catalogue import load_game_file
from support.outside import ROOT


class Word(NamedTuple):
    letters: str
    length: int

    def mover(self):
        return Mover.NOBODY if len(self.letters) == self.length else Mover(len(self.letters) % 2)

    def moves(self):
        return "ba"

    def play(self, letter):
        return self._replace(letters=self.letters + letter)


@dataclass(frozen=True)
class Spelling(Game):
    length: int = 2
    hidden: bool = False

    name = "spelling"

    @property
    def traits(self):
        return Traits(max_moves=self.length, hidden_information=self.hidden)

    def start(self):
        return Word("", self.length)

    def view(self, position, seat):
        return position.letters[seat::2] if self.hidden else position.letters


def spelling(length=20, hidden=False, **methods):
    return type("Rules", (Spelling,), methods)(length, hidden)


def seen(game, moves=""):
    observation, legal = encoding_of(game).read_turn(turn_after(game, moves))
    return observation["observation"].tolist(), legal


def test_a_small_game_needs_no_method_and_keeps_its_secrets():
    assert seen(Spelling(), "a")[1] == {0: "a", 1: "b"}
    assert seen(Spelling(), "a") != seen(Spelling(), "b")
    secret = Spelling(3, hidden=True)
    assert seen(secret, "a") == seen(secret, "b")
    assert seen(secret, "a a") != seen(secret, "b a")


def test_a_position_of_numbers_is_its_own_observation():
    rules = type(load_game_file(ROOT / "examples/kalah.py"))
    kalah = type("Rules", (rules,), {"all_moves": lambda self: range(1, 7)})(seeds=1)
    assert seen(kalah, "2")[0] == [1, 0, 2, 1, 1, 1, 0, *[1] * 6, 0, 1, 0, 1]


def test_a_games_own_methods_are_used():
    moves = {"all_moves": lambda self: "bca"}
    game = spelling(**moves, encode_position=lambda self, word, seat: [len(word.letters), seat])
    assert seen(game, "a b a") == ([3, 1], {0: "b", 2: "a"})
    game = spelling(hidden=True, **moves, encode_view=lambda self, view, seat: [view.count("a")])
    assert seen(game, "a a b")[0] == [1]


def test_a_game_that_only_judges_is_masked_by_its_judge():
    rules = type(load_game_file(ROOT / "examples/course/rules"))
    first, off_the_board = turn_after(rules()).moves[0], "PLACE(8-8, 8-9, 9-9)"
    methods = {
        "all_moves": lambda self: [off_the_board, first],
        "encode_position": lambda self, position, seat: [seat],
    }
    assert seen(type("Rules", (rules,), methods)()) == ([0], {1: first})


def both(self):
    return "ab"


@pytest.mark.parametrize(
    ("game", "message"),
    [
        (spelling(), r"cannot be numbered. Give the game a method `all_moves\(self\)`"),
        (spelling(all_moves=both), r"a method `encode_position\(self, position, seat\)`"),
        (spelling(hidden=True, all_moves=both), r"a method `encode_view\(self, view, seat\)`"),
        (spelling(2, True, encode_position=lambda *_: [1]), "its agents get no position"),
        (spelling(2, all_moves=lambda self: "a"), "'b' is missing from all_moves"),
        (spelling(2, encode_position=lambda *_: None), "must return a list of numbers"),
        (spelling(2, encode_position=lambda *_: [[1], []]), "must return a list of numbers"),
        (spelling(2, encode_position=lambda _, word, seat: [1] * (seat + 1)), "like the first"),
        (spelling(2, encode_position=lambda _, word, seat: [seat / 2 or False]), "like the first"),
    ],
)
def test_a_game_that_cannot_be_encoded_is_told_what_it_needs(game, message):
    with pytest.raises(SpecError, match=message):
        seen(game, "a")
