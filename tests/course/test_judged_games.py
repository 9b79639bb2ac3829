"""Rules that only judge a move, and agents that are told of each move."""

import json
import math
import random
import sys
import weakref

import pytest
from tests.support.pairs import APPLY, write_rules
from tests.support.terminal import log_of, reasons

from plyground.v1 import agents_pb2 as pb
from plyground_agents import Agent, play_match, turn_after
from plyground_agents.transport.player import Player
from plyground_app.browsing.replays import Clocks, replay_of
from plyground_app.inputs.game_files import open_game
from plyground_app.inputs.opening_files import openings_in
from plyground_app.starters.agent import starter
from plyground_games import IllegalMove, Mover
from plyground_games.checks import inspect_game
from plyground_games.clock import Clock
from plyground_games.match import Match
from plyground_games.match_rules import MatchRules
from plyground_games.move_lists import opening_moves
from plyground_games.outcomes import Reason, Result
from plyground_server.identity import Version
from plyground_server.results import matches as results
from plyground_server.results.match_rows import csv_row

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


def played(game, *texts):
    match = Match(game, MatchRules(game), Clock(math.inf, math.inf, 0), 1, lambda: 0.0)
    for seat in game.traits.all_seats:
        match.ready(seat)
    for text in texts:
        (prompt,) = match.prompts.values()
        match.reply(prompt.seat, prompt.number, text, None, 0.0)
    return match


@pytest.mark.slow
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
        ("take2," + "9" * 994, "a move is one short line"),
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


@pytest.mark.parametrize(
    ("line", "why"),
    [
        ("[0, 1, 2, 3, 4, 5, 6][move[1]]", "cannot apply it (IndexError: list index out of range)"),
        ("if move[1] > 6: return __import__('numpy').False_", "the rules refuse it."),
        ("assert move[1] < 7, 'a\\0\\x1b[2J\\nb'", r"refuse it (a\x00\x1b[2J b)."),
    ],
)
def test_a_move_off_the_board_loses_however_the_board_says_so(terminal, line, why):
    game = open_game(write_rules(terminal, APPLY, f"{APPLY}        {line}\n"))
    ending = played(game, "take 0,1", "take 2,99").ending
    assert (ending.result, ending.reason) == (Result.FIRST_WINS, Reason.ILLEGAL_MOVE)
    assert why in ending.detail


def test_a_sample_of_proposals_is_drawn_until_it_has_the_one_legal_move(terminal):
    sample = "return ([rng.randrange(40), rng.randrange(40)] for _ in range(20))  # (["
    game = open_game(write_rules(terminal, "return ([", sample))
    position = turn_after(game, "take 0,1; take 2,3").position
    moves = {game.random_move(position, Mover.FIRST, random.Random(seed)) for seed in range(10)}
    assert moves == {"take 4, 5"}


def test_check_quotes_a_refusal_if_no_proposal_is_legal_and_cuts_a_slow_match_short(
    terminal, monkeypatch
):
    game = open_game(write_rules(terminal, '"take {}, {}"', '"take {}, {};"'))
    assert "For example, 'take " in inspect_game(game, matches=1).flaws["raises"][0]
    monkeypatch.setattr("plyground_games.checks._MAX_JUDGED_MATCH_SECONDS", -1)
    assert inspect_game(open_game(write_rules(terminal)), matches=1).plies == 1


def test_a_position_keeps_no_rollout_in_memory(terminal):
    game, rng = open_game(write_rules(terminal)), random.Random(0)
    start = game.start()
    child = weakref.ref(start.play(game.random_move(start, Mover.FIRST, rng)))
    assert child() is None


def test_pages_apply_each_move_of_a_live_match_once_and_csv_keeps_moves_apart(terminal, capsys):
    game = open_game(write_rules(terminal, APPLY, APPLY + "        print(move)\n"))
    moves = played(game, "take 0,1", "take 2,3").moves
    other_moves = played(game, "take 4,5").moves
    seated = [Version(1, "a", ""), Version(2, "b", "")]
    capsys.readouterr()
    for so_far, view in (
        (moves[:1], "[2, 3, 4, 5]"),
        (moves, "[4, 5]"),
        (other_moves, "[0, 1, 2, 3]"),
        (moves, "[4, 5]"),
    ):
        match = results.Match.from_play(game.spec, seated, so_far, None)
        assert replay_of(match, len(so_far), Clocks()).frames[len(so_far)].view == view
    applied = capsys.readouterr().out.splitlines()
    assert applied == ["[0, 1]", "[2, 3]", "[4, 5]", "[0, 1]", "[2, 3]"]
    assert csv_row(match)["moves"] == "take 0, 1; take 2, 3"


def test_the_starter_for_a_judged_game_plays(terminal):
    game, module = open_game(write_rules(terminal)), {"__name__": "mine"}
    exec(starter(game, "mine.py"), module)
    assert play_match(game, module["Mine"], "random").reason == "rules"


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


@pytest.mark.slow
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


def test_a_reconnection_repeats_every_move_and_the_agent_is_told_of_each_once():
    def moves(texts):
        movers = ["SEAT_FIRST", "SEAT_SECOND"] * 2
        return {"match_id": 1, "new_moves": texts, "new_movers": movers[: len(texts)]}

    listener = Listener()
    player = Player(lambda: listener)
    start = {"match_id": 1, "game": "coins", "seat": "SEAT_SECOND"}
    reconnection = [{"welcome": {"name": "me"}}, {"match_start": start | {"resumed": True}}]
    first_turn = {"turn": moves(["1"]) | {"number": 2, "legal_moves": ["2"]}}
    second_turn = {"turn": moves(["1", "2", "3"]) | {"number": 4, "legal_moves": ["1"]}}
    draw = {"result": "RESULT_DRAW", "reason": "REASON_RULES"}
    end = {"match_end": moves(["1", "2", "3", "1"]) | {"outcome": draw}}
    events = [{"match_start": start}, first_turn, *reconnection, first_turn]
    for event in [*events, *reconnection, second_turn, reconnection[0], end]:
        answer = player.answer(pb.RefereeEvent(**event), 0)
        assert not (answer and answer.HasField("crash"))
    assert listener.told == list(zip([Mover.FIRST, Mover.SECOND] * 2, "1231", strict=True))


def test_an_agent_may_set_on_move_played_on_itself():
    class Forwarder(Agent):
        def start(self, match):
            self.on_move_played = lambda _, move: told.append(move)

        def choose(self, turn):
            return turn.moves[0]

    told = []
    assert list(play_match("tictactoe", Forwarder, "random").moves) == told
