import csv
import io
import re
import subprocess
import sys
from contextlib import closing
from dataclasses import asdict, replace
from xml.etree import ElementTree

import pytest

from plyground_agents.transport.wire import Address
from plyground_app.reading.sources import open_database, open_referee
from plyground_server.results.games import describe_games
from plyground_server.results.match_lists import Matches
from plyground_server.schedule.seeds import Seed
from plyground_server.settings import Hypotheses, TournamentSettings
from plyground_server.store import tournaments
from plyground_server.store.database import Database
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


@pytest.mark.slow
def test_the_leaderboard_says_when_its_tournament_is_unfinished(played, terminal):
    assert not played.run("leaderboard").stderr
    terminal.write_agent("stuck.py", "time.sleep(999)")
    words = ["-g", "coins", "-a", "stuck.py", "random", "--rounds", 3, "--move-time", "3m"]
    running = terminal.start("run", *words)
    running.wait_for("0 of")
    running.kill()
    assert "is unfinished: 0 of 6 matches" in terminal.run("leaderboard", "--format", "csv").stderr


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
    assert len(match.pop("move_details")) == len(match["moves"])
    assert match == played.json("matches", "--tournament", 1)[0] | {"logs": []}
    text = played.run("replay", 1, "--step", input="\n").stdout
    assert text.count("  a b c") == len(match["moves"]) + 1
    assert f"Result: {match['result']} (rules)" in text
    assert played.run("replay", 1, "--boards").stdout.split() == text.split()


def test_a_plain_replay_has_a_line_for_each_move_and_only_the_last_board(played):
    (match,) = played.read("replay", 1)
    _, moves, board, _ = played.run("replay", 1).stdout.split("\n\n")
    assert [re.search(r" plays (\S+)", line)[1] for line in moves.splitlines()] == match["moves"]
    assert played.run("replay", 1, "--boards").stdout.split("\n\n")[-2].endswith(board)


@pytest.mark.parametrize(
    "words",
    ["leaderboard --cross-table", "matches", "versions", "tournament list --db plyground.db"],
)
def test_rows_can_be_pasted_into_a_report(played, words):
    assert "| --- |" in played.run(*words.split(), "--format", "markdown").stdout
    assert r"\begin{tabular}" in played.run(*words.split(), "--format", "latex").stdout


def test_a_plot_has_a_dot_for_each_agent(played):
    played.run("leaderboard", "--tournament", 2, "--plot", "ratings.svg")
    picture = ElementTree.parse(played.folder / "ratings.svg").getroot()
    assert len(picture.findall("{*}circle")) == len(AWKWARD)
    assert set(AWKWARD) < {text.text for text in picture.findall("{*}text")}


def test_a_referee_gives_the_same_results_as_its_database(played):
    server = played.serve()
    with open_database(played.db) as database, open_referee(Address(server.address)) as referee:
        assert referee.tournaments() == database.tournaments()
        assert referee.games() == describe_games()
        for id in (1, 2):
            board = database.leaderboard(id)
            assert referee.leaderboard(id) == board
            assert referee.cross_table(board) == database.cross_table(board)
            assert list(referee.matches(id)) == list(database.matches(id))
    assert "not valid Unicode" in played.refused(
        "matches", "-a", "\udcff", "--server", server.address
    )
    server.stop()


def test_results_display_in_a_notebook_and_names_stay_text(played):
    with open_database(played.db) as database:
        board, matches = database.leaderboard(2), Matches(database.matches(2, "名前<b>"))
        cross = database.cross_table(board)
        assert "<svg" in database.match(1)._repr_html_()
    without_rules = replace(matches[0], game="unknown")
    for result in (board, board.standings, cross, matches, matches[0], without_rules):
        assert "名前&lt;b&gt;" in result._repr_html_()
        assert "名前<b>" not in result._repr_html_()
        assert len(repr(result)) < 1000
    assert [asdict(row) for row in board.standings] == played.read(
        "leaderboard", "--tournament", 2
    )["standings"]


def test_the_latest_tournament_is_a_comparison_only_if_there_is_nothing_else(terminal):
    def store(**settings):
        with closing(Database(terminal.db, exclusive=True)) as db, db.writing() as session:
            tournaments.create(
                session, TournamentSettings.of(game="coins", **settings), Seed(b""), []
            )
        return terminal.read("leaderboard")["tournament"]

    test = Hypotheses()
    assert [store(test=test), store(test=test), store(), store(test=test)] == [1, 2, 3, 3]
    with open_database(terminal.db) as database:
        assert tournaments.last_id(database.session) == 4


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("leaderboard --tournament 9", "no tournament 9. The latest is 3"),
        ("leaderboard --game coins", "Games played: pig:goal=9, tictactoe"),
        ("leaderboard --game pig --tournament 1", "not both"),
        ("leaderboard --db other.db", "no database at other.db"),
        ("matches --agent alphabet", "Did you mean alphabeta"),
        ("matches --server http://x", "HOST:PORT"),
        ("matches --agent \udcff", "Unknown agent '\\udcff'"),
        ("leaderboard --plot ratings.png", "must end in .svg"),
        ("replay 1 --rerun --agent greedy", "Say which agent the new code replaces"),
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


@pytest.mark.parametrize(
    "module", ["plyground_cli.app", "plyground_agents.__main__", "plyground_server.rpc.client"]
)
def test_starting_up_loads_nothing_heavy(module):
    code = f"import sys, {module}; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert not loaded & {"sqlalchemy", "numpy", "numba", "scipy", "pydantic", "urllib.request"}


@pytest.mark.slow
def test_a_finished_tournaments_leaderboard_needs_no_fit_and_no_other_commands_code(
    terminal,
):
    terminal.run("run", "-g", "coins", "-a", "greedy", "random", "--rounds", 1)
    code = "import atexit, sys; atexit.register(lambda: print(*sys.modules)); import runpy; "
    code += "runpy.run_module('plyground_cli', run_name='__main__')"
    command = [sys.executable, "-c", code, "leaderboard"]
    printed = subprocess.check_output(command, cwd=terminal.folder, text=True).split()
    assert {"greedy", "sqlalchemy"} <= set(printed)
    unneeded = {"numpy", "grpc", "alembic", "plyground_cli.commands.running", "plyground_games.pig"}
    assert not unneeded & set(printed)
