"""Rules that only judge a move, rules that are slow, and agents that are told of each move."""

import json
import math
import random
import sys

import pytest
from tests.support.terminal import log_of, reasons, wait_until

from plyground_agents import Agent, play_match, turn_after
from plyground_app.inputs.game_files import open_game
from plyground_app.inputs.opening_files import openings_in
from plyground_games import IllegalMove, Mover
from plyground_games.checks import inspect_game
from plyground_games.clock import Clock
from plyground_games.match import Match
from plyground_games.match_rules import MatchRules, Request
from plyground_games.move_lists import opening_moves
from plyground_games.outcomes import Reason, Result

# Each seat takes two free numbers, and whoever takes the last two wins.
PAIRS = """
import os, time
from plyground_games import JudgedGame

class Taken(Exception):
    pass

class Board:
    def __init__(self):
        self.free, self.turn = set(range(6)), 0

    def __str__(self):
        return str(sorted(self.free))

class Pairs(JudgedGame):
    name = "pairs"
    new_board = Board

    def parse(self, text):
        one, other = map(int, text.removeprefix("take").split(","))
        return [min(one, other), max(one, other)]

    def write(self, move):
        return "take {}, {}".format(*move)

    def apply(self, board, move):
        for number in move:
            if number not in board.free:
                raise Taken(f"{number} is gone")
            board.free.remove(number)
        board.turn = (board.turn + 1) % self.seats

    def to_move(self, board):
        return board.turn if board.free else None

    def winner(self, board):
        return (board.turn - 1) % self.seats

    def propose(self, board, rng):
        return ([one, other] for one in range(7) for other in range(7))
"""
APPLY = "    def apply(self, board, move):\n"
TOLD = """
import json
from plyground_agents import Agent

class Told(Agent):
    def start(self, match):
        self.told = []

    def on_move_played(self, seat, move):
        self.told.append([seat.word, move])

    def choose(self, turn):
        assert len(self.told) == len(turn.history)
        return CHOICE

    def end(self, ending):
        print(json.dumps(self.told))
"""
LAST_TWO = '"take {1},{0}".format(*sorted(turn.position.board().free)[-2:])'


def write_rules(terminal, old="", new=""):
    assert old in PAIRS
    return str(terminal.write("pairs.py", PAIRS.replace(old, new, 1)))


def played(game, *texts):
    match = Match(game, MatchRules(game), Clock(math.inf, math.inf, 0), 1, lambda: 0.0)
    for seat in game.traits.all_seats:
        match.ready(seat)
    for text in texts:
        (prompt,) = match.prompts.values()
        match.reply(prompt.seat, prompt.number, text, None, 0.0)
    return match


def test_a_judged_game_is_refereed_stored_and_verified_in_its_own_spelling(terminal):
    write_rules(terminal)
    terminal.write("told.py", TOLD.replace("CHOICE", LAST_TWO))
    terminal.write("book.txt", "take 1,0  # A comment; with a semicolon\n")
    program = """
        import sys
        for line in sys.stdin:
            word, _, rest = line.strip().partition(" ")
            if word == "history":
                taken = {int(n) for move in rest.split("; ") for n in move[5:].split(",")}
            free = word == "choose" and sorted(set(range(6)) - taken)
            if free or word == "match":
                print(f"move take {free[1]} , {free[0]}" if free else "ready", flush=True)
    """
    terminal.write("lines.py", program)
    agents = ["told.py", f"stdio:{sys.executable} lines.py", "random", "greedy"]
    terminal.run("run", "-g", "pairs.py", "-a", *agents, "--rounds", 1, "--openings", "book.txt")
    matches = terminal.read("matches")
    assert reasons(matches) == ["rules"] * 12
    for match in (terminal.read("replay", each["id"])[0] for each in matches):
        moves = [[int(n) for n in text[5:].split(", ")] for text in match["moves"]]
        assert match["moves"][0] == "take 0, 1"
        assert all(one < other for one, other in moves)
        if "told" in (match["first"], match["second"]):
            told = json.loads(log_of(match, "told")["output"])
            assert told == [list(p) for p in zip(["first", "second", "first"], moves, strict=True)]
    terminal.run("verify")
    assert "Moves: take 0, 1; take " in terminal.run("replay", 1).stdout
    for command in (["solve", "pairs"], ["perft", "pairs", 2], ["review", 1]):
        assert "only judges moves" in terminal.refused(*command)


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("take 2, 1", "the rules refuse it (1 is gone)"),
        ("None", "it cannot be read as a move (invalid literal"),
        ("take 2, 3" + " " * 1000, "a move may have 1,000 characters"),
    ],
)
def test_a_move_that_the_board_refuses_loses_with_the_boards_reason(terminal, text, why):
    match = played(open_game(write_rules(terminal)), "take 0,1", text)
    assert (match.ending.result, match.ending.reason) == (Result.FIRST_WINS, Reason.ILLEGAL_MOVE)
    assert why in match.ending.detail
    assert [move.text for move in match.moves] == ["take 0, 1"]


def test_a_bug_in_the_board_is_no_agents_fault_and_false_is_a_refusal(terminal):
    buggy = open_game(write_rules(terminal, APPLY, APPLY + "        {}[move[0]]\n"))
    assert "raised KeyError: 0, in apply, at line" in played(buggy, "take 0,1").ending.cause
    strict = open_game(write_rules(terminal, APPLY, APPLY + "        return False\n"))
    assert played(strict, "take 0,1").ending.reason is Reason.ILLEGAL_MOVE


def test_a_third_seat_plays_on_from_the_board_that_an_illegal_move_left_alone(terminal):
    game = open_game(write_rules(terminal, "    new_board", "    seats = 3\n    new_board"))
    match = played(game, "take 4,5", "take 0,4")  # The board removes 0 before it refuses 4.
    assert len(match.moves) == 2
    assert len(json.loads(match.prompts[Mover.THIRD].view)) == 2


def test_positions_restore_and_lines_of_moves_are_split_at_semicolons(terminal):
    game = open_game(write_rules(terminal))
    position = turn_after(game, "take 1,0; take 5, 2").position
    assert position.history == ("take 0, 1", "take 2, 5")
    assert position.moves() == ["take 3, 4"]
    assert game.restore(game.state(game.start().play([3, 2]))).board().free == {0, 1, 4, 5}
    (stored,) = openings_in("take 1,0;take 5,2", game)
    assert opening_moves(game, stored)[1] == list(position.history)
    with pytest.raises(IllegalMove, match="0 is gone"):
        turn_after(game, "take 1,0; take 0,2")


def test_without_proposals_agents_still_play_and_built_in_ones_are_refused(terminal):
    write_rules(terminal, "def propose", "def unused")
    terminal.write("told.py", TOLD.replace("CHOICE", LAST_TWO))
    assert reasons(terminal.duel("told.py", game="pairs.py", rival="told.py")) == ["rules"] * 2
    for words in (["random"], ["told.py", "--opening-plies", 1]):
        assert "`propose`" in terminal.refused("run", "-g", "pairs.py", "-a", "told.py", *words)


SHARED = "    def __deepcopy__(self, _):\n        return self\n\n    def __str__"


@pytest.mark.parametrize(
    ("old", "new", "kinds"),
    [
        ("", "", []),
        ("def __str__", "def unused", ["view"]),
        ("    def __str__", SHARED, ["mutates"]),
        ("board.turn = (", "board.free.add(time.time()); board.turn = (", ["random"]),
        ("range(7) for", "range(7, 9) for", ["raises"]),
    ],
)
def test_check_finds_what_is_wrong_with_a_judged_game(terminal, old, new, kinds):
    found = inspect_game(open_game(write_rules(terminal, old, new)), matches=3)
    assert list(found.flaws) == kinds


def test_a_forfeit_waits_for_the_ruling_on_a_move_that_came_first(terminal):
    game = open_game(write_rules(terminal))
    for moves, reason in ((["0,1", "2,3", "4,5"], Reason.RULES), (["0,1"], Reason.CRASH)):
        rules, now = MatchRules(game), [0.0]
        match = Match(game, None, Clock(1, math.inf, 0), 1, lambda now=now: now[0])
        match.ready(Mover.FIRST)
        request = match.ready(Mover.SECOND)
        for text in moves:
            assert isinstance(request, Request)
            assert not match.deadlines
            now[0] += 60  # The rules are slow.
            (prompt,) = match.resume(rules.rule(request))
            request = match.reply(prompt.seat, prompt.number, text, None, now[0] + 0.5)
        assert match.forfeit(Mover.FIRST, Reason.CRASH, "crashed") is None
        assert match.resume(rules.rule(request)).reason is reason
        assert [move.seconds for move in match.moves] == [0.5] * len(moves)


def test_other_matches_go_on_while_the_rules_of_one_are_stuck(terminal):
    """The first call to the rules waits until a whole other match has been stored."""
    claim, release = terminal.folder / "claim", terminal.folder / "release"
    wait = f"""\
        try:
            os.mkdir({str(claim)!r})
            while not os.path.exists({str(release)!r}):
                pass
        except FileExistsError:
            print("Rules may print.")
"""
    draw = f"    def draw(self, board):\n{wait}        return str(board)\n\n"
    write_rules(terminal, APPLY, draw + APPLY)
    agents = ["-a", "a=random", "b=random", "c=random", "d=random"]
    running = terminal.start("run", "-g", "pairs.py", *agents, "--rounds", 1, "--concurrency", 2)
    wait_until(claim.exists)
    wait_until(lambda: terminal.read("matches"))
    release.touch()
    assert running.wait() == 0
    assert reasons(terminal.read("matches")) == ["rules"] * 12


def test_rules_that_kill_their_process_void_their_matches(terminal):
    write_rules(terminal, APPLY, "    def draw(self, board):\n        os._exit(7)\n\n" + APPLY)
    words = ["run", "-g", "pairs.py", "-a", "random", "random", "--rounds", 1]
    assert "ran the rules ended with status 7" in terminal.run(*words, status=1).stderr
    assert terminal.read("matches") == []


class Listener(Agent):
    max_seats = 3

    def start(self, match):
        self.told = []

    def on_move_played(self, seat, move):
        self.told.append((seat, move))

    def choose(self, turn):
        assert [text for _, text in self.told] == list(turn.history)
        return random.Random(turn.number).choice(turn.moves)

    def end(self, ending):
        assert [text for _, text in self.told] == list(ending.history)


@pytest.mark.parametrize(
    ("game", "seats"),
    [
        ("pig:goal=40", {Mover.FIRST, Mover.SECOND, Mover.CHANCE}),
        ("dilemma:rounds=3", {Mover.FIRST, Mover.SECOND}),
        ("dilemma:rounds=3,noise=0.1", {None}),
    ],
)
def test_an_agent_is_told_once_of_each_move_that_it_may_see(game, seats):
    listener = Listener()
    play_match(game, "random", listener, seed=1)
    assert {seat for seat, _ in listener.told} == seats
