"""`export` and `verify`."""

import contextlib
import csv
import json
import re
import shutil
import sqlite3

import pytest

from support.terminal import Terminal

NAMES = ['+"x"], é', "-1\\[red]"]


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    """Pig with every sort of ending in tournament 1, and Connect Four in 2."""
    terminal = Terminal(tmp_path_factory.mktemp("played"))
    terminal.write_agent("quits.py", "if len(turn.history) > 3: raise Resign\nreturn 'roll'")
    terminal.write("broken.py", "class Mine(")
    agents = ["greedy", "random", "quits.py", "broken.py", "also=broken.py"]
    terminal.run("run", "-g", "pig:goal=12", "-a", *agents, "--rounds", 1, "--seed", 1)
    odd = [f"--agent={name}=random" for name in NAMES]
    terminal.run("run", "-g", "connect4", "-a", "greedy", *odd, "--rounds", 4, "--seed", 1)
    return terminal.folder / "plyground.db"


@pytest.fixture(autouse=True)
def database(played, terminal):
    return shutil.copy(played, terminal.folder)


def tamper(database, statement):
    with contextlib.closing(sqlite3.connect(database, isolation_level=None)) as connection:
        assert connection.execute(statement).rowcount


def figures(board):
    return [
        [s[key] for key in ("elo", "elo_low", "wins", "superiority")] for s in board["standings"]
    ]


@pytest.mark.parametrize("name", ["a.csv", "a.pgn"])
def test_an_export_is_rated_as_its_leaderboard_is(terminal, name):
    terminal.run("export", "-o", name)
    rated, board = terminal.json("rate", name), terminal.read("leaderboard")
    assert figures(rated) == figures(board)
    assert {"greedy", NAMES[1]} < {row["agent"] for row in rated["standings"]}


def test_json_lines_hold_what_matches_lists(terminal):
    lines = terminal.run("export", "--all").stdout.splitlines()
    listed = [*terminal.read("matches", "--tournament", 1), *terminal.read("matches")]
    assert list(map(json.loads, lines)) == listed
    assert len(terminal.run("export", "-g", "pig:goal=12").stdout.splitlines()) == 20


def test_names_in_csv_never_become_formulas(terminal):
    rows = list(csv.DictReader(terminal.run("export", "--format", "csv").stdout.splitlines()))
    assert {row["first"] for row in rows} == {"greedy", *(f"'{name}" for name in NAMES)}


def test_the_pgn_keeps_to_what_ordo_reads(terminal):
    """Ordo takes each of three tags up to its line's first `"]`, and stops at any other result."""
    text = terminal.run("export", "--all", "--format", "pgn").stdout
    for tag in ("White", "Black", "Result"):
        found = re.findall(rf'\[{tag} "(.*?)"\](.*)', text)
        assert [rest for _, rest in found] == [""] * 44
    assert {result for result, _ in found} - {"1/2-1/2"} == {"1-0", "0-1", "*"}


def test_a_failed_export_loses_nothing(terminal):
    terminal.write("a.csv", "mine")
    terminal.refused("export", "-o", "a.csv", "--tournament", 9)
    assert "is a database" in terminal.refused("export", "-o", "plyground.db", "--format", "csv")
    assert (terminal.folder / "a.csv").read_text() == "mine"
    assert terminal.json("verify") == {"ok": True, "tournaments": 2, "matches": 44, "problems": []}


BY_RULES = "id = (SELECT min(id) FROM matches WHERE reason = 'rules' AND tournament_id = {})"


@pytest.mark.parametrize(
    ("change", "tournament", "message"),
    [
        ("result = '1/2-1/2'", 2, "and the rules give"),
        ("reason = 'timeout'", 2, "and the rules give"),
        ("moves = json_set(moves, '$[5][0]', '8')", 2, "move 6, '8', is not legal"),
        ("moves = json_set(moves, '$[0][0]', '9')", 2, "move 1 is stored as '9'"),
        ("moves = json_remove(moves, '$[#-1]')", 2, "the game was not over"),
        ("moves = json_insert(moves, '$[#]', json('[\"1\", 0, 0, null]'))", 2, "by the rules"),
        ("moves = replace(moves, '\", null,', '0\", null,')", 1, "by chance, and should be"),
        ("moves = 'x'", 2, "cannot be read"),
        ("result = 'won'", 2, "cannot be read"),
    ],
)
def test_verify_names_a_match_that_was_changed(terminal, database, change, tournament, message):
    tamper(database, f"UPDATE matches SET {change} WHERE {BY_RULES.format(tournament)}")
    first, *rest = terminal.json("verify", "--rebuild", status=1)["problems"]
    assert message in first["detail"]
    assert (first["tournament"], bool(first["match"])) == (tournament, True)
    assert not any(problem["match"] for problem in rest)


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("UPDATE ratings SET elo = elo + 1 WHERE version_id = 1", "greedy is stored as"),
        (
            "UPDATE totals SET count = count + 1 WHERE members LIKE '1,%'",
            "the totals of greedy and",
        ),
        ("UPDATE pairings SET one_utility = 99 WHERE one_id = 1", "the totals of greedy and"),
        ("UPDATE ratings SET place = 10 - place", "stored ranking"),
        ("UPDATE ratings SET superiority = 0.01", "LOS 1%"),
        ("UPDATE tournaments SET seat_advantages = '[300, 0]'", "first-move advantage"),
    ],
)
def test_verify_names_ratings_that_do_not_follow_and_can_rebuild_them(
    terminal, database, statement, message
):
    tamper(database, statement)
    assert message in terminal.run("verify", status=1).stdout
    assert "all agree" in terminal.run("verify", "--rebuild").stdout


def test_a_missing_match_is_missed_even_after_a_rebuild(terminal, database):
    tamper(database, f"DELETE FROM matches WHERE {BY_RULES.format(2)}")
    assert "counts 24 matches, and holds 23" in terminal.run("verify", status=1).stdout
    assert "lacks 1 of its matches" in terminal.run("verify", "--rebuild", status=1).stdout
    terminal.run("resume", 2)
    assert terminal.json("verify")["matches"] == 44


def test_rating_several_games_as_one_draws_a_warning(terminal):
    terminal.run("export", "--all", "-o", "all.csv")
    assert "several games, rated as one: connect4, pig" in terminal.run("rate", "all.csv").stderr
