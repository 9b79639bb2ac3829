"""`run` and `check` remark on signs of a bug, and on nothing else."""

import json
import math
import random
import zipfile
from dataclasses import replace

import pytest
from benchmarks import remarks as simulated

import plyground
from plyground_app.remarking import evidence as evidence_module
from plyground_app.remarking import workers
from plyground_app.remarking.advice import Subject, search_for, subject_of
from plyground_app.remarking.evidence import Evidence
from plyground_app.remarking.remarks import Kind, remark_lines
from plyground_app.remarking.significance import Share, chance_of_excess
from plyground_app.submissions.named import read_agent
from plyground_games import load_game
from plyground_games.outcomes import SearchReport
from plyground_games.tictactoe import TicTacToe
from plyground_games.untimed_match import UntimedMatch
from plyground_server.identity import Version
from plyground_server.records import Attempt, Fixture

MINE, RIVAL = Version(1, "mine", ""), Version(2, "rival", "")
# It plays perfectly in a small tree, but gives its values from the first seat's side.
WRONG_SIDE = """
    def value(position):
        if not position.moves():
            return position.utilities()[0]
        best = min if position.mover() else max
        return best(value(position.play(move)) for move in position.moves())

    move = (min if turn.seat else max)(turn.moves, key=lambda m: value(turn.position.play(m)))
    turn.report = Report(100000 * value(turn.position.play(move)), 2)
    return move
"""
# The first seat wins by playing 2, and loses by playing 1.
OWN_RULES = """
    import os, re
    from typing import NamedTuple
    from plyground_games import Game, Mover, Traits

    class Choice(NamedTuple):
        chosen: int = 0

        def mover(self):
            return Mover.NOBODY if self.chosen else Mover.FIRST

        def moves(self):
            return [] if self.chosen else [1, 2]

        def play(self, move):
            if move == 2:
                {at_two}
            return Choice(move)

        def utilities(self):
            return (1, -1) if self.chosen == 2 else (-1, 1)

    class Rules(Game):
        name = "choice"
        traits = Traits(max_moves=1)

        def start(self):
            return Choice()

        def view(self, position, seat):
            return ""
"""


@pytest.fixture(autouse=True)
def unhurried(monkeypatch):
    monkeypatch.setattr(evidence_module, "_LEAST_SECONDS", 600)


def tictactoe(cells, values=(), opening=0):
    """A match of MINE against RIVAL, by the indexes of its cells, and the values that MINE gave."""
    match = UntimedMatch(game := load_game("tictactoe"))
    texts, values = list(game.moves_by_text(game.start())), iter(values)
    for cell in cells:
        value = None if match.mover else next(values, None)
        match.play_text(
            texts[int(cell)], None if value is None else SearchReport(value, 2, 0, False)
        )
    assert match.outcome
    return Attempt(7, 1, Fixture(1, (MINE, RIVAL)), match.outcome, match.moves, opening)


def remarks_on(*attempts, game=None):
    evidence = Evidence()
    for attempt in attempts:
        evidence.note(attempt)
    return evidence.remarks(game or load_game("tictactoe"), {MINE: Subject(True, "my agent.py")})


def test_a_win_in_one_is_missed_only_by_an_agent_that_chose_and_did_not_go_on_to_win():
    (remark,) = remarks_on(tictactoe("031485"))
    assert (remark.kind, remark.match, len(remark.moves)) == (Kind.MISSED_WIN, 7, 4)
    assert "at move 5" in remark.sentence
    assert remark.command.endswith("'my agent.py' --game tictactoe --search alphabeta:depth=N")
    assert not remarks_on(tictactoe("0314862"))
    assert not remarks_on(tictactoe("031485", opening=5))


def test_hidden_positions_and_rules_that_fail_draw_no_remark():
    class Hidden(TicTacToe):
        traits = replace(TicTacToe().traits, hidden_information=True)

    class Failing(TicTacToe):
        def start(self):
            raise KeyError

    assert not remarks_on(tictactoe("031485"), game=Hidden())
    assert not remarks_on(tictactoe("031485"), game=Failing())


@pytest.mark.parametrize(
    ("values", "is_contrary"),
    [
        ([3, 5, -100000], True),
        ([3, 5, -math.inf], True),
        ([-3, -5, 100000], False),  # A wrong forecast is honest.
        ([-9, -5, -1], False),  # This scale has one sign.
        ([-3, 5, math.nan], False),
    ],
)
def test_the_value_that_comes_with_a_winning_move_must_not_say_lost(values, is_contrary):
    found = [(each.kind, each.search) for each in remarks_on(tictactoe("03142", values))]
    assert found == [(Kind.CONTRARY_VALUES, "alphabeta:depth=2")] * is_contrary


def test_a_sign_that_is_wrong_in_one_seat_shows_in_a_check_and_a_poor_evaluation_does_not():
    game = load_game("othello")

    def check(evaluation):
        agent = simulated.Searcher(evaluation, depth=1)
        return simulated.remarks_on(game, simulated.checked(game, agent, seed=0))

    (remark,) = check(simulated.first_side)
    assert "reversed in the second seat" in remark.sentence
    assert not check(simulated.discs)


def test_a_weak_seat_is_told_from_the_games_own_advantage_and_from_repeats():
    field = simulated.Field(agents=5, rounds=20, advantage=0.3, handicap=8)
    (remark,) = simulated.simulated_remarks(field, seed=0)
    assert (remark.agent, remark.kind, remark.command) == ("0", Kind.WEAK_SEAT, None)
    assert "from the second seat" in remark.sentence
    assert not simulated.simulated_remarks(field._replace(repeats=True), seed=0)
    assert not simulated.simulated_remarks(field._replace(advantage=8, handicap=0), seed=0)
    assert not simulated.simulated_remarks(simulated.Field(300, 3, 1.0, references=2), seed=0)


def test_the_only_agent_that_makes_the_most_of_the_better_seat_is_not_weak_in_the_other():
    evidence, rng = Evidence(), random.Random(0)
    first_wins, second_wins = tictactoe("03142"), tictactoe("031485")
    perfect = [MINE, RIVAL]
    for round in range(1, 41):
        for student in [MINE, Version(3, "weak", ""), Version(4, "weaker", "")]:
            for seated in [(student, RIVAL), (RIVAL, student)]:
                model = first_wins if seated[0] in perfect else second_wins
                moves = [model.moves[0]._replace(text=str(rng.random()))]
                evidence.note(replace(model, fixture=Fixture(round, seated), moves=moves))
    assert not evidence.remarks(load_game("tictactoe"), {MINE: Subject(True)})


def test_fishers_test_gives_the_chance_of_the_tea_tasting():
    assert chance_of_excess(Share(4, 4), Share(0, 4)) == pytest.approx(1 / 70)
    assert chance_of_excess(Share(3, 4), Share(1, 4)) == pytest.approx(17 / 70)


def test_the_suggested_search_is_one_that_the_game_allows():
    assert search_for(load_game("pig"), 3) == "expectimax:depth=3"
    assert search_for(load_game("tictactoe"), 100) == "alphabeta"
    assert search_for(load_game("connect4"), 14) == "alphabeta:depth=N"
    assert search_for(load_game("dilemma"), 3) is None


def test_the_suggested_command_names_no_temporary_copy(terminal):
    path, archive = terminal.write_agent("mine.py"), terminal.folder / "mine.zip"
    with zipfile.ZipFile(archive, "w") as packed:
        packed.write(path, path.name)
    assert subject_of("python", read_agent(str(path))).path.endswith("mine.py")
    assert subject_of("python", read_agent(str(archive))).path == "FILE"


def test_a_class_takes_a_few_lines():
    (remark,) = remarks_on(tictactoe("031485"))
    lines = list(remark_lines([replace(remark, agent=f"s{n}") for n in range(300)]))
    assert len(lines) == 7
    assert lines[-1].endswith("s11, s12 and 287 more.")


@pytest.mark.slow
def test_run_remarks_on_the_users_agents_and_not_on_built_in_ones(terminal, db):
    terminal.write_agent("agents/side.py", WRONG_SIDE)
    done = terminal.run(
        *("run", "-g", "tree:[[1, -1], [1, 1]]", "-a", "agents/side.py", "random"),
        *("--rounds", 3, "--seed", "x", "--format", "json"),
    )
    (remark,) = json.loads(done.stdout)["remarks"]
    assert (remark["agent"], remark["kind"]) == ("side", "contrary_values")
    assert f"{remark['sentence']} See: plyground replay {remark['match']}" in done.stderr
    assert remark["command"].startswith("plyground check agents/side.py --game ")
    assert f"To find the cause: {remark['command']}" in done.stderr
    (again,) = terminal.json("resume")["remarks"]
    assert (again["sentence"], again["match"]) == (remark["sentence"], remark["match"])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("at_two", "spare_seconds", "remarks"),
    [
        ("print('noise')", 600, 2),
        ("os._exit(1)", 600, 0),
        ("re.match('(a+)+b', 'a' * 99)", 2, 0),  # This hangs, and holds the interpreter's lock.
    ],
)
def test_own_rules_cannot_spoil_a_run_by_a_move_that_nobody_played(
    terminal, monkeypatch, capsys, at_two, spare_seconds, remarks
):
    monkeypatch.setattr(evidence_module, "_LEAST_SECONDS", 0)
    monkeypatch.setattr(workers, "_SPARE_SECONDS", spare_seconds)
    rules = terminal.write("choice.py", OWN_RULES.format(at_two=at_two))
    agent = terminal.write_agent("shy.py", "return turn.moves[0]")
    played = plyground.run(rules, {"a": agent, "b": agent}, rounds=1, opening_plies=0)
    assert len(played.remarks) == remarks
    shown = capsys.readouterr()
    assert ("hung or crashed" in shown.err) == (not remarks)
    assert "noise" not in shown.out


def test_a_remark_leaves_a_check_ok(terminal):
    path = terminal.write_agent("shy.py", "return turn.moves[-1]")
    found = plyground.check(path, game="tree:[1, -1]", rounds=1)
    assert found.ok
    assert [(each.kind, each.match, each.moves) for each in found.remarks] == [
        (Kind.MISSED_WIN, None, [])
    ]
    assert "Remark: shy missed a win in one" in repr(found)
