"""`solve`, `tree` and `study` at a terminal, and their games in a tournament."""

import shutil
import subprocess
from xml.etree import ElementTree

import pytest

from support.outside import ROOT, need_program

TWO_PLY = "tree:[[3,12,8],[2,4,6],[14,5,2]]"


def texts(svg):
    return ["".join(e.itertext()) for e in ElementTree.fromstring(svg).findall(".//{*}text")]


def test_a_position_may_be_moves_a_state_or_a_line_of_a_file(terminal):
    (terminal.folder / "lines.txt").write_text("# Mine\r\n\r\nb2, b1\r\n", encoding="utf-16")
    solved = [
        terminal.json("solve", "tictactoe", "--moves", "b2 b1"),
        terminal.json("solve", "tictactoe", "--position", ".../.X./.O."),
        *terminal.json("solve", "tictactoe", "--batch", "lines.txt"),
    ]
    winning = ["a1", "c1", "a2", "c2", "a3", "c3"]
    assert [(s["value"], s["best_moves"]) for s in solved] == [(1, winning)] * 3


def test_a_limited_search_calls_its_value_an_estimate(terminal):
    words = ["solve", "connect4", "--with", "alphabeta:nodes=500"]
    solved = terminal.json(*words)
    assert not solved["exact"]
    assert len(solved["line"]) == solved["depth"]
    assert f"an estimate, from depth {solved['depth']}" in terminal.run(*words).stdout


def test_rounding_does_not_break_a_tie(terminal):
    game = "tree:[[(1,3),chance[0.2:(9,3),0.8:(9,3)]]]"
    assert terminal.here("solve", game)["utilities"] == [1, 3]


def test_the_highest_utility_is_no_proof_where_an_estimate_swayed_the_other_seat(terminal):
    solved = terminal.here(
        "solve", "tree:[[(5,4),[(0,0),(0,0),(0,0),(0,0),(0,5)]]]", "--with", "maxn:depth=2"
    )
    assert (solved["value"], solved["exact"]) == (5, False)


def test_only_a_file_may_have_a_score_after_its_moves(terminal):
    assert terminal.here("tree", "coins:n=9", "--moves", "123 1")["root"]["state"] == "2 first"


def test_leaves_are_drawn_as_they_were_typed(terminal):
    leaves = terminal.here("tree", "tree:[1.0001, 123.457, 10001.5, 7]")["root"]["children"]
    assert [leaf["label"] for leaf in leaves] == ["1.0001", "123.457", "10001.5", "7"]


def test_a_terminal_tree_shows_windows_bounds_and_pruning(terminal):
    drawn = terminal.run("tree", TWO_PLY).stdout
    assert "2: MIN ≤ 2" in drawn.replace("≤2", "≤ 2")
    assert "α" in drawn
    assert [line.split()[-1] for line in drawn.splitlines() if "pruned:" in line] == ["4", "6"]


def test_an_svg_holds_every_leaf_and_keeps_a_files_name_as_text(terminal):
    terminal.write("<b>&.txt", "[left: [31, 12], right: [2, 47]]")
    terminal.run("tree", "tree:<b>&.txt", "-o", "tree.svg")
    assert {"left", "right", "31", "12", "2", "47"} <= set(
        texts((terminal.folder / "tree.svg").read_text())
    )


def test_graphviz_reads_the_dot(terminal):
    dot = terminal.run("tree", "tictactoe", "--depth", 2, "--symmetry", "--format", "dot").stdout
    laid_out = subprocess.check_output([need_program("dot"), "-Tplain"], input=dot, text=True)
    assert laid_out.count("\nedge ") == 3 + 12


@pytest.mark.parametrize(
    "study",
    [
        "states -g coins",
        "ordering --depth 3",
        "utilities --trees 2",
        "suboptimal -g coins:n=6 --matches 0",
    ],
)
def test_a_study_prints_a_table_and_plots_it(terminal, study):
    printed = terminal.run("study", *study.split(), "--plot", "plot.svg").stdout
    svg = (terminal.folder / "plot.svg").read_text()
    assert printed.splitlines()[0] in texts(svg)
    assert ElementTree.fromstring(svg).findall(".//{*}polyline")


@pytest.mark.parametrize("words", ["solve coins:n=4", "study states -g coins:n=4"])
def test_rows_can_be_written_for_a_report(terminal, words):
    assert "| ---: |" in terminal.run(*words.split(), "--format", "markdown").stdout
    assert "\\begin{tabular}" in terminal.run(*words.split(), "--format", "latex").stdout


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("tree tictactoe", "549,946 nodes"),
        ("tree tictactoe --depth 3 -o t.svg", "--depth 2"),
        ("tree connect4", "--depth"),
        ("tree pig", "--depth"),
        ("tree coins:n=3 -o t.png", ".svg"),
        ("solve centipede --with alphabeta", "alphabeta cannot search centipede"),
        ("run -g centipede -a minimax maxn", "minimax cannot play centipede"),
        ("solve coins --with random", "random does not search"),
        ("solve coins --with suboptimal-min", "errs only in play"),
        ("solve coins --with minimax:exact=yes", "Leave out exact"),
        ("study ordering -g connect4 --depth 9", "Try --depth"),
        ("solve coins:n=2 --moves 2", "game is over"),
        ("solve tictactoe --moves b2,b2", "Move 2: 'b2' cannot be played"),
        ("solve tictactoe --batch bad.txt", "bad.txt, line 2: Move 1"),
        ("solve tree:bad.txt", "bad.txt: Line 1, column 1"),
        ("solve tree:missing.txt", "Cannot read missing.txt"),
        ("study suboptimal -g pig", "positions recur"),
        ("study ordering --depth 30", "Lower --depth"),
        ("study utilities --k 5 2000000", "k must be from 0"),
    ],
)
def test_what_cannot_be_done_is_refused_with_the_reason(terminal, words, message):
    terminal.write("bad.txt", "b2\nz9\n")
    assert message in " ".join(terminal.refused(*words.split()).split())


@pytest.mark.slow
def test_centipede_standings_show_that_winning_is_not_earning(terminal):
    terminal.write_agent("patient.py", "return 'pass'")
    words = ["-g", "centipede", "-a", "maxn", "one=patient.py", "two=patient.py", "--rounds", 1]
    assert "utility" in terminal.run("run", *words).stdout.lower()
    earned = [
        (row["agent"], row["mean_utility"]) for row in terminal.read("leaderboard")["standings"]
    ]
    assert earned == [("one", 5.75), ("two", 5.75), ("maxn", 2.5)]
    assert terminal.read("leaderboard", "--rank-by", "elo")["standings"][0]["agent"] == "maxn"


def test_a_tournament_on_a_typed_tree_outlives_its_file(terminal):
    shutil.copy(ROOT / "examples/trees/two-ply.txt", terminal.folder)
    terminal.duel("alphabeta", game="tree:two-ply.txt", rival="minimax")
    (terminal.folder / "two-ply.txt").unlink()
    assert [match["moves"] for match in terminal.read("matches")] == [["1", "1"]] * 2
    assert "worth 3 and -3" in terminal.run("replay", 1).stdout
