import csv
import io
import subprocess
import sys

import pytest

from support.terminal import Terminal

AWKWARD = ["[red]x", '-1+1, "q"', "名前<b>"]


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    terminal = Terminal(tmp_path_factory.mktemp("played"))
    terminal.run("run", "-g", "tictactoe", "-a", "alphabeta", "random", "--rounds", 2, "--seed", 1)
    agents = [f"--agent={name}=random" for name in AWKWARD]
    terminal.run("run", "-g", "pig:goal=9", *agents, "--rounds", 1)
    terminal.run("run", "-g", "tictactoe", "-a", "alphabeta", "minimax", "--rounds", 1)
    return terminal


def test_the_leaderboard_is_of_the_latest_tournament_or_a_named_one_or_a_game(played):
    scopes = [[], ["--tournament", 1], ["--game", "tictactoe:size=3"]]
    boards = [played.json("leaderboard", *scope) for scope in scopes]
    assert [(b["tournament"], b["matches"], len(b["standings"])) for b in boards] == [
        (3, 2, 2),
        (1, 4, 2),
        (None, 6, 3),
    ]
    assert all(r["elo_low"] < r["elo"] < r["elo_high"] for b in boards for r in b["standings"])


def test_the_cross_table_adds_up_to_the_standings(played):
    board = played.json("leaderboard", "--game", "tictactoe", "--cross-table")
    for row in board["standings"]:
        cells = [cell for cell in board["cross_table"] if cell["agent"] == row["agent"]]
        for key in ("wins", "draws", "losses"):
            assert sum(cell[key] for cell in cells) == row[key]
    assert "Won-drawn-lost" in played.run("leaderboard", "--cross-table").stdout


def test_names_stay_text(played):
    table = played.run("leaderboard", "--tournament", 2).stdout
    assert all(name in table for name in AWKWARD)
    text = played.run("leaderboard", "--tournament", 2, "--format", "csv").stdout
    names = {row["agent"] for row in csv.DictReader(io.StringIO(text))}
    assert names == {"[red]x", '\'-1+1, "q"', "名前<b>"}


def test_matches_can_be_narrowed_to_one_agent(played):
    matches = played.json("matches", "--tournament", 2, "--agent", "[red]x")
    assert len(matches) == 4
    assert all("[red]x" in (match["first"], match["second"]) for match in matches)
    assert all(set(match["moves"]) & set("123456") for match in matches)


def test_a_replay_shows_every_position(played):
    (match,) = played.json("replay", 1)
    assert match == played.json("matches", "--tournament", 1)[0] | {"logs": []}
    text = played.run("replay", 1, "--step", input="\n").stdout
    assert text.count("  a b c") == len(match["moves"]) + 1
    assert f"Result: {match['result']} (rules)" in text


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("leaderboard --tournament 9", "no tournament 9. The latest is 3"),
        ("leaderboard --game coins", "Games played: pig:goal=9, tictactoe"),
        ("leaderboard --game pig --tournament 1", "not both"),
        ("leaderboard --db other.db", "no database at other.db"),
        ("matches --agent alphabet", "Did you mean alphabeta"),
        ("matches --server http://x", "HOST:PORT"),
        ("matches --agent \udcff", "not valid Unicode"),
        ("serve --game coins --rounds 0", "rounds should be greater"),
        ("replay 999", "no match 999"),
    ],
)
def test_a_mistake_gets_one_message(played, words, message):
    assert message in played.refused(*words.split())


def test_a_referee_that_is_not_there(terminal, server):
    assert terminal.json("games", "--server", server.address) == terminal.json("games")
    server.stop()
    for words in (["leaderboard"], ["agent", "random"]):
        assert "No referee answers" in terminal.refused(
            *words, "--server", server.address, status=1
        )
    listing = ["tournament", "list", "--server", server.address]
    assert "add --db plyground.db" in terminal.refused(*listing, status=1)


def test_games_and_perft(terminal):
    assert "width=7" in terminal.run("games").stdout
    assert terminal.json("perft", "connect4", 5)["nodes"] == 16807


@pytest.mark.parametrize("module", ["plyground_cli.app", "plyground_agents.__main__"])
def test_starting_up_loads_nothing_heavy(module):
    code = f"import sys, {module}; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert not loaded & {"sqlalchemy", "numpy", "numba", "scipy", "pydantic"}
