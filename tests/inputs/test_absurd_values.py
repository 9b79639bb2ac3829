"""A number or text that nobody could mean gets one short sentence, wherever it is given."""

import pytest

from plyground_common.errors import Refusal
from plyground_games import SpecError

HUGE = "7" * 500


def refusal(terminal, *words):
    with pytest.raises((SpecError, Refusal)) as raised:
        terminal.here(*words)
    assert len(str(raised.value)) < 400
    return str(raised.value)


@pytest.mark.parametrize(
    ("option", "value", "message"),
    [
        ("--memory", f"{HUGE}MB", "too large a size"),
        ("--move-time", f"{HUGE}h", "too long a time"),
        ("--move-time", "7" * 200_000 + "x", "not a length of time"),
        ("--agent", f"alphabeta:depth={HUGE}", "too large for depth"),
        ("--game", f"coins:n={'7' * 200}", "n must be from"),
        ("--weight", "random=1e308", "points from 0 to"),
        ("--weight", "random=nan", "points from 0 to"),
    ],
    ids=range(7),
)
def test_on_the_command_line(terminal, option, value, message):
    words = ["run", "-g", "coins", "-a", "greedy", "--reference", "random", "--dry-run"]
    assert message in refusal(terminal, *words, option, value)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (f"rounds = {HUGE}", "rounds holds a number that is too large"),
        (f"rounds = {HUGE * 10}", "a number that is too large"),
        (f"seed = 0x{HUGE * 10}", "seed holds a number that is too large"),
        (f"weights = {{ random = {HUGE} }}", "weights holds a number that is too large"),
        ("weights = { random = true }", "REFERENCE=POINTS"),
        (r'roster = "x\u0000"', "roster holds a null character"),
        (r'submissions = ["\u0000"]', "submissions holds a null character"),
        ('submissions = ""', "is empty"),
        ('output = ["a.csv"]', "output should be a valid string"),
        ("env = " + "[" * 5000 + "]" * 5000, "nested too deeply"),
        ("env = " + "[" * 50 + "]" * 50, "nested too deeply"),
        ("name" + ".a" * 100_000 + " = 1", "nested too deeply"),
    ],
    ids=range(12),
)
def test_in_a_tournament_file(terminal, line, message):
    settings = f'game = "coins"\nagents = ["greedy"]\nreferences = ["random"]\n{line}\n'
    assert message in refusal(terminal, "run", terminal.write("a.toml", settings), "--dry-run")


@pytest.mark.parametrize(
    ("cell", "options", "message"),
    [
        ("1", ["--anchor", f"a={HUGE}"], "must lie within"),
        (HUGE, [], "is not a result"),
        ("1" + " " * 500_000 + "x", [], "is not a result"),
        ("7" * 10_000_001, [], "line 2: a cell may have"),
    ],
    ids=range(4),
)
def test_in_results(terminal, cell, options, message):
    (path := terminal.folder / "a.csv").write_text(f"white,black,result\na,b,{cell}")
    assert message in refusal(terminal, "rate", path, *options)


def test_a_path_that_is_too_long_is_the_users_mistake(terminal):
    words = ["run", "-g", "coins", "-a", "greedy", "--reference", "random", "--dry-run"]
    assert "too long" in terminal.refused(*words, "--feedback", HUGE)
