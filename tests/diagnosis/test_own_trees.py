"""`solve` and `tree` with a user's agent."""

import json
from xml.etree import ElementTree

import pytest

import plyground
from plyground_agents import Agent, Report
from plyground_agents.analysis.watched import watched_search
from plyground_agents.practice import turn_after
from plyground_agents.watching.probes import Probe
from plyground_agents.watching.watcher import watch
from plyground_app.analysis.settings import TreeSettings
from plyground_app.analysis.trees import draw_tree
from plyground_app.drawing.tree.watched import figure_of_agent
from plyground_common.errors import Refusal
from plyground_games import load_game
from support.student_searches import CORRECT

ENTRIES = {entry.name: entry for entry in CORRECT}
TWO_PLY = "tree:[[3,12,8],[2,4,6],[14,5,2]]"


def work(found):
    return found.nodes, found.leaves, found.cuts


def searched(name, depth):
    game, moves = load_game("connect4"), ["4", "4"]
    probe = Probe(moves=moves, depth=depth, records_values=True)
    seen = watch(ENTRIES[name].make_agent, game, probe)
    return watched_search(game, turn_after(game, moves).position, seen)


@pytest.mark.parametrize(
    ("name", "depth", "ours"),
    [
        ("one_function_with_a_flag", 3, "alphabeta"),
        ("children_made_first", 3, "alphabeta"),
        ("deepening_with_a_clock", 1, "alphabeta"),
        ("deepening_with_a_clock", 3, "alphabeta"),
        ("minimax", 3, "minimax"),
    ],
)
def test_an_agents_work_is_that_of_the_same_search_of_ours(name, depth, ours):
    search = searched(name, depth)
    expected = plyground.solve("connect4", moves="4 4", searcher=f"{ours}:depth={depth}")
    assert tuple(search.counts().values()) == work(expected)
    _, *below = figure_of_agent(name, search).root.walk()
    assert all(bool(shape.label) != shape.is_pruned for shape in below)


def test_a_value_from_a_table_is_no_cut():
    assert searched("memoised_minimax", 3).counts()["cuts"] == 0


def test_the_commands_show_an_agents_search(terminal):
    terminal.write("mine.py", ENTRIES["max_value_and_min_value"].source)
    terminal.write("lines.txt", "44\n4453\n")
    rows = terminal.json("solve", "connect4", "--batch", "lines.txt", "--with", "mine.py")
    assert ["".join(row["moves"]) for row in rows] == ["44", "4453"]
    assert [rows[0][key] for key in ("move", "value", "depth", "nodes")] == ["3", 4, 3, 196]

    terminal.run("tree", TWO_PLY, "--with", "mine.py", "-o", "mine.svg")
    texts = [text.text for text in ElementTree.parse(terminal.folder / "mine.svg").iter()]
    assert "Played 1, and reported 300,000. Visited 11 nodes and 7 leaves, with 1 cut." in texts


def test_python_takes_a_class_and_draws_its_own_order():
    class Backwards(Agent):
        def choose(self, turn):
            values = {move: self.value(turn.position.play(move)) for move in turn.moves[::-1]}
            turn.report = Report(float("inf"))
            return max(values, key=values.get)

        def value(self, position):
            moves = position.moves()
            return self.value(position.play(moves[0])) if moves else position.utilities()[0]

    drawn = plyground.tree("tree:[a: [1, 2], b: [5, 0]]", searcher=Backwards)
    assert repr(drawn).splitlines()[2:9] == [
        "MAX ∞",
        "├── b*: MIN 5",
        "│   ├── 1: 5",
        "│   └── 2: pruned",
        "└── a: MIN 1",
        "    ├── 1: 1",
        "    └── 2: pruned",
    ]
    assert (drawn.value, drawn.pruned_leaves, *work(drawn)) == (None, 2, 5, 2, 2)
    json.dumps(drawn.root, allow_nan=False)


@pytest.mark.parametrize(
    ("game", "settings", "choose", "message"),
    [
        ("coins", {"order": "best"}, "return 1", "orders moves itself"),
        ("coins", {"symmetry": True}, "return 1", "orders moves itself"),
        ("tictactoe", {}, "return 1", "lists only coins, pig"),
        ("pig", {"moves": "roll"}, "return 1", "Chance is to move after roll"),
        ("coins", {}, "return 1 / 0", "(?s)mine failed.*line 6.*ZeroDivisionError"),
        ("coins", {"moves": "1"}, "return 7", "illegal move after 1: '7'"),
        ("coins", {"position": "5 second"}, "return 2", "without `position.play`.*played 2"),
        ("coins:n=10", {}, "return walk(turn.position)", "too large to draw.*--depth 4"),
    ],
)
def test_what_cannot_be_drawn_is_refused_with_the_reason(tmp_path, game, settings, choose, message):
    agent = tmp_path / "mine.py"
    agent.write_text(
        "from plyground_agents import Agent\n"
        "def walk(p): return min([1, *(walk(p.play(move)) for move in p.moves())])\n"
        "class Mine(Agent):\n"
        "    games = ['coins', 'pig']\n"
        "    def choose(self, turn):\n"
        f"        {choose}\n"
    )
    with pytest.raises(Refusal, match=message):
        draw_tree(load_game(game), TreeSettings.of(searcher=str(agent), **settings), "svg")
