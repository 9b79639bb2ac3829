"""A user's rules with more seats, moves at once and forfeits: their check, and faults in play."""

import pytest

from plyground_games import load_game_file
from plyground_games.checks import inspect_game
from support.documents import block_with

LOWEST = block_with("docs/own-game.md", "python", "class Lowest")
SCORING = "        return Table(points, playing, self.rounds_left - 1)"


def write_lowest(terminal, old="", new=""):
    assert old in LOWEST
    return terminal.write("lowest.py", LOWEST.replace(old, new))


def line_of(words):
    return next(n for n, line in enumerate(LOWEST.splitlines(), 1) if words in line)


@pytest.mark.slow
def test_the_guides_game_passes_its_check_and_is_played(terminal):
    write_lowest(terminal)
    check, run = block_with("docs/own-game.md", "sh", "lowest.py").splitlines()
    assert "no problem" in terminal.run(*check.split()[1:]).stdout
    terminal.run(*run.split()[1:])
    assert [len(match["moves"]) for match in terminal.read("matches")] == [15] * 6


@pytest.mark.parametrize(
    ("old", "new", "kind", "words"),
    [
        ("simultaneous=True,", "", "traits", "simultaneous=True"),
        ("seats=self.seats,", "", "traits", "seats=2"),
        ("return self.points", "return self.points[:2]", "traits", "seats=3, but the utilities"),
        ("return self.playing", "return self.playing[::-1]", "mover", "in order"),
        ("return self.playing", "return [0, 1, 2]", "mover", "[0, 1, 2]"),
        ("return self.playing", "return []", "mover", "one or more"),
        ("range(1, 5)", "range(2 - seat)", "moves", "moves_of(Mover.THIRD) is empty"),
        ("range(1, 5)", "['forfeit']", "text", "kept for a seat that has left"),
        (" if picks[seat] != FORFEIT", "", "raises", "TypeError"),
        ("rounds_left - 1", "rounds_left - (None not in picks)", "traits", "repeated"),
    ],
)
def test_check_names_what_is_wrong(terminal, old, new, kind, words):
    path = write_lowest(terminal, old, new)
    if "seats=self" in old:  # The position keeps its three seats.
        path.write_text(
            path.read_text().replace("self.traits.all_seats", "(*map(Mover, range(3)),)")
        )
    detail, moves = inspect_game(load_game_file(path), matches=40).flaws[kind]
    assert words in detail
    assert ("forfeit" in moves) == ("picks" in old + new)


def test_check_finds_a_game_that_is_not_simultaneous_after_all(terminal):
    terminal.run("init", "race.py", "--rules")
    path = terminal.folder / "race.py"
    path.write_text(path.read_text().replace("Traits(max", "Traits(simultaneous=True, max"))
    assert "never SEVERAL" in inspect_game(load_game_file(path), matches=2).flaws["traits"][0]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("old", "new", "cause", "place"),
    [
        (
            SCORING,
            f"{SCORING} if picks[0] != 1 else {{}}[7]",
            "KeyError: 7",
            f"in play, at line {line_of(SCORING)}",
        ),
        (
            "return self.points",
            "return self.points[self.points[0] > 0 :]",
            "the utilities of its 3 seats",
            f"in utilities, at line {line_of('def utilities')}",
        ),
    ],
    ids=["raises", "utilities"],
)
def test_a_fault_is_one_error_with_its_line_and_loses_no_result(terminal, old, new, cause, place):
    write_lowest(terminal, old, new)
    for pick in (1, 2, 3):
        terminal.write_agent(f"p{pick}.py", f"return {pick}\n")
        with (terminal.folder / f"p{pick}.py").open("a") as file:
            file.write("    max_seats = 3\n")
    words = ["run", "-g", "lowest.py", "-a", "p1.py", "p2.py", "p3.py", "--rounds", 1]
    said = terminal.run(*words, status=1).stderr
    assert said.count(cause) == 1
    assert f"{place} of lowest.py. 1 match could not be played." in said
    assert "Warning" not in said
    assert len(terminal.read("matches")) == 2
