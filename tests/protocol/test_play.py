"""Matches played by hand, over real streams."""

import shutil

import pytest

from plyground.v1 import agents_pb2 as pb
from plyground.v1 import match_pb2, results_pb2
from support.outside import ROOT
from support.raw_agent import begin_match


def duel(terminal, *options, game="coins:n=5", **hello):
    server = terminal.serve("--game", game, "--open", *options)
    server.wait_for("Started tournament")
    return server, server.join("a", **hello), server.join("b", **hello)


def test_a_turn_stands_alone_and_the_result_is_stored_when_it_is_announced(terminal):
    server, a, b = duel(terminal)
    first, second = begin_match(a, b)
    turn = first.expect("turn")
    assert (turn.number, turn.view, turn.state) == (1, "Coins left: 5", "5 first")
    assert (turn.legal_moves, turn.new_moves) == (["1", "2", "3"], [])
    assert 9 < turn.seconds_left <= 10
    report = match_pb2.SearchReport(value=-1, depth=3, nodes=40)
    first.send(reply=pb.Reply(match_id=turn.match_id, turn=1, move="1", report=report))
    second.answer(second.expect("turn"), "3")
    last = first.expect("turn")
    assert (last.number, last.legal_moves, last.new_moves) == (3, ["1"], ["1", "3"])
    first.answer(last)

    end = first.expect("match_end")
    assert end.outcome == second.expect("match_end").outcome
    assert (end.earlier_move_count, end.new_moves) == (2, ["1"])
    stored = server.results.GetMatch(results_pb2.GetMatchRequest(id=end.match_id)).match
    assert (stored.first, stored.outcome) == (first.name, end.outcome)
    assert (end.outcome.result, end.outcome.second_utility) == (match_pb2.RESULT_SECOND_WINS, 1)
    assert [move.text for move in stored.moves] == ["1", "3", "1"]
    assert stored.moves[0].report == report
    assert all(move.seconds > 0 for move in stored.moves)


@pytest.mark.parametrize("game", ["coins:n=5", "kalah.py"])
def test_a_hello_may_decline_the_view_or_the_state_for_its_own_turns_only(terminal, game):
    shutil.copy(ROOT / "examples/kalah.py", terminal.folder)
    server = terminal.serve("--game", game, "--open", "--opening-plies", 0)
    server.wait_for("Started tournament")
    a, b = server.join("a", declines_view=True), server.join("b", declines_state=True)
    mover, other = begin_match(a, b)
    holds = {}
    while len(holds) < 2:
        turn = mover.expect("turn")
        holds[mover.name] = (bool(turn.view), bool(turn.state))
        mover.answer(turn)
        mover, other = other, mover
    assert holds == {"a": (False, True), "b": (True, False)}


@pytest.mark.parametrize(
    ("event", "reason"),
    [
        ({"reply": pb.Reply(match_id=1, turn=1, move="9")}, match_pb2.REASON_ILLEGAL_MOVE),
        ({"resign": pb.Resign(match_id=1)}, match_pb2.REASON_RESIGNED),
        ({"crash": pb.Crash(match_id=1, traceback="boom")}, match_pb2.REASON_CRASH),
    ],
)
def test_a_forfeit_loses_that_match_and_the_tournament_goes_on(terminal, event, reason):
    _, a, b = duel(terminal)
    first, _ = begin_match(a, b)
    first.expect("turn")
    first.send(**event)
    outcome = first.expect("match_end").outcome
    assert (outcome.result, outcome.reason) == (match_pb2.RESULT_SECOND_WINS, reason)
    assert first.expect("match_start").match_id == 2


def test_many_matches_share_a_frame(terminal):
    _, a, b = duel(terminal, "--rounds", "20", slots=40)
    for agent in (a, b):
        ids = [agent.expect("match_start").match_id for _ in range(40)]
        agent.send_frame([pb.AgentEvent(ready=pb.Ready(match_id=id)) for id in ids])
    assert len({a.expect("turn").match_id for _ in range(20)}) == 20
    assert a.frame_sizes[-2:] == [40, 20]


def test_an_agent_is_entered_only_for_games_that_it_plays(terminal):
    server, *_ = duel(terminal, games=["coins", "pig"])
    server.join("c", games=["connect4"])
    board = terminal.read("leaderboard")
    assert [row["agent"] for row in board["standings"]] == ["a", "b"]
