import pytest

pytestmark = pytest.mark.slow  # They compile the engine.


def scripted(terminal, game, first, second):
    """Plays a pair, and gives the id of the match in which both kept to their scripts."""
    for name, moves in {"one": first, "two": second}.items():
        own = f"{moves.split()}[(turn.number - 1) // 2 % {len(moves.split())}]"
        terminal.write_agent(
            f"{name}.py", f"return {own} if {own} in turn.move_texts else turn.moves[0]"
        )
    matches = terminal.duel("one.py", "--opening-plies", 0, game=game, rival="two.py")
    return next(match["id"] for match in matches if match["first"] == "one")


def test_a_small_game_is_graded_exactly_by_the_plain_search(terminal):
    id = scripted(terminal, "tictactoe", "b2 a1 a3 a2", "b1 c3 c1")
    review = terminal.json("review", id, "--with", "alphabeta:nodes=1000000")
    assert [m["grade"] for m in review["moves"]][:3] == ["best", "blunder", "best"]
    blunder = review["moves"][1]
    assert (blunder["best_value"], blunder["value"], blunder["loss"]) == (0, -1, 1)
    assert blunder["best_move"] in ("a1", "a3", "c1", "c3")
    assert review["turning_point"] == 2
    assert all(move["exact"] for move in review["moves"])
    assert (
        "The result turned at move 2: two played b1"
        in terminal.run("review", id, "--with", "minimax:depth=9").stdout
    )


def test_a_review_that_runs_out_of_time_says_what_is_only_estimated(terminal):
    id = scripted(terminal, "connect4", "4 3 5 2", "4 3 6")
    words = ["review", id, "--with", "engine:nodes=20000", "--solve-time", "0s"]
    review = terminal.json(*words)
    opening, *_, last = moves = review["moves"]
    assert (opening["exact"], last["exact"], last["value"]) == (False, True, 1)
    assert (moves[3]["grade"], moves[3]["value"]) == ("blunder", -1)
    assert moves[3]["best_move"] in ("2", "5")
    assert (review["turning_point"], review["settled_by"]) == (None, 4)
    shown = " ".join(terminal.run(*words).stdout.split())
    assert "lost for two by move 4 at the latest" in shown
    assert review["costliest_move"] is None
    assert "costliest" not in shown
    assert "To look deeper: --solve-time" in shown
    assert "has no solver" in terminal.refused(*words[:2], "--with", "alphabeta", *words[4:])
    assert "Give the match's id" in terminal.refused("review", *words[4:])


def test_a_tournament_gives_each_agents_accuracy_and_blunder_rate(terminal):
    terminal.run("run", "-g", "coins:n=11", "-a", "alphabeta", "random", "--rounds", 4, "--seed", 1)
    careful, careless = terminal.json("review", "--tournament", 1)["agents"]
    assert (careful["agent"], careful["accuracy"], careful["blunder_rate"]) == ("alphabeta", 1, 0)
    assert 0 < careless["blunder_rate"] == round(1 - careless["accuracy"], 4)
    assert "Accuracy" in terminal.run("review").stdout
    for words in (["review"], ["review", 1]):
        assert "| Agent |" in terminal.run(*words, "--format", "markdown").stdout
    assert "no match 99" in terminal.refused("review", 99)
    for search in ("expectimax:depth=9", "suboptimal-min", "random"):
        assert "Choose from: engine" in terminal.refused("review", 1, "--with", search)
    assert "Leave out exact" in terminal.refused("review", 1, "--with", "alphabeta:exact=yes")
    assert terminal.read("review", 1, "--with", "maxn")["search"] == "maxn:nodes=20000"
