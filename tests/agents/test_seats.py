"""Agents in games of more than two seats, and of moves made at once."""

import logging
import sys
import textwrap

import pytest

from plyground.v1 import agents_pb2 as pb
from plyground.v1 import match_pb2
from plyground_agents import Agent, Resign, play_match, turn_after
from plyground_agents.spec.parsing import parse_agent
from plyground_agents.transport.player import Player
from plyground_app.api.agent_files import agent_text
from plyground_app.playing.human_match import HumanMatch, ask_agent
from plyground_app.starters.agent import rival_for, starter
from plyground_games import IllegalMove, Mover, SpecError, load_game

PIG = "pig:goal=8,seats=3"
CHOOSE = "    def choose(self, turn): return turn.moves[0]\n"
BASE = f"class Base(Agent):\n    max_seats = 4\n{CHOOSE}"


class Recorder(Agent):
    max_seats = 3

    def start(self, match):
        self.match = match

    def choose(self, turn):
        return turn.rng.choice(turn.moves)

    def end(self, ending):
        self.ending = ending


def spec_of(folder, source):
    (folder / "shared.py").write_text(BASE)
    (folder / "mine.py").write_text(source)
    return parse_agent("mine.py", folder)


@pytest.mark.parametrize(
    ("source", "max_seats"),
    [
        (f"class Mine(Agent):\n{CHOOSE}", 2),
        (f"class Mine(Agent):\n    max_seats: int = 5\n{CHOOSE}", 5),
        (f"{BASE}class Mine(Base): pass", 4),
        (f"{BASE}class Mine(Base):\n    max_seats = 3", 3),
        (f"{BASE}class A(Base): pass\nclass B(Base): max_seats = 2\nclass Mine(A, B): pass", 2),
        ("import shared\nclass Base(shared.Base): pass", 4),
        ("from shared import Base", 4),
        (f"import shared\nclass Mine(Agent):\n{CHOOSE}", 2),
        (f"class Table:\n    max_seats = 6\nclass Mine(Agent):\n{CHOOSE}", 2),
        (f"{BASE}this is ( not Python", 4),
        (f"{BASE}{'#' * 600_000}", 4),
    ],
    ids=range(11),
)
def test_max_seats_is_read_from_the_class_that_plays(tmp_path, source, max_seats):
    assert spec_of(tmp_path, source).max_seats == max_seats


@pytest.mark.parametrize(
    "lines",
    [
        "    max_seats = 1 + 1",
        "    max_seats = 9",
        "    if SMALL:\n        max_seats = 2",
        "    @property\n    def max_seats(self): return 2",
        "    pass\nMine.max_seats = 2",
    ],
)
def test_a_value_that_cannot_be_read_is_refused_only_where_it_matters(tmp_path, lines):
    spec = spec_of(tmp_path, f"{BASE}class Mine(Base):\n{lines}")
    assert "not a plain number" in spec.refusal(load_game(PIG))
    assert spec.refusal(load_game("dilemma")) is None


def test_a_class_from_a_script_keeps_a_computed_value(tmp_path):
    computed = type("Computed", (Recorder,), {"max_seats": 2 + 3})
    assert parse_agent(agent_text(computed, tmp_path)).max_seats == 5


def test_a_program_or_an_image_says_it_with_a_suffix(tmp_path):
    game = load_game(PIG)
    for text in ("stdio:cat", "cmd:cat -u", "docker:bot:1"):
        assert "`,max_seats=3`" in parse_agent(text).refusal(game)
        assert parse_agent(f"{text},max_seats=3").refusal(game) is None
        with pytest.raises(SpecError, match="from 2 to 8, not 'many'"):
            parse_agent(f"{text},max_seats=many")
    labels = [parse_agent(f"stdio:cat{end}").snapshot().label for end in ("", ",max_seats=3")]
    assert labels[0] == parse_agent("stdio:cat,max_seats=2").snapshot().label != labels[1]
    (tmp_path / "agent.toml").write_text('run = "stdio:cat -u,max_seats=4"')
    spec = parse_agent(str(tmp_path))
    assert (spec.words, spec.max_seats) == (("cat", "-u"), 4)


def test_play_match_refuses_an_agent_that_has_not_said_so():
    with pytest.raises(SpecError, match=r"Recorder cannot play .* write `max_seats = 4`"):
        play_match("tron:seats=4", "random", "random", "random", Recorder)


def test_each_seat_is_told_its_own_ending():
    class Quitter(Recorder):
        def choose(self, turn):
            raise Resign

    agents = [Recorder(), Quitter(), Recorder()]
    match = play_match("tron:seats=3", *agents, seed=1)
    assert agents[2].match.agents == ("Recorder", "Quitter", "Recorder")
    assert [agent.ending.place for agent in agents] == list(match.places)
    assert (agents[1].ending.result, agents[1].ending.place) == ("lost", 3)


def test_turn_after_gives_any_of_the_seats_that_move_at_once():
    turn = turn_after("dilemma", "C D", seat=Mover.SECOND)
    assert (turn.seat, turn.number, turn.history) == (Mover.SECOND, 2, ("C", "D"))
    assert turn_after("dilemma", ["C", "D"]).seat is Mover.FIRST
    with pytest.raises(IllegalMove, match="give a move for each"):
        turn_after("dilemma", ["C", "D", "C"])
    with pytest.raises(ValueError, match="To move: first"):
        turn_after("connect4", seat=Mover.SECOND)


def test_turn_after_follows_forfeits():
    turn = turn_after("tron:seats=3", "up forfeit up left left", seat=Mover.THIRD)
    assert turn.position.movers() == [Mover.FIRST, Mover.THIRD]
    moves = ["forfeit", "roll", "1", "hold", "forfeit"]
    turn = turn_after(PIG, moves)
    assert (turn.seat, turn.history) == (Mover.SECOND, tuple(moves))


def test_the_sdk_follows_a_referee_that_sends_no_seats(caplog):
    agent = Recorder()
    player = Player(lambda: agent)
    outcome = match_pb2.Outcome(
        result="RESULT_SECOND_WINS", reason="REASON_TIMEOUT", first_utility=-1, second_utility=1
    )
    start = pb.MatchStart(match_id=1, game="coins", seat="SEAT_SECOND", opponent="them")
    with caplog.at_level(logging.INFO, "plyground_agents"):
        player.answer(pb.RefereeEvent(welcome=pb.Welcome(name="me", notes=["Left out."])), 0)
        player.answer(pb.RefereeEvent(match_start=start), 0)
        end = pb.MatchEnd(match_id=1, outcome=outcome, private_detail="It played '7'.")
        player.answer(pb.RefereeEvent(match_end=end), 0)
    ending = agent.ending
    assert agent.match.agents == ("them", "me")
    assert (ending.result, ending.place, ending.utility, ending.reason) == ("won", 1, 1, "timeout")
    assert "Left out." in caplog.text
    assert "against them: won. It played '7'." in caplog.text


def test_neither_a_person_nor_an_agent_sees_the_others_simultaneous_move():
    match = HumanMatch(load_game("dilemma"), Mover.SECOND, "mine")
    match.play(Mover.SECOND, "D")
    assert (match.moves, match.agents_to_move) == ([], [Mover.FIRST])
    match.play(Mover.FIRST, "C")
    text, _ = ask_agent(Recorder(), match.game, Mover.FIRST, match.moves, match.seed)
    match.play(Mover.FIRST, text)
    assert [move.text for move in match.public_moves] == ["C", "D"]


@pytest.mark.parametrize("spec", ["tron", "tron:seats=4", "dilemma", "dilemma:noise=0.1", PIG])
def test_a_starter_plays_its_game(tmp_path, capsys, spec):
    game = load_game(spec)
    source = starter(game, "mine.py")
    exec(source, {"__name__": "__main__"})
    assert "Utilities:" in capsys.readouterr().out
    assert spec_of(tmp_path, source).refusal(game) is None
    assert parse_agent(rival_for(game) or "random").refusal(game) is None


LINES = """
    import sys
    for line in sys.stdin:
        word, *rest = line.split()
        if word in ("seats", "match", "end"):
            print(line.strip(), file=open(sys.argv[1], "a"))
        if word in ("match", "choose"):
            print("ready" if word == "match" else f"move {rest[0]}", flush=True)
"""


def test_only_a_program_that_gave_max_seats_is_told_seats_and_places(terminal):
    terminal.write("bot.py", textwrap.dedent(LINES))
    bot = f"stdio:{sys.executable} bot.py"
    agents = [f"old={bot} old.txt", f"new={bot} new.txt,max_seats=3"]
    terminal.run("run", "-g", "dilemma:rounds=2", "--rounds", 1, "-a", *agents)
    old, new = (
        (terminal.folder / f"{name}.txt").read_text().split("\n") for name in ("old", "new")
    )
    assert (old[0].split()[:2], old[1]) == (["match", "dilemma:rounds=2"], "end drawn")
    assert (new[0], new[2]) == ("seats 2", "end drawn place 1 utility 6")
