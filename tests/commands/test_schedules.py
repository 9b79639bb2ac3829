"""The options that choose a schedule, through the commands that take them."""

import contextlib
import sqlite3

import pytest

import plyground
from support.outside import ROOT

FIELD = ["-g", "coins:n=9", "-a", "random", "other=random", "minimax"]
FINAL = ["--schedule", "knockout", "--seeding", 1, "--top", 2, "--rounds", 1]


def seeds(board):
    return [row["agent"] for row in sorted(board["standings"], key=lambda row: row["seed"])]


@pytest.mark.slow
def test_a_final_is_seeded_by_run_serve_and_create(terminal):
    ladder = terminal.json(
        "run",
        *FIELD,
        "--schedule",
        "ladder",
        "--rounds",
        3,
        "--seed",
        1,
        "--match-time",
        "7s",
        "--memory",
        "1GB",
    )
    best = [row["agent"] for row in ladder["standings"]][:2]
    named = terminal.run("run", *FINAL, "-a", "new=random", "random", "minimax", "--dry-run")
    assert "coins:n=9: minimax, random." in named.stdout
    assert "no place in tournament 1: new" in named.stderr
    assert seeds(terminal.json("run", *FINAL)) == best
    final = terminal.read("tournament", "list")[-1]
    assert (final["move_time"], final["match_time"], final["memory"]) == (None, 7, 2**30)
    assert "no tournament 9" in terminal.refused("run", "--seeding", 9)

    server = terminal.serve(*FINAL, "--name", "served")
    server.wait_for(r"Tournament 3 \(knockout\)")
    assert seeds(terminal.read("leaderboard")) == best
    created = terminal.json("tournament", "create", *FINAL, "--server", server.address)
    assert (created["agents"], created["open"]) == (sorted(best), False)
    assert created["match_time"] == 7
    server.stop()
    terminal.serve(*FINAL, "--name", "served").wait_for("Tournament 3 has played that already")


@pytest.mark.slow
def test_a_served_swiss_tournament_is_known_again_and_shows_its_rounds(terminal):
    assert "at least two" in terminal.refused("serve", "-g", "coins", "--schedule", "swiss")
    server = terminal.serve(*FIELD, "--schedule", "swiss")
    server.wait_for(r"Tournament 1 \(swiss\)")
    server.stop()
    terminal.serve(*FIELD, "--schedule", "swiss").wait_for("has played that already")
    assert terminal.run("leaderboard", "--cross-table").stdout.count(" bye") == 3
    assert "points,buchholz" in terminal.run("leaderboard", "--format", "csv").stdout


@pytest.mark.parametrize(
    ("words", "matches", "in_a_row"),
    [
        (["swiss"], 20, 5),  # Five rounds of two pairs.
        (["knockout", "--rounds", 1], 8, 12),  # Three stages, each with three tie-breaks.
        (["ladder", "--rounds", 8], 40, 10),
        (["ladder", "--time-budget", "1000s"], 40, 14),
    ],
)
def test_a_dry_run_counts_each_schedules_matches_and_time(terminal, words, matches, in_a_row):
    field = ["-g", "tictactoe", "-a", *["random"] * 5, "--concurrency", 4]
    limits = ["--match-time", "35s"]  # With the start, a match takes up to 100 s.
    found = terminal.here("run", *field, *limits, "--dry-run", "--schedule", *words)
    assert (found["matches"], found["longest_seconds"]) == (matches, 100 * in_a_row)


@pytest.mark.slow
def test_a_time_budget_ends_a_ladder_from_a_file_that_check_reads_too(terminal):
    settings = 'game = "coins"\nagents = ["random", "greedy"]\nschedule = "ladder"\n'
    terminal.write("cup.toml", f'{settings}time_budget = "0.3s"\n')
    assert "so far, in a budget of 1 second" in terminal.run("run", "cup.toml").stderr
    terminal.run("check", "cup.toml", "--rounds", 1)


def test_python_refuses_what_cannot_apply():
    with pytest.raises(plyground.PlygroundError, match="takes no schedule"):
        plyground.compare("random", "greedy", game="coins", schedule="swiss")
    with pytest.raises(plyground.PlygroundError, match="needs `db=`"):
        plyground.run(seeding=1)


@pytest.mark.slow
def test_a_knockout_that_lacks_a_match_is_not_final_and_seeds_nothing(terminal):
    terminal.run("run", *FIELD, "--schedule", "knockout", "--rounds", 1)
    board = terminal.read("leaderboard")
    assert max(row["worst_place"] for row in board["standings"]) == 3
    with contextlib.closing(sqlite3.connect(terminal.db)) as database, database:
        database.executescript(
            "DELETE FROM chosen_groups WHERE number > 1; DELETE FROM seats WHERE match_id > 1; "
            "DELETE FROM matches WHERE id > 1; UPDATE tournaments SET matches_played = 1"
        )
    assert terminal.read("tournament", "list")[0]["matches_scheduled"] == 4
    assert {mark["status"] for mark in terminal.json("report")["marks"]} == {"unfinished"}
    assert "lacks some matches" in terminal.refused("run", *FINAL)


def test_a_class_is_not_cut_by_the_order_of_its_ids(terminal):
    words = ["-g", "connect4", "--submissions", ROOT / "examples/class/submissions", "--top", 2]
    assert "needs --seeding" in terminal.refused("run", *words, "--dry-run")
