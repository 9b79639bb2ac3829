"""Ranking, comparing and marking by utility."""

import csv
import io
import re

import pytest

import plyground
from plyground_server.settings import TournamentSettings
from plyground_server.store.tournaments import differing_settings
from support.payoff_games import BREAKER, GRIM, write_truce
from support.terminal import wait_until

CLASS = ("run", "-g", "truce.py", "--submissions", "class", "--reference", "grim.py", "--rounds", 1)


@pytest.mark.slow
def test_an_agent_that_always_defects_wins_its_matches_and_ranks_below_two_grim_agents(terminal):
    write_truce(terminal)
    agents = ("breaker.py", "grim.py", "stern=grim.py")
    shown = terminal.run("run", "-g", "truce.py", "-a", *agents, "--rounds", 2).stdout
    assert re.search(r"Mean utility against each:.* breaker +14.00 +14.00 +\.", shown, re.DOTALL)
    standings = terminal.read("leaderboard")["standings"]
    means = [(row["agent"], row["mean_utility"]) for row in standings]
    assert means == [("grim", 19.5), ("stern", 19.5), ("breaker", 14)]
    assert terminal.read("leaderboard", "--rank-by", "elo")["standings"][0]["agent"] == "breaker"
    assert re.search(r"Utilities\n.* 30 30", terminal.run("matches").stdout, re.DOTALL)

    terminal.read("leaderboard", "--plot", terminal.folder / "plot.svg")
    plot = (terminal.folder / "plot.svg").read_text()
    assert "Mean utility, with 95% intervals" in plot
    assert "19.50 (" in plot
    assert "Mean utility" not in repr(plyground.open(terminal.db).cross_table(rank_by="elo"))


def test_a_file_chooses_the_ranking_and_a_replay_groups_moves_made_at_once(terminal):
    settings = 'game = "dilemma:rounds=2"\nagents = ["random", "random"]\nrounds = 1\nrank_by = '
    terminal.write("wrong.toml", settings + '"wins"')
    assert "rank_by should be 'elo' or 'utility'" in terminal.refused("run", "wrong.toml")
    terminal.write("right.toml", settings + '"elo"')
    assert terminal.json("run", "right.toml")["rank_by"] == "elo"
    replay = terminal.run("replay", 1, "--boards").stdout
    assert re.search(r"\n1\. \S+ plays .*\n2\. At the same time: .*\nfirst ", replay)
    assert "with utility" in replay


def test_a_stored_ranking_differs_only_from_one_that_is_asked_for():
    stored = TournamentSettings.of(game="dilemma", rank_by="elo")
    assert differing_settings(stored, TournamentSettings.of(game="dilemma")) == []
    asked = TournamentSettings.of(game="dilemma", rank_by="utility")
    assert differing_settings(stored, asked) == ["rank_by"]


@pytest.mark.slow
def test_a_comparison_goes_by_utility_where_the_game_is_not_zero_sum(terminal):
    terminal.write_agent("hawk.py", 'return "D"')
    words = ("compare", "hawk.py", "random", "-g", "dilemma:rounds=8", "--seed", 1)
    found = terminal.json(*words)
    assert (found["verdict"], found["rank_by"]) == ("stronger", "utility")
    assert 0 < found["utility_low"] < 20 < found["utility_high"]
    assert "hawk earns more than random" in found["sentence"]
    assert "Leave out --normalized" in terminal.refused(*words, "--normalized")


@pytest.mark.slow
def test_a_class_is_marked_against_targets_and_feedback_keeps_secrets(terminal):
    write_truce(terminal)
    for name, choose in [("kind", GRIM), ("harsh", BREAKER), ("odd", 'return "dither"')]:
        terminal.write_agent(f"class/{name}.py", choose)

    def totals(*words):
        return {mark["id"]: mark["total"] for mark in terminal.json(*words)["marks"]}

    assert totals(*CLASS) == {"kind": 100, "harsh": 56, "odd": 0}
    odd, harsh = ((terminal.folder / f"feedback/{n}.txt").read_text() for n in ("odd", "harsh"))
    assert "It played 'dither'; the legal moves were keep break." in odd
    assert "Moves that your agent saw: none" in odd  # The reference had chosen, in secret.
    assert "mean utility 14, where 25 earns full points" in harsh
    assert re.search(r"second seat, and earned 14.\n.*saw: (break ?){10}\n  The second seat", harsh)

    assert totals("report", "--rank-by", "elo") == {"kind": 50, "harsh": 100, "odd": 0}
    again = terminal.run(*CLASS, "--target", "grim=40", "--format", "csv")
    assert "goes on with tournament 1" in again.stderr
    assert "nobody reached the target of 40 against grim" in again.stderr
    rows = {row["id"]: row for row in csv.DictReader(io.StringIO(again.stdout))}
    assert rows["kind"]["grim_mean_utility"] == "30.0"
    assert (totals("report")["kind"], totals("report", "--sheet", 1)["kind"]) == (75, 100)

    assert "differs in its ranking" in terminal.run(*CLASS, "--rank-by", "elo", "--dry-run").stderr
    assert "at most 50, not grim=51" in terminal.refused(*CLASS, "--target", "grim=51")
    assert "needs --rank-by" in terminal.refused("report", "--rank-by", "elo", "--target", "grim=9")


def test_a_server_takes_the_ranking_and_goes_on_without_being_told_it_again(terminal):
    server = terminal.serve("-g", "dilemma", "--open", "--rank-by", "elo")
    create = ("tournament", "create", "--server", server.address, "-g", "coins", "--open")
    wait_until(lambda: terminal.read("tournament", "list"))
    assert terminal.json(*create, "--rank-by", "utility")["rank_by"] == "utility"
    server.stop()
    again = terminal.serve("-g", "dilemma", "--open")
    terminal.json("tournament", "pause", 2, "--server", again.address)
    assert [each["rank_by"] for each in terminal.read("tournament", "list")] == ["elo", "utility"]
