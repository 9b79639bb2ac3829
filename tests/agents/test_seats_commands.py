"""`run`, `check`, `agent` and `play`, with more than two seats or moves made at once."""

import json
import runpy
import sys

import pytest

from plyground_agents import turn_after
from support.outside import ROOT

PIG = "pig:goal=8,seats=3"
DILEMMA = sorted((ROOT / "examples/dilemma").glob("*.py"))


def write_agent(terminal, name, body="return turn.rng.choice(turn.moves)", more="max_seats = 3"):
    path = terminal.write_agent(name, body)
    path.write_text(f"{path.read_text()}    {more}\n")


def test_a_round_robin_of_the_dilemma_pays_what_is_worked_out_by_hand(terminal):
    board = terminal.json("run", "-g", "dilemma:rounds=10", "--rounds", 1, "-a", *DILEMMA)
    # Two nice agents get 10 * 3. Against the defector, one gets 0 + 9 * 1 and it gets 5 + 9 * 1.
    means = [(row["agent"], row["mean_utility"]) for row in board["standings"]]
    assert sorted(means[:2]) == [("grim", (30 + 9) / 2), ("tit_for_tat", (30 + 9) / 2)]
    assert means[2] == ("always_defect", 14)


def test_the_dilemmas_examples_answer_the_moves_that_noise_let_through():
    _, grim, tit_for_tat = (runpy.run_path(str(path)) for path in DILEMMA)
    moves, choices = [], []
    for played in ("CC", "CD", "CC"):
        moves += ["C", "C", played]
        turn = turn_after("dilemma:noise=0.1", moves)
        choices.append(grim["Grim"]().choose(turn) + tit_for_tat["TitForTat"]().choose(turn))
    assert choices == ["CC", "DD", "DC"]


def test_an_agent_that_has_not_said_so_is_refused_by_name(terminal):
    terminal.write_agent("old.py")
    for words in (["run", "-a", "old.py", "random", "random"], ["play", "old.py"]):
        refusal = terminal.refused(*words, "-g", PIG)
        assert "old cannot play" in refusal
        assert "write `max_seats = 3` in its class" in refusal


def test_check_shows_each_student_their_own_fault(terminal):
    terminal.write_agent("class/old.py")
    write_agent(terminal, "class/third.py", "return 77 if turn.seat == 2 else turn.moves[0]")
    words = ["check", "class", "-g", "tron:seats=3", "--format", "json"]
    old, third = json.loads(terminal.run(*words, status=1).stdout)
    assert (old["problem"], third["problem"], third["matches"]) == ("refused", "illegal_move", 3)
    assert "`max_seats = 3`" in old["detail"]
    assert len(third["moves"]) == 6  # The opening, and not the moves that the partners went on to.


def test_check_names_an_illegal_move_in_a_hidden_game(terminal):
    terminal.write_agent("mine.py", "return 'maybe'")
    shown = terminal.run("check", "mine.py", "-g", "dilemma:noise=0.1", status=1).stdout
    assert "It played 'maybe'; the legal moves were C D." in shown


@pytest.mark.slow
def test_check_blames_a_fault_of_the_rules_on_the_rules(terminal):
    terminal.command = (sys.executable, ROOT / "tests/support/faulty_rules.py")
    terminal.write_agent("mine.py", "return 2")
    error = terminal.refused("check", "mine.py", "-g", "faulty", status=1)
    assert "Error: The rules of faulty raised ZeroDivisionError" in error


def test_a_remote_agent_says_how_many_seats_it_understands(terminal):
    write_agent(terminal, "mine.py", more="max_seats = 1 + 2")
    terminal.write_agent("old.py")
    server = terminal.serve("-g", PIG, "--rounds", 1, "--open", "-a", "random", "random")
    assert "max_seats" in terminal.refused("agent", "old.py", "--server", server.address)
    agent = terminal.start("agent", "mine.py", "--server", server.address)
    agent.wait_for(r"against random.*, random.*: place \d of 3")


def test_a_person_takes_any_seat_and_copies_of_the_agent_the_others(terminal):
    end = "def end(self, ending): print('I got', ending.place)"
    write_agent(terminal, "mine.py", more=f"max_seats = 3\n    {end}")
    play = ("play", "mine.py", "-g", "tron:seats=3", "--seat")
    shown = terminal.run(*play, "third", input="up\nresign\n").stdout
    assert "mine (second) plays" in shown
    assert "You lost. Your place is 3 of 3. The third seat resigned." in shown
    assert shown.count("I got") == 2
    assert "has no fourth seat" in terminal.refused(*play, "fourth")
