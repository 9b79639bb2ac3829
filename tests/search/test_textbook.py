"""The results that a course derives by hand, each from a command."""

import pytest

from support.outside import ROOT, reference_file


def example(name):
    return f"tree:{ROOT}/examples/trees/{name}.txt"


def height(node):
    return 1 + max(map(height, node["children"]), default=0)


def test_the_mover_loses_coins_exactly_when_n_mod_4_is_1(terminal):
    values = {n: terminal.here("solve", f"coins:n={n}")["value"] for n in range(1, 18)}
    assert values == {n: -1 if n % 4 == 1 else 1 for n in values}


def test_four_coins(terminal):
    whole = terminal.json("tree", "coins:n=4", "--with", "minimax")
    assert (whole["nodes"], height(whole["root"])) == (15, 5)
    solved = terminal.json("solve", "coins:n=4")
    assert (solved["value"], solved["best_moves"], solved["nodes"]) == (1, ["3"], 14)


def test_the_two_ply_tree(terminal):
    drawn = terminal.here("tree", example("two-ply"))
    assert [drawn[key] for key in ("value", "nodes", "leaves", "pruned_leaves")] == [3, 11, 7, 2]
    mins = [(n["value"], n["bound"], n["alpha"]) for n in drawn["root"]["children"]]
    assert mins == [(3, "exact", None), (2, "at_most", 3), (2, "exact", 3)]


def test_tictactoe_to_depth_two(terminal):
    words = ["tree", "tictactoe", "--depth", 2, "--symmetry"]
    root = terminal.here(*words, "--with", "minimax")["root"]
    assert {
        first["move"]: (sorted(leaf["value"] for leaf in first["children"]), first["value"])
        for first in root["children"]
    } == {"b2": ([1, 2], 1), "a1": ([-1, 0, 0, 1, 1], -1), "b1": ([-2, -1, -1, 0, 0], -2)}
    best = terminal.here(*words, "--order", "best")
    assert (best["value"], best["leaves"], best["pruned_leaves"]) == (1, 4, 8)


def test_a_win_outranks_an_evaluation_that_is_a_larger_number(terminal):
    solved = terminal.here(
        "solve", "tictactoe", "--moves", "a1 c2 a2 b3", "--with", "minimax:depth=1"
    )
    assert (solved["value"], solved["best_moves"]) == (1, ["a3"])


def test_the_size_of_tictactoe(terminal):
    study = terminal.json("study", "states")
    assert study["total"] == {
        "positions": 5478,
        "up_to_symmetry": 765,
        "tree_nodes": 549_946,
        "matches": 255_168,
        "first_wins": 131_184,
        "second_wins": 77_904,
        "draws": 46_080,
    }
    assert study["fillings"] == 19_683
    assert (
        terminal.here("study", "states", "-g", "tictactoe:size=4", "--depth", 1)["fillings"]
        == 3**16
    )


@pytest.mark.slow
def test_tictactoe_is_a_draw_and_minimax_walks_the_whole_tree(terminal):
    solved = terminal.json("solve", "tictactoe", "--with", "minimax")
    assert [solved[key] for key in ("value", "nodes", "leaves", "cuts")] == [0, 549_946, 255_168, 0]
    assert len(solved["best_moves"]) == 9


@pytest.mark.parametrize("b", [2, 3, 5])
def test_the_best_order_meets_knuth_and_moore(terminal, b):
    rows = terminal.here("study", "ordering", "--branching", b, "--depth", 5, "--trees", 2)["rows"]
    for d, row in enumerate(rows, 1):
        assert row["best"] == row["knuth_moore"] == b ** ((d + 1) // 2) + b ** (d // 2) - 1
        assert row["best"] <= row["shuffled"] <= row["worst"] <= row["minimax"] == b**d
        assert row["minimax_branching"] == pytest.approx(b)
    assert len(rows) == 5


@pytest.mark.parametrize("agent", ["minimax", "alphabeta"])
def test_the_weighted_coin(terminal, agent):
    drawn = terminal.here("tree", example("weighted-coin"), "--with", agent)
    assert [drawn["value"], *(n["value"] for n in drawn["root"]["children"])] == [8.6, 8.6, 5]


def test_bounds_let_chance_prune(terminal):
    pruned, whole = (
        terminal.here("solve", example("bounded-chance"), "--with", a)
        for a in ("alphabeta", "minimax")
    )
    assert (pruned["value"], pruned["leaves"], whole["value"], whole["leaves"]) == (7, 5, 7, 8)


@pytest.mark.slow
def test_a_fallible_min(terminal):
    study = terminal.json("study", "suboptimal", "--matches", 100)
    assert [row["expected"] for row in study["rows"]] == pytest.approx(
        [
            *(0, 0, 0, 0),
            *(0.448641, 0.507528, 0.252936, 0.331085),
            *(0.731367, 0.794922, 0.466008, 0.592063),
            *(0.967811, 191 / 192, 0.777484, 0.924868),
        ],
        abs=1e-6,
    )
    for row in study["rows"]:
        assert (row["matches"], row["agrees"]) == (100, True)
        assert row["observed"] == pytest.approx(row["expected"], abs=0.16)
    trusting = [r for r in study["wrong_model"] if (r["assumed"], r["seat"]) == (1, "second")]
    assert [r["expected"] for r in trusting[:2]] == pytest.approx([-0.476, 0.111], abs=5e-4)


def test_a_shallow_cut_is_made(terminal):
    solved = terminal.here("solve", example("shallow-cut"))
    assert (solved["utilities"], solved["cuts"], solved["leaves"]) == ([5, 4], 1, 3)


def test_a_deep_cut_is_not_since_the_leaf_beyond_it_decides(terminal):
    text = (ROOT / "examples/trees/deep-cut.txt").read_text()
    terminal.write("other.txt", text.replace("g: (1, 9)", "g: (0, 0)"))
    one, other = (terminal.json("solve", game) for game in (example("deep-cut"), "tree:other.txt"))
    assert (one["utilities"], one["cuts"], other["utilities"]) == ([6, 4], 0, [5, 0])


def test_a_tie_goes_to_the_first_best_move_and_changes_the_value(terminal):
    values = [
        terminal.here("solve", f"tree:[[{pairs}]]")["value"]
        for pairs in ("(1,5),(9,5)", "(9,5),(1,5)")
    ]
    assert values == [1, 9]


def test_from_opposed_utilities_to_shared_ones(terminal):
    for row in terminal.json("study", "utilities", "--trees", 20)["rows"]:
        assert (row["cuts"] > 0) == (row["utilities"] == "opposed")
        if row["utilities"] == "aligned":
            assert row["worst_shortfall"] <= 2 * row["k"] * 2  # The other seat has two turns.
        if row["utilities"] == "offset":
            assert row["first"] == row["best_leaf"] == pytest.approx(row["second"] + row["k"])
    assert all(
        row["cuts"] for row in terminal.json("study", "utilities", "--bounded", "--k", 5)["rows"]
    )


@pytest.mark.slow
@pytest.mark.timeout(400)
def test_the_first_seat_wins_pig_more_often_than_not(terminal):
    assert (1 + terminal.json("solve", "pig")["value"]) / 2 == pytest.approx(0.53059, abs=5e-6)


@pytest.mark.slow
def test_the_scores_of_pons_endgames(terminal):
    lines = reference_file("connect4/Test_L3_R1").read_text().splitlines()[:100]
    terminal.write("ends.txt", "\n".join(lines))
    solved = terminal.json("solve", "connect4", "--batch", "ends.txt")
    assert [s["score"] for s in solved] == [int(line.split()[1]) for line in lines]
