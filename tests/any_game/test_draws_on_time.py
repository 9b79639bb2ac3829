"""In chess, running out of time is a draw if the opponent could never give mate."""

import math

import pytest

from plyground_games import SEATS, load_game
from plyground_games.clock import Clock
from plyground_games.match import Match
from plyground_games.match_rules import MatchRules
from plyground_games.move_lists import opening_moves
from plyground_games.outcomes import Outcome, Reason, Result, Void
from plyground_server.audit.matches import replay

CHESS = load_game("chess")
FIRST, SECOND = SEATS
ROOK_TO_MOVE = "7k/8/8/8/8/8/8/KR6 w - - 0 1"


def begun(fen, **options):
    opening = opening_moves(CHESS, f"fen:{fen}".replace(" ", "_"))[0]
    match = Match(
        CHESS, MatchRules(CHESS, lambda: opening), Clock(1, math.inf, 0), 9, lambda: 0.0, **options
    )
    for seat in SEATS:
        match.ready(seat)
    return match


@pytest.mark.parametrize(
    ("fen", "result", "at_fault"),
    [
        (ROOK_TO_MOVE, Result.DRAW, FIRST),
        ("6qk/8/8/8/8/8/8/KN6 b - - 0 1", Result.DRAW, SECOND),
        ("7k/8/8/8/8/8/8/KR6 b - - 0 1", Result.FIRST_WINS, SECOND),
        ("7k/7p/8/8/8/8/8/KN6 b - - 0 1", Result.FIRST_WINS, SECOND),
    ],
    ids=["lone king", "knight against queen", "the lone king's flag", "knight against pawn"],
)
def test_the_opponents_material_decides(fen, result, at_fault):
    outcome = begun(fen).expire(at_fault)
    assert (outcome.result, outcome.reason) == (result, Reason.TIMEOUT)
    assert outcome.at_fault == (at_fault,)
    assert outcome.forfeiters == (() if result is Result.DRAW else (at_fault,))
    assert (outcome.utilities == (0, 0)) == (result is Result.DRAW)


def test_a_late_move_draws_too_but_a_crash_loses_and_a_reference_plays_again():
    assert begun(ROOK_TO_MOVE).reply(FIRST, 1, "b1b2", None, 2.0).result is Result.DRAW
    assert begun(ROOK_TO_MOVE).forfeit(FIRST, Reason.CRASH, "").result is Result.SECOND_WINS
    assert isinstance(begun(ROOK_TO_MOVE, references=[FIRST]).expire(FIRST), Void)


def test_the_audit_accepts_a_stored_loss_on_time_and_only_a_draw_that_was_due():
    def problem(fen, end):
        match = begun(fen)
        return replay(begun(fen), list(match.moves), end(match))

    def drawn(match):
        return Outcome.drawn_on_time(CHESS.traits, *match.prompts, "")

    assert not problem(ROOK_TO_MOVE, lambda match: match.forfeit(FIRST, Reason.TIMEOUT, ""))
    assert not problem(ROOK_TO_MOVE, drawn)
    assert "the rules give 1-0" in problem(ROOK_TO_MOVE.replace("w", "b"), drawn)


@pytest.mark.slow
def test_such_a_draw_is_reported_verified_and_exported(terminal):
    terminal.write("book", ROOK_TO_MOVE)
    terminal.write_agent("slow.py", "time.sleep(999)")
    matches = terminal.duel("slow.py", "--openings", "book", "--move-time", "1s", game="chess")
    assert {m["first"]: m["result"] for m in matches} == {"slow": "1/2-1/2", "random": "1-0"}
    assert "slow ran out of time in 1 match, drawn" in terminal.last.stderr
    assert "random forfeited" not in terminal.last.stderr
    terminal.run("verify")
    exported = terminal.run("export", "--format", "pgn").stdout
    assert exported.count('[Termination "time forfeit"]\n[Reason "timeout"]') == 2
