"""`compare`, and gauntlets."""

import re

import pytest

from plyground.v1.results_pb2 import GetCrossTableRequest


@pytest.mark.slow
def test_with_no_flags_the_verdict_is_a_sentence_with_its_bounds(terminal):
    done = terminal.run("compare", "greedy", "random", "--game", "connect4")
    assert re.fullmatch(
        r"greedy is stronger than random at connect4: in \d+ matches it won .* Elo "
        r"\(95% interval .*; sequential test of 0 against 50 Elo, with error rates of 5%\)\..*\n",
        done.stdout,
    )
    assert "0% of the evidence needed" in done.stderr


@pytest.mark.slow
def test_concurrency_changes_neither_the_verdict_nor_the_matches_behind_it(terminal):
    terminal.may_fork = False
    words = ["compare", "greedy", "alphabeta:depth=2", "-g", "connect4", "--seed", 1]
    one, many = (terminal.json(*words, "--concurrency", n, "--slots", n) for n in (1, 16))
    assert one | {"tournament": 2} == many
    assert (one["verdict"], one["matches"]) == ("not_stronger", 2 * sum(one["pentanomial"]))
    assert one["elo_low"] < one["elo"] < one["elo_high"] < 0


@pytest.mark.slow
def test_at_its_cap_it_is_inconclusive_and_says_so(terminal):
    result = terminal.json("compare", "random", "random", "-g", "connect4", "--rounds", 3)
    assert (result["verdict"], result["matches"]) == ("inconclusive", 6)
    assert "cap of 3 pairs" in result["sentence"]
    assert "elo1 must be above" in terminal.refused("compare", "random", "random", "--elo0", 60)


@pytest.mark.slow
def test_deterministic_agents_do_not_get_the_certainty_of_their_repeats(terminal):
    terminal.write_agent("low.py", "return turn.moves[0]")
    terminal.write_agent("high.py", "return turn.moves[-1]")
    words = ["low.py", "high.py", "-g", "coins:n=9"]
    result = terminal.json("compare", *words)
    assert (result["verdict"], result["distinct_matches"]) == ("inconclusive", 2)
    assert "--opening-plies" in result["sentence"]

    two = terminal.json("run", "-a", *words, "--rounds", 1)["standings"][0]
    assert (
        "Only 2 of the 100 matches differ"
        in terminal.run("run", "-a", *words, "--rounds", 50).stdout
    )
    for scope in ([], ["--game", "coins:n=9"]):
        board = terminal.read("leaderboard", *scope)
        assert board["distinct_matches"] == 2
        assert board["standings"][0]["elo_low"] == pytest.approx(two["elo_low"], abs=1)

    varied = terminal.json("run", "-a", "low.py", "high.py", "-g", "connect4", "--seed", 1)
    assert varied["distinct_matches"] == varied["matches"] == 10


@pytest.mark.slow
def test_in_a_gauntlet_another_student_changes_nobodys_matches_or_score(terminal):
    terminal.may_fork = False

    def marks(*students):
        board = terminal.json("run", "course/marks.toml", "--agent", *students)
        matches = [
            [m[key] for key in ("first", "second", "round", "moves")]
            for m in terminal.read("matches")
        ]
        scores = {
            s["agent"]: (s["wins"], s["draws"], s["losses"])
            for s in board["standings"]
            if not s["reference"]
        }
        return scores, matches

    terminal.write_agent("course/house.py")
    terminal.write(
        "course/marks.toml", 'game="connect4"\nrounds=2\nseed=1\nreferences=["random", "house.py"]'
    )
    scores, matches = marks("one=random", "greedy")
    more_scores, more_matches = marks("random", "one=random", "greedy")
    assert len(matches) == 2 * 2 * 2 * 2
    assert all(len({"random", "house"} & set(match[:2])) == 1 for match in more_matches)
    assert sorted(m for m in more_matches if "random#2" not in m) == sorted(matches)
    assert scores.items() < more_scores.items()


def test_students_whose_files_share_a_name_must_be_named(terminal):
    files = [terminal.write_agent(f"{student}/agent.py") for student in "ab"]
    words = ["run", "-g", "coins", "--reference", "random", "--dry-run", "-a"]
    assert "needs a name of its own" in terminal.refused(*words, *files)
    assert terminal.json(*words, "a", "b")["agents"] == ["a", "b"]


@pytest.mark.slow
def test_latecomers_to_an_open_gauntlet_play_only_its_references(terminal):
    server = terminal.serve("-g", "coins:n=5", "--reference", "random", "--rounds", 1)
    for name, matches in [("one", 2), ("two", 4)]:
        terminal.start("agent", f"{name}=greedy", "--server", server.address)
        server.wait_for(f"coins:n=5, {matches} matches")
    (listed,) = terminal.json("tournament", "list", "--server", server.address)
    assert (listed["references"], listed["matches_played"], listed["matches_scheduled"]) == (
        ["random"],
        4,
        4,
    )
    rows = server.results.GetCrossTable(GetCrossTableRequest()).rows
    assert {row.agent: len(row.cells) for row in rows} == {"one": 1, "two": 1, "random": 2}

    words = ["-g", "coins", "-a", "one", "two", "--reference", "random", "--server", server.address]
    assert terminal.json("tournament", "create", *words)["matches_scheduled"] == 2 * 2 * 5


@pytest.mark.slow
def test_random_greedy_and_rising_depths_make_a_ladder(terminal):
    ladder = ["alphabeta:depth=4", "alphabeta:depth=2", "greedy", "random"]
    board = terminal.json("run", "-g", "connect4", "-a", *ladder, "--rounds", 8, "--seed", 1)
    assert [row["agent"] for row in board["standings"]] == ladder


def test_a_dry_run_counts_matches_and_time_and_plays_nothing(terminal):
    words = ["run", "-g", "tictactoe", "-a", "random", "minimax", "maxn", "--dry-run"]
    limits = ["--move-time", "2s", "--startup-time", "2s", "--concurrency", 2]
    forecast = terminal.json(*words, "--reference", "greedy", *limits)
    assert (forecast["matches"], forecast["longest_seconds"]) == (30, 30 / 2 * (2 + 9 * 2))
    assert "12 matches in 2 rounds" in terminal.run(*words, "--rounds", 2).stdout
    assert not list(terminal.folder.glob("*.db"))


@pytest.mark.slow
def test_it_gives_no_verdict_on_an_agent_that_cannot_start(terminal):
    terminal.write_agent("broken.py", before="import no_such_module")
    said = terminal.refused("compare", "random", "broken.py", "-g", "coins", status=1)
    assert "No module named 'no_such_module'" in said
    assert not terminal.read("matches")


def test_equal_ratings_share_a_place(terminal):
    rows = ["a,b,1-0", "b,a,1-0", "a,c,1-0", "c,a,0-1", "b,c,1-0", "c,b,0-1", "a,c,0-1", "b,c,0-1"]
    terminal.write("results.csv", "\n".join(rows))
    lines = terminal.run("rate", "results.csv").stdout.splitlines()
    assert [line.split()[:2] for line in lines[3:6]] == [["1", "a"], ["1", "b"], ["3", "c"]]
