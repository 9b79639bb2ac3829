import math
import time
from collections import Counter

import pytest

from plyground_agents import Turn
from plyground_agents.builtin import BUILT_IN
from plyground_agents.spec.parsing import parse_agent
from plyground_games import SpecError, load_game
from support.positions import after

SEARCHERS = [kind for kind in BUILT_IN if kind not in ("random", "greedy", "engine", "mcts")]


def turn_at(spec, moves="", seed=0, seconds=math.inf):
    game = load_game(spec)
    position = after(game, moves)
    deadline = time.monotonic() + min(seconds, 1e9)
    return Turn(
        game=game,
        seat=position.mover(),
        number=1,
        view="",
        state=game.state(position),
        move_texts=[],
        history=[],
        seed=seed,
        deadline=deadline,
    )


def choices(agent, spec, moves="", seeds=100):
    player = parse_agent(agent).load()()
    turns = [turn_at(spec, moves, seed) for seed in range(seeds)]
    return [turn.text_of(player.choose(turn)) for turn in turns]


@pytest.mark.parametrize("agent", ["minimax", "alphabeta"])
def test_ties_are_broken_by_the_seed(agent):
    played = choices(f"{agent}:depth=1", "tictactoe", "b2")
    assert set(played) == {"a1", "a3", "c1", "c3"}
    assert played == choices(f"{agent}:depth=1", "tictactoe", "b2")


@pytest.mark.parametrize(("mistake", "expected"), [("second", "corners"), ("worst", "edges")])
def test_suboptimal_min_makes_the_mistake_that_it_is_told_to(mistake, expected):
    cells = {"corners": {"a1", "a3", "c1", "c3"}, "edges": {"a2", "b1", "b3", "c2"}}
    agent = f"suboptimal-min:depth=2,epsilon=1,mistake={mistake}"
    assert set(choices(agent, "tictactoe")) == cells[expected]


@pytest.mark.parametrize("moves", ["", "1"], ids=["first seat", "second seat"])
@pytest.mark.parametrize("epsilon", [0, 0.3, 1])
def test_suboptimal_min_errs_as_often_as_it_is_told_to(epsilon, moves):
    game = f"coins:n={4 + len(moves)}"
    played = Counter(choices(f"suboptimal-min:epsilon={epsilon}", game, moves, seeds=1500))
    assert played["3"] / 1500 == pytest.approx(1 - epsilon * 2 / 3, abs=0.035)


@pytest.mark.parametrize("kind", SEARCHERS)
@pytest.mark.parametrize("seconds", [-1, 0.05])
def test_a_search_that_the_clock_stops_still_answers_and_says_so(kind, seconds):
    turn = turn_at("connect4", seconds=seconds)
    assert parse_agent(f"{kind}:depth=40").load()().choose(turn) in turn.moves
    assert turn.report.cut_short


@pytest.mark.parametrize("kind", SEARCHERS)
def test_each_limit_stops_a_search(kind):
    reports = []
    for options in ["", "depth=2", "nodes=77", "time=20ms"]:
        turn = turn_at("connect4")
        parse_agent(f"{kind}:{options}").load()().choose(turn)
        reports.append(turn.report)
    assert (reports[0].nodes, reports[1].depth, reports[2].nodes) == (2000, 2, 77)
    assert not any(report.cut_short for report in reports)


@pytest.mark.parametrize(
    ("text", "name"),
    [("deep=alphabeta:depth=6", "deep"), ("alphabeta:depth=6", "alphabeta:depth=6")],
)
def test_an_agent_is_called_what_was_typed(text, name):
    assert parse_agent(text).name == name


def test_a_version_follows_the_options_and_not_the_name():
    a, b, c = map(parse_agent, ["a=minimax:depth=2", "b=minimax: depth=2", "a=minimax:depth=3"])
    assert a.snapshot().label == b.snapshot().label != c.snapshot().label


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("alphabet", "Did you mean alphabeta. Choose from: random, minimax"),
        ("alphabeta:deep=3", "Choose from: eval, nodes, time, depth"),
        ("suboptimal-min:mistake=odd", "Choose from: random, second, worst"),
        ("expectimax:epsilon=2", "epsilon must be from 0 to 1"),
        ("minimax:time=soon", "not a length of time"),
        ("mcts:depth=3", "Choose from: nodes, time, exploration.$"),
        ("missing.py", "missing.py"),
    ],
)
def test_a_wrong_spec_says_what_would_do(text, message):
    with pytest.raises(SpecError, match=message):
        parse_agent(text)


@pytest.mark.parametrize(
    "text",
    [
        "engine:table=128MB,threads=2,time=1.5s",
        "engine:table=1.3MB",
        "suboptimal-min:exact=yes,epsilon=0.3,mistake=worst",
        "mcts:nodes=9,exploration=2",
    ],
)
def test_an_agents_options_reach_the_process_that_is_started_for_it(text):
    spec = parse_agent(text)
    assert parse_agent(spec.text).agent == spec.agent
